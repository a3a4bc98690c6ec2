#include "base/line_reader.hpp"

#include <cerrno>
#include <limits>
#include <utility>

namespace pinna {

LineReader::LineReader(const std::filesystem::path& path, ErrorCode damage)
    : path_(path), error_code_(damage), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) {
    const std::string cause = std::generic_category().message(errno);
    fail(ErrorCode::io, "cannot open ", path.string(), ": ", cause);
  }
}

std::string LineReader::read_block() {
  constexpr unsigned kBlock = 1 << 16;
  std::string block(kBlock, '\0');
  const int count = gzread(file_.get(), block.data(), kBlock);
  int status = Z_OK;
  const std::string_view cause = gzerror(file_.get(), &status);
  // zlib reports truncation along with the last bytes that it returns, and may then clear it.
  if (count < 0 || (status != Z_OK && status != Z_BUF_ERROR)) {
    fail(error_code_, path_.string(), " cannot be read",
         cause.substr(std::min(cause.rfind(':'), cause.size())));
  }
  block.resize(count);
  // zlib treats a file that ends within the gzip signature as plain text.
  const bool lacks_signature = !encoding_ && std::string_view("\x1F\x8B\x08").starts_with(block) &&
                               gzdirect(file_.get()) == 1 &&
                               (count > 0 || path_.extension() == ".gz");
  if (status == Z_BUF_ERROR || lacks_signature)
    fail(error_code_, path_.string(), " is cut short: its gzipped data has no end");
  return block;
}

// Blocks have an even length, but a surrogate pair may span two blocks.
std::string LineReader::from_utf16(std::string_view block) {
  const std::size_t high = encoding_ == Encoding::utf16_big ? 0 : 1;
  for (std::size_t i = 0; i + 1 < block.size(); i += 2) {
    units_ += static_cast<char16_t>((static_cast<unsigned char>(block[i + high]) << 8U) |
                                    static_cast<unsigned char>(block[i + 1 - high]));
  }
  const bool splits_surrogate_pair =
      !block.empty() && !units_.empty() && units_.back() >> 10U == 0xD800 >> 10U;
  const std::size_t whole = units_.size() - (splits_surrogate_pair ? 1 : 0);
  try {
    // std::filesystem::path is the only standard UTF-16 converter that is not deprecated.
    std::string text = std::filesystem::path(units_.substr(0, whole)).string();
    units_.erase(0, whole);
    return text;
  } catch (const std::system_error&) {
    fail(error_code_, path_.string(), " starts as UTF-16, but is not; save it as UTF-8");
  }
}

bool LineReader::refill() {
  buffer_.erase(0, std::exchange(position_, 0));
  const std::string block = read_block();
  if (!encoding_) {
    encoding_ = Encoding::utf8;
    if (block.starts_with("\xFF\xFE")) encoding_ = Encoding::utf16_little;
    if (block.starts_with("\xFE\xFF")) encoding_ = Encoding::utf16_big;
  }
  const std::size_t held = buffer_.size();
  buffer_ += encoding_ == Encoding::utf8 ? block : from_utf16(block);
  bytes_ += buffer_.size() - held;
  if (size_limit_ && bytes_ > *size_limit_)
    fail(error_code_, path_.string(), " is over the limit of ", mebibytes(*size_limit_));
  return !block.empty();
}

// Spreadsheets on a Mac may end their lines with a carriage return alone.
std::size_t LineReader::find_end(std::size_t from) const {
  const std::size_t feed = buffer_.find('\n', from);
  return std::min(feed, std::string_view(buffer_).substr(0, feed).find('\r', from));
}

std::optional<std::string_view> LineReader::next() {
  ++line_;
  if (after_return_ && (position_ < buffer_.size() || refill()) && buffer_[position_] == '\n') {
    ++position_;
  }
  std::size_t end = find_end(position_);
  for (std::size_t dropped = 0; end == std::string::npos;) {
    std::size_t held = buffer_.size() - position_;
    if (dropped + held > longest_) reject("it is longer than the limit of ", longest_, " bytes");
    const std::size_t kept = cut_after_.value_or(held) + 4;  // With room for a byte order mark.
    if (held > kept) {
      dropped += held - kept;
      held = kept;
      buffer_.resize(position_ + held);
    }
    if (!refill()) break;
    end = find_end(held);
  }
  if (position_ == buffer_.size()) return std::nullopt;
  std::string_view line = std::string_view(buffer_).substr(position_, end - position_);
  after_return_ = end != std::string::npos && buffer_[end] == '\r';
  position_ = end == std::string::npos ? buffer_.size() : end + 1;
  // Concatenated files have several byte order marks, so check every line.
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  return line;
}

std::uint64_t LineReader::max_text_bytes() const {
  constexpr std::uint64_t kBestCompression = 1032;
  if (!is_regular_file(path_)) return std::numeric_limits<std::uint64_t>::max();
  return file_size(path_) * (gzdirect(file_.get()) == 1 ? 1 : kBestCompression);
}

}  // namespace pinna
