#include "audio/byte_stream.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"

namespace pinna::audio {
namespace {

constexpr std::size_t kBufferBytes = 1 << 16;

// Blocks until a pipe is readable. Returns false and sets `errno` on cancellation or failure.
bool wait_for_bytes(int descriptor, const std::stop_token& abandoned) {
  const int alarm = ::eventfd(0, EFD_CLOEXEC);
  if (alarm < 0) return false;
  std::array<pollfd, 2> watched{{{descriptor, POLLIN, 0}, {alarm, POLLIN, 0}}};
  {
    const std::stop_callback ring(abandoned, [alarm] { ::eventfd_write(alarm, 1); });
    TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1));
  }
  ::close(alarm);
  if (watched[1].revents != 0) errno = ECANCELED;
  return watched[0].revents != 0;
}

}  // namespace

ByteStream::ByteStream(int descriptor, std::string name, std::stop_token abandoned)
    : descriptor_(descriptor), name_(std::move(name)), abandoned_(std::move(abandoned)) {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail_to_read(AVERROR(errno));
  if (S_ISDIR(status.st_mode)) fail(ErrorCode::io, name_, " is a folder, not a file");
  if (!S_ISREG(status.st_mode)) return;
  size_ = status.st_size;
  identity_ = {static_cast<std::int64_t>(status.st_dev), static_cast<std::int64_t>(status.st_ino),
               status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

void ByteStream::fail_to_read(int status) const {
  fail(ErrorCode::io, "cannot read ", name_, ": ", ffmpeg_message(status));
}

int ByteStream::read_descriptor(std::int64_t offset, void* buffer, std::size_t size) const {
  if (size_) size = std::clamp<std::int64_t>(*size_ - offset, 0, static_cast<std::int64_t>(size));
  while (!abandoned_.stop_requested()) {
    if (!size_ && !wait_for_bytes(descriptor_, abandoned_)) return AVERROR(errno);
    const auto count = size_ ? ::pread(descriptor_, buffer, size, dropped_ + offset)
                             : ::read(descriptor_, buffer, size);
    if (count >= 0) return count > 0 ? static_cast<int>(count) : AVERROR_EOF;
    if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
  }
  return AVERROR_EXIT;
}

std::string ByteStream::bytes_at(std::int64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  const int status = read_descriptor(offset, bytes.data(), count);
  if (status < 0 && status != AVERROR_EOF) fail_to_read(status);
  bytes.resize(std::max(status, 0));
  return bytes;
}

std::string& ByteStream::head(std::size_t count) {
  while (head_.size() < count) {
    const std::string more = bytes_at(std::ssize(head_), count - head_.size());
    if (more.empty()) break;
    head_ += more;
  }
  return head_;
}

void ByteStream::drop(std::size_t count) {
  while (count > 0 && !head(std::min(count, kBufferBytes)).empty()) {
    const std::size_t here = std::min(count, head_.size());
    head_.erase(0, here);
    count -= here;
    dropped_ += static_cast<std::int64_t>(here);
    if (size_) *size_ -= static_cast<std::int64_t>(here);
  }
}

AVIOContext& ByteStream::io() {
  if (io_) return *io_;
  auto* buffer = static_cast<std::uint8_t*>(allocated(av_malloc(kBufferBytes)));
  io_.reset(allocated(
      avio_alloc_context(buffer, kBufferBytes, 0, this, read, nullptr, size_ ? seek : nullptr)));
  return *io_;
}

bool ByteStream::ends_here() try {
  constexpr std::size_t kEnough = 32;
  head_.erase(0, position_ - head_start_);
  head_start_ = position_;
  return ends_(head(kEnough));
} catch (const Error&) {
  return false;  // The next read hits the same error, and reports it to FFmpeg.
}

int ByteStream::read(void* self, std::uint8_t* buffer, int size) {
  auto& stream = *static_cast<ByteStream*>(self);
  if (stream.position_ == stream.check_at_ && stream.ends_here()) return AVERROR_EOF;
  if (stream.position_ < stream.check_at_) {
    size = static_cast<int>(std::min<std::int64_t>(size, stream.check_at_ - stream.position_));
  }
  const std::int64_t within = stream.position_ - stream.head_start_;
  const int count =
      within < std::ssize(stream.head_)
          ? static_cast<int>(stream.head_.copy(reinterpret_cast<char*>(buffer), size, within))
          : stream.read_descriptor(stream.position_, buffer, size);
  stream.position_ += std::max(count, 0);
  return count;
}

std::int64_t ByteStream::seek(void* self, std::int64_t offset, int whence) {
  auto& stream = *static_cast<ByteStream*>(self);
  if ((whence & AVSEEK_SIZE) != 0) return stream.size_.value_or(0);
  // FFmpeg turns relative seeks into absolute ones, and needs SEEK_END only without AVSEEK_SIZE.
  if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0 || offset > INT64_MAX / 2) {
    return AVERROR(EINVAL);
  }
  return stream.position_ = offset;
}

void ByteStream::free_io(AVIOContext** io) {
  av_free((*io)->buffer);
  avio_context_free(io);
}

}  // namespace pinna::audio
