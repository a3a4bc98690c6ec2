#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "hub/settings.hpp"

namespace pinna::hub {

struct Reply {
  long status = 0;         ///< 0 where no answer came.
  std::string fault = {};  ///< Why the transfer broke off, if it did.
  bool worth_retrying = false;
  std::chrono::seconds retry_after{0};  ///< What the server has asked for.
  std::string redirect = {};            ///< A whole URL.

  [[nodiscard]] bool ok() const { return fault.empty() && status >= 200 && status < 400; }
  [[nodiscard]] std::string problem() const;
};

/// Requests to the hub over one connection. The token goes to no other host.
class Http {
 public:
  /// Takes the status of the reply and a piece of its body.
  using Sink = std::function<void(long status, std::string_view bytes)>;

  explicit Http(const Settings& settings);

  /// Follows no redirect.
  Reply head(const std::string& url);

  /// Asks for the bytes from `offset` on, and follows redirects. An exception from `sink` passes.
  Reply get(const std::string& url, std::uint64_t offset, const Sink& sink);

  /// A header of the last reply, or "".
  [[nodiscard]] std::string header(const char* name) const;

 private:
  static std::size_t receive(char* bytes, std::size_t size, std::size_t count, void* self);
  Reply perform(const std::string& url);
  [[nodiscard]] std::chrono::seconds asked_pause() const;

  const Settings& settings_;
  std::unique_ptr<void, void (*)(void*)> curl_;
  const Sink* sink_ = nullptr;
  std::exception_ptr sink_error_;
};

}  // namespace pinna::hub
