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
/// They are in UTF-8 where the file is, or where its byte order mark says that it is in UTF-16.
class LineReader {
 public:
  static constexpr std::size_t kLongestLine = 1 << 20;
  static constexpr std::size_t kLongestRecord = 256 << 20;

  /// Faults in the content get the code `damage`.
  LineReader(const std::filesystem::path& path, ErrorCode damage);

  /// From now on the file is refused once its text passes `most` bytes.
  void limit_size(std::size_t most) { size_limit_ = most; }
  /// The same for a line, in place of `kLongestLine`.
  void limit_lines(std::size_t longest) { longest_ = longest; }
  /// From now on a line of more than `longest` bytes loses its end, and is refused only past
  /// `kLongestRecord`. What is left of it is still longer than `longest`.
  void cut_lines_after(std::size_t longest) {
    cut_after_ = longest;
    longest_ = kLongestRecord;
  }

  /// The number of the line that was read last.
  [[nodiscard]] std::size_t line() const { return line_; }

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
  enum class Encoding { utf8, utf16_little, utf16_big };

  std::string read_block();
  std::string from_utf16(std::string_view block);
  bool refill();
  [[nodiscard]] std::size_t find_end(std::size_t from) const;

  std::filesystem::path path_;
  ErrorCode damage_;
  std::shared_ptr<gzFile_s> file_;
  std::optional<Encoding> encoding_;
  std::u16string units_;  // Not yet in the buffer.
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t line_ = 0;
  std::size_t bytes_ = 0;  // Of the text so far.
  std::optional<std::size_t> size_limit_;
  std::size_t longest_ = kLongestLine;
  std::optional<std::size_t> cut_after_;
  bool after_return_ = false;
};

}  // namespace pinna
