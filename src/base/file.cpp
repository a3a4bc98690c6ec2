#include "base/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>
#include <system_error>

#include "base/error.hpp"
#include "pinna/formats.hpp"

namespace pinna {

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_to("open");
  opened_ = version();
}

File::File(int descriptor, const std::string& name)
    : path_(name), descriptor_(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0)) {
  if (descriptor_ < 0) fail_to("open");
  opened_ = version();
}

File::~File() {
  ::close(descriptor_);
}

void File::fail_to(std::string_view action) const {
  const std::string cause = std::generic_category().message(errno);
  fail(ErrorCode::io, "cannot ", action, ' ', path_.string(), ": ", cause);
}

File::Version File::version() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail_to("read");
  return {static_cast<std::uint64_t>(status.st_size), status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec};
}

std::uint64_t File::size() const {
  return version().size;
}

void File::read_at(std::uint64_t offset, std::span<std::byte> out) const {
  while (!out.empty()) {
    const auto count = TEMP_FAILURE_RETRY(
        ::pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset)));
    if (count < 0) fail_to("read");
    if (count == 0) fail(ErrorCode::io, path_.string(), " became shorter while it was in use");
    out = out.subspan(count);
    offset += count;
  }
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto count = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (count < 0) fail_to("write");
    bytes.remove_prefix(count);
  }
}

void File::truncate(std::uint64_t size) const {
  if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail_to("write");
}

void File::sync() const {
  if (::fsync(descriptor_) != 0) fail_to("write");
}

bool File::lock(bool wait) const {
  if (TEMP_FAILURE_RETRY(::flock(descriptor_, wait ? LOCK_EX : LOCK_EX | LOCK_NB)) == 0) {
    return true;
  }
  if (errno != EWOULDBLOCK) fail_to("lock");
  return false;
}

std::string File::bytes_at(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  read_at(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

std::string read_file(const std::filesystem::path& path) {
  const File file(path, O_RDONLY);
  return file.bytes_at(0, file.size());
}

std::filesystem::path temporary_beside(const std::filesystem::path& path) {
  return path.parent_path() / concat(".pinna-", std::random_device{}(), ".tmp");
}

namespace {

// Only root can change a file's owner. If the group cannot be kept either, the group's permissions
// are cleared.
void copy_access(const std::filesystem::path& from, const File& to) {
  constexpr const char* kAccessList = "system.posix_acl_access";
  struct stat old{};
  if (::stat(from.c_str(), &old) != 0) return;
  const int file = to.descriptor();
  const bool has_group = ::fchown(file, old.st_uid, old.st_gid) == 0 ||
                         ::fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0;
  std::array<char, 4096> list{};
  if (const auto size = ::getxattr(from.c_str(), kAccessList, list.data(), list.size()); size > 0) {
    ::fsetxattr(file, kAccessList, list.data(), size, 0);
  } else {
    ::fremovexattr(file, kAccessList);
  }
  ::fchmod(file, old.st_mode & (has_group ? 0777U : 0707U));  // Some file systems have no modes.
}

}  // namespace

void write_atomically(const std::filesystem::path& path, std::string_view content) {
  replace_file(path, [&](const File& file) { file.write(content); });
}

void replace_file(const std::filesystem::path& path, const std::function<void(const File&)>& fill,
                  std::filesystem::path temporary) {
  if (temporary.empty()) temporary = temporary_beside(path);
  const File file(temporary, O_WRONLY | O_CREAT | O_EXCL);
  try {
    copy_access(path, file);
    fill(file);
    file.sync();
    std::filesystem::rename(temporary, path);
  } catch (...) {
    ::unlink(temporary.c_str());
    const Error error = current_error();
    if (error.code() == ErrorCode::cancelled) throw;
    fail(ErrorCode::io, "cannot save ", path.string(), " (", error.what(), ')');
  }
}

}  // namespace pinna
