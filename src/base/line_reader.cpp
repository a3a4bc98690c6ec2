#include "base/line_reader.hpp"

#include <cerrno>
#include <limits>
#include <utility>

namespace pinna {

LineReader::LineReader(const std::filesystem::path& path, ErrorCode damage)
    : path_(path), damage_(damage), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) {
    const std::string cause = std::generic_category().message(errno);
    fail(ErrorCode::io, "cannot open ", path.string(), ": ", cause);
  }
}

bool LineReader::refill() {
  constexpr unsigned kBlock = 1 << 16;
  buffer_.erase(0, std::exchange(position_, 0));
  const std::size_t held = buffer_.size();
  if (held > kLongestLine) reject("it is longer than the limit of ", kLongestLine, " bytes");
  buffer_.resize(held + kBlock);
  const int count = gzread(file_.get(), buffer_.data() + held, kBlock);
  int status = Z_OK;
  const std::string_view cause = gzerror(file_.get(), &status);
  if (count <= 0 && status != Z_OK) {
    reject("it cannot be read", cause.substr(std::min(cause.rfind(':'), cause.size())));
  }
  buffer_.resize(held + count);
  return count > 0;
}

std::optional<std::string_view> LineReader::next() {
  ++line_;
  std::size_t end = buffer_.find('\n', position_);
  while (end == std::string::npos && refill()) end = buffer_.find('\n');
  if (position_ == buffer_.size()) return std::nullopt;
  std::string_view line = std::string_view(buffer_).substr(position_, end - position_);
  position_ = end == std::string::npos ? buffer_.size() : end + 1;
  if (line_ == 1 && (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF"))) {
    reject("the file is in UTF-16; save it as UTF-8");
  }
  if (line_ == 1 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::uint64_t LineReader::most_bytes() const {
  constexpr std::uint64_t kBestCompression = 1032;
  if (!is_regular_file(path_)) return std::numeric_limits<std::uint64_t>::max();
  return file_size(path_) * (gzdirect(file_.get()) == 1 ? 1 : kBestCompression);
}

}  // namespace pinna
