#pragma once

#include <zlib.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace pinna {

/// The lines of a text file of any size, plain or gzipped, without a byte order mark or line ends.
class LineReader {
 public:
  static constexpr std::size_t kLongestLine = 1 << 20;

  /// Faults in the content get the code `damage`.
  LineReader(const std::filesystem::path& path, ErrorCode damage);

  /// Valid until the next call.
  std::optional<std::string_view> next();
  /// The most bytes that the text can have.
  [[nodiscard]] std::uint64_t most_bytes() const;

  /// Names the file and the line that was read last.
  template <class... Parts>
  [[noreturn]] void reject(const Parts&... parts) const {
    fail(damage_, path_.string(), ", line ", line_, ": ", parts...);
  }

 private:
  bool refill();

  std::filesystem::path path_;
  ErrorCode damage_;
  std::shared_ptr<gzFile_s> file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t line_ = 0;
};

}  // namespace pinna
