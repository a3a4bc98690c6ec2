#include "packing/cache_folder.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <random>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/variables.hpp"
#include "packing/checksum.hpp"

namespace pinna::packing {
namespace {

namespace fs = std::filesystem;

// Only files with this extension or this prefix are ever touched in the folder.
constexpr const char* kExtension = ".pinna-packed";
constexpr const char* kUnfinished = ".pinna-unfinished";
constexpr std::size_t kMinMappedBytes = 4096;

// Leave disk space for transcripts, and stay within `ulimit -f`, since exceeding it is fatal.
bool may_write(const fs::path& folder, std::uint64_t bytes) {
  constexpr std::uint64_t kSpareBytes = 1 << 30;
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur &&
         bytes + kSpareBytes <= fs::space(folder).available;
}

// The file system's magic number from statfs(2), or 0 if it is unknown.
std::uint32_t file_system_of(const File& file) {
  struct statfs status{};
  return ::fstatfs(file.descriptor(), &status) == 0 ? static_cast<std::uint32_t>(status.f_type) : 0;
}

// On a network file system, another machine that removes a mapped file would crash this process.
bool is_on_a_local_disk(const File& file) {
  // ext4, XFS, Btrfs, F2FS, ZFS, tmpfs and overlayfs.
  constexpr std::array<std::uint32_t, 7> kLocal{0xEF53,     0x58465342, 0x9123683E, 0xF2F52010,
                                                0x2FC12FC1, 0x01021994, 0x794C7630};
  return std::ranges::count(kLocal, file_system_of(file)) > 0;
}

// A write through a mapping updates a file's timestamps only if the page was clean, so this flushes
// the dirty pages. Returns false for an in-memory file, whose pages never become clean.
bool make_times_follow_writes(const File& file) {
  // Unknown, tmpfs, ramfs and hugetlbfs.
  constexpr std::array<std::uint32_t, 4> kInMemory{0, 0x01021994, 0x858458F6, 0x958458F6};
  if (std::ranges::count(kInMemory, file_system_of(file)) > 0) return false;
  // EINVAL and EROFS come from read-only file systems.
  return ::fdatasync(file.descriptor()) == 0 || errno == EINVAL || errno == EROFS;
}

// Makes the file readable by everyone who can write to the folder, whatever the umask. If they
// could replace it (no sticky bit), they also get write access, which updating its timestamp needs.
void share(const File& file, const File& folder) {
  struct stat own{};
  struct stat shared{};
  if (::fstat(file.descriptor(), &own) != 0 || ::fstat(folder.descriptor(), &shared) != 0) return;
  mode_t writers = shared.st_mode & (S_IWGRP | S_IWOTH);
  if (writers == S_IWGRP && ::fchown(file.descriptor(), own.st_uid, shared.st_gid) != 0)
    writers = 0;
  const mode_t readers = writers << 1U;
  ::fchmod(file.descriptor(),
           own.st_mode | readers | ((shared.st_mode & S_ISVTX) != 0 ? 0 : writers));
}

}  // namespace

std::optional<CacheFolder> CacheFolder::named(std::string name, std::uint64_t max_bytes) {
  if (name.empty()) name = path_variable("PINNA_WEIGHT_CACHE", user_cache() / "pinna/weights");
  if (name == "off" || max_bytes == 0) return std::nullopt;
  return CacheFolder(name, max_bytes);
}

fs::path CacheFolder::path_of(std::uint64_t key) const {
  return path_ / concat(std::hex, key, kExtension);
}

fs::path CacheFolder::own_path_of(std::uint64_t key) const {
  return path_ / concat(std::hex, key, '-', std::dec, ::geteuid(), kExtension);
}

// The checksum is cached under the file's ctime, which no program can set. A second change within
// one clock tick would not alter the ctime, so a file that has just changed is not cached.
std::uint64_t CacheFolder::cached_checksum(kernels::Cpu& cpu, const File& file) const {
  constexpr std::time_t kCoarsestTick = 2;
  const std::time_t now = now_();
  struct stat status{};
  if (!make_times_follow_writes(file) || ::fstat(file.descriptor(), &status) != 0) {
    return checksum(cpu, file);
  }
  const bool is_settled = status.st_ctim.tv_sec + kCoarsestTick < now;
  const std::string identity = concat(
      "synced ", status.st_dev, ' ', status.st_ino, ' ', status.st_size, ' ', status.st_ctim.tv_sec,
      ' ', status.st_ctim.tv_nsec, ' ', status.st_mtim.tv_sec, ' ', status.st_mtim.tv_nsec);
  const std::uint64_t key = checksum(std::as_bytes(std::span(identity)));

  std::array<std::uint64_t, 2> note{};  // The checksum, and a check word that validates it.
  if (const Mapping known = map(key); known.size == sizeof note) {
    std::memcpy(note.data(), known.bytes.get(), sizeof note);
    if ((note[0] ^ key) == note[1]) return note[0];
  }
  note[0] = checksum(cpu, file);
  note[1] = note[0] ^ key;
  if (is_settled && !file.has_changed()) save(key, {std::as_bytes(std::span(note))});
  return note[0];
}

Mapping CacheFolder::map(std::uint64_t key) const try {
  std::error_code unknown;
  const File file(exists(own_path_of(key), unknown) ? own_path_of(key) : path_of(key),
                  O_RDONLY | O_NONBLOCK);
  const std::size_t size = file.size();
  ::futimens(file.descriptor(), nullptr);  // Marks the file as recently used, if permitted.
  if (size < kMinMappedBytes || !is_on_a_local_disk(file)) {
    const auto copy = std::make_shared<kernels::Buffer<std::uint8_t>>(size);
    file.read_at(0, std::as_writable_bytes(std::span(copy->data(), size)));
    return {{copy, copy->data()}, size};
  }
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_SHARED | MAP_POPULATE, file.descriptor(), 0);
  if (start == MAP_FAILED) return {};
  return {{static_cast<const std::uint8_t*>(start),
           [start, size](const std::uint8_t* /*bytes*/) { ::munmap(start, size); }},
          size};
} catch (const Error& error) {
  log(LogLevel::debug, "not in the weight cache: ", error.what());
  return {};
}

// Other users' files count towards the limit even if they cannot be removed.
bool CacheFolder::evict_to_fit(std::uint64_t bytes) const {
  std::error_code kept;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    if (entry.path().filename().string().starts_with(kUnfinished)) remove(entry.path(), kept);
    if (entry.path().extension() != kExtension || !entry.is_regular_file()) continue;
    files.emplace_back(entry.last_write_time(), entry.path());
    bytes += entry.file_size();
  }
  std::ranges::sort(files);
  for (const auto& [used, path] : files) {
    const std::uint64_t size = file_size(path);
    if (bytes > max_bytes_ && remove(path, kept)) bytes -= size;
  }
  return bytes <= max_bytes_;
}

// There is no fsync, since a file truncated by a crash fails its checksums.
void CacheFolder::save(std::uint64_t key,
                       const std::vector<std::span<const std::byte>>& pieces) const try {
  std::uint64_t bytes = 0;
  for (const auto& piece : pieces) bytes += piece.size();
  if (bytes > max_bytes_) return;
  create_directories(path_);
  // Lock the folder itself, since a lock file would belong to one user.
  const File folder(path_, O_RDONLY | O_DIRECTORY);
  if (!folder.lock(/*wait=*/false) || !evict_to_fit(bytes) || !may_write(path_, bytes)) return;
  const fs::path unfinished = path_ / concat(kUnfinished, '-', std::random_device{}());
  try {
    const File file(unfinished, O_WRONLY | O_CREAT | O_EXCL);
    share(file, folder);
    for (const auto& piece : pieces) {
      file.write({reinterpret_cast<const char*>(piece.data()), piece.size()});
    }
    remove(own_path_of(key));
    std::error_code rename_error;
    rename(unfinished, path_of(key), rename_error);
    if (rename_error) rename(unfinished, own_path_of(key));
  } catch (...) {
    remove(unfinished);
    throw;
  }
} catch (const std::exception& error) {
  log(LogLevel::debug, "cannot write to the weight cache: ", error.what());
}

}  // namespace pinna::packing
