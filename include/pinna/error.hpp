#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "pinna/export.hpp"

namespace pinna {

enum class ErrorCode {
  invalid_argument,    ///< An option or input is invalid, or this model or build rejects it.
  io,                  ///< A file could not be opened, read or written.
  bad_audio,           ///< An input holds no audio that can be decoded.
  bad_model,           ///< A checkpoint is missing, damaged or of an unknown architecture.
  download_failed,     ///< A model is not in the cache and could not be fetched.
  device_unavailable,  ///< The requested device is not present.
  out_of_memory,       ///< Not even the smallest batch fits.
  cancelled,
  internal,  ///< Anything else: a device error, or an exception from a callback.
};

/// Returns the enumerator's name, as written in JSON output.
PINNA_API std::string_view to_string(ErrorCode code) noexcept;

/// The exception that the library throws. `what()` describes the cause. Where a comment says
/// "throws `io`", it means an `Error` with that code.
class PINNA_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace pinna
