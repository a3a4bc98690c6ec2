#include "packing/cache_folder.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <ctime>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/variables.hpp"
#include "packing/checksum.hpp"

namespace pinna::packing {
namespace {

namespace fs = std::filesystem;

// Nothing else in the folder is ever touched.
constexpr const char* kExtension = ".pinna-packed";
constexpr std::size_t kLeastMapped = 4096;

// A cache must not take the room that transcripts need, and passing `ulimit -f` is fatal.
bool may_write(const fs::path& folder, std::uint64_t bytes) {
  constexpr std::uint64_t kSpareBytes = 1 << 30;
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur &&
         bytes + kSpareBytes <= fs::space(folder).available;
}

// On a network file system, another machine that removes a mapped file would crash this process.
bool is_on_a_local_disk(const File& file) {
  // ext4, XFS, Btrfs, F2FS, ZFS, tmpfs and overlayfs, as statfs(2) numbers them.
  constexpr std::array<std::uint32_t, 7> kLocal{0xEF53,     0x58465342, 0x9123683E, 0xF2F52010,
                                                0x2FC12FC1, 0x01021994, 0x794C7630};
  struct statfs status{};
  return ::fstatfs(file.descriptor(), &status) == 0 &&
         std::ranges::count(kLocal, static_cast<std::uint32_t>(status.f_type)) > 0;
}

}  // namespace

std::optional<CacheFolder> CacheFolder::named(std::string name, std::uint64_t most_bytes) {
  if (name.empty()) name = path_variable("PINNA_WEIGHT_CACHE", user_cache() / "pinna/weights");
  if (name == "off" || most_bytes == 0) return std::nullopt;
  return CacheFolder(name, most_bytes);
}

fs::path CacheFolder::path_of(std::uint64_t key) const {
  return path_ / concat(std::hex, key, kExtension);
}

// No program can set a file's change time. A second change within the clock's tick would not show
// in it, so a file that has just been changed is not remembered.
std::uint64_t CacheFolder::content_of(kernels::Cpu& cpu, const File& file) const {
  constexpr std::time_t kCoarsestTick = 2;
  struct stat status{};
  if (::fstat(file.descriptor(), &status) != 0) return checksum(cpu, file);
  const bool is_settled = status.st_ctim.tv_sec + kCoarsestTick < std::time(nullptr);
  const std::string identity =
      concat(status.st_dev, ' ', status.st_ino, ' ', status.st_size, ' ', status.st_ctim.tv_sec,
             ' ', status.st_ctim.tv_nsec, ' ', status.st_mtim.tv_sec, ' ', status.st_mtim.tv_nsec);
  const std::uint64_t key = checksum(std::as_bytes(std::span(identity)));

  std::array<std::uint64_t, 2> note{};  // The second vouches for the first.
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
  const File file(path_of(key), O_RDONLY | O_NONBLOCK);
  const std::size_t size = file.size();
  ::futimens(file.descriptor(), nullptr);  // Marks it as used, where that is allowed.
  if (size < kLeastMapped || !is_on_a_local_disk(file)) {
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

void CacheFolder::make_room(std::uint64_t bytes) const {
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    if (entry.path().extension() != kExtension || !entry.is_regular_file()) continue;
    files.emplace_back(entry.last_write_time(), entry.path());
  }
  std::ranges::sort(files, std::greater());
  for (const auto& [used, path] : files) {
    bytes += file_size(path);
    if (bytes > most_bytes_) remove(path);
  }
}

// It is not synced, since a file that a crash has cut short fails its checksums.
void CacheFolder::save(std::uint64_t key,
                       const std::vector<std::span<const std::byte>>& pieces) const try {
  std::uint64_t bytes = 0;
  for (const auto& piece : pieces) bytes += piece.size();
  if (bytes > most_bytes_) return;
  create_directories(path_);
  const File lock(path_ / ".pinna-lock", O_WRONLY | O_CREAT | O_NONBLOCK);
  if (!lock.lock(/*wait=*/false)) return;
  const fs::path unfinished = path_ / ".pinna-unfinished";
  remove(unfinished);
  make_room(bytes);
  if (!may_write(path_, bytes)) return;
  try {
    const File file(unfinished, O_WRONLY | O_CREAT | O_EXCL);
    for (const auto& piece : pieces) {
      file.write({reinterpret_cast<const char*>(piece.data()), piece.size()});
    }
    rename(unfinished, path_of(key));
  } catch (...) {
    remove(unfinished);
    throw;
  }
} catch (const std::exception& error) {
  log(LogLevel::debug, "cannot write to the weight cache: ", error.what());
}

}  // namespace pinna::packing
