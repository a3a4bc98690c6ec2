#pragma once

#include <zlib.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace pinna {

/// Reads the lines of a text file of any size, plain or gzipped, without byte order marks or line
/// ends. UTF-16 with a byte order mark is converted to UTF-8; other text is passed through.
class LineReader {
 public:
  static constexpr std::size_t kLongestLine = 1 << 20;
  static constexpr std::size_t kLongestRecord = 256 << 20;

  /// `damage` is the error code for malformed content.
  LineReader(const std::filesystem::path& path, ErrorCode damage);

  /// Makes reading throw once the decoded text exceeds `most` bytes.
  void limit_size(std::size_t most) { size_limit_ = most; }
  /// Sets the maximum line length in bytes, in place of `kLongestLine`.
  void limit_lines(std::size_t longest) { longest_ = longest; }
  /// Allows lines of more than `longest` bytes to be truncated, and throws only past
  /// `kLongestRecord`. A truncated line is still longer than `longest`, so callers can detect it.
  void cut_lines_after(std::size_t longest) {
    cut_after_ = longest;
    longest_ = kLongestRecord;
  }

  /// The number of the line that was read last.
  [[nodiscard]] std::size_t line() const { return line_; }

  /// The next line, valid until the next call, or nullopt at the end of the file.
  std::optional<std::string_view> next();
  /// An upper bound on the size of the uncompressed text.
  [[nodiscard]] std::uint64_t max_text_bytes() const;

  /// Throws an error that names the file and the current line.
  template <class... Parts>
  [[noreturn]] void reject(const Parts&... parts) const {
    fail(error_code_, path_.string(), ", line ", line_, ": ", parts...);
  }

 private:
  enum class Encoding { utf8, utf16_little, utf16_big };

  std::string read_block();
  std::string from_utf16(std::string_view block);
  bool refill();
  [[nodiscard]] std::size_t find_end(std::size_t from) const;

  std::filesystem::path path_;
  ErrorCode error_code_;
  std::shared_ptr<gzFile_s> file_;
  std::optional<Encoding> encoding_;
  std::u16string units_;  // UTF-16 code units not yet converted into `buffer_`.
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t line_ = 0;
  std::size_t bytes_ = 0;  // Decoded text read so far.
  std::optional<std::size_t> size_limit_;
  std::size_t longest_ = kLongestLine;
  std::optional<std::size_t> cut_after_;
  bool after_return_ = false;
};

}  // namespace pinna
