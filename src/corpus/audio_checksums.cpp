#include "corpus/audio_checksums.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/file.hpp"
#include "hub/checkpoint.hpp"
#include "manifest/key.hpp"

namespace pinna::corpus {
namespace {

std::string full_checksum(const std::filesystem::path& file, const std::stop_token& stop) try {
  constexpr std::uint64_t kBlockBytes = 1 << 18;
  const File audio(file, O_RDONLY | O_NONBLOCK);
  const std::uint64_t size = audio.size();
  std::vector<std::byte> block;
  uLong sum = 0;
  for (std::uint64_t at = 0; at < size; at += block.size()) {
    if (stop.stop_requested()) return {};
    block.resize(std::min(kBlockBytes, size - at));
    audio.read_at(at, block);
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(block.data()), block.size());
  }
  return manifest::key_text((size << 32U) | sum);
} catch (const Error&) {
  return {};
}

}  // namespace

std::optional<std::uint64_t> stamp_of(const std::filesystem::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return manifest::key_of_line(std::to_string(status.st_size) + ' ' +
                               std::to_string(status.st_mtim.tv_sec) + ' ' +
                               std::to_string(status.st_mtim.tv_nsec));
}

// The stamp is taken first, so that the next resume notices a change made during the read.
AudioState AudioChecksums::of(const ManifestRow& row, const std::stop_token& stop) {
  constexpr std::size_t kMaxCachedFiles = 1 << 17;
  const auto stamp = stamp_of(row.path);
  if (!stamp) return {};
  if (!row.offset) return {stamp, full_checksum(row.path, stop)};
  // The first caller reads the file, and the others wait for its result.
  std::unique_lock lock(mutex_);
  if (known_.size() == kMaxCachedFiles) known_.clear();
  auto& [known_stamp, known_mark] = known_[row.path];
  if (!known_mark.valid() || known_stamp != *stamp) {
    known_stamp = *stamp;
    known_mark = std::async(std::launch::deferred, full_checksum, row.path, stop);
  }
  const auto mark = known_mark;
  lock.unlock();
  return {stamp, mark.get()};
}

std::string AudioChecksums::like(const std::string& stored, const ManifestRow& row,
                                 const std::stop_token& stop) {
  return is_full_checksum(stored) ? of(row, stop).mark : sampled_checksum(row.path);
}

bool is_full_checksum(const std::string& mark) {
  return mark.size() == manifest::kKeyDigits;
}

std::string sampled_checksum(const std::filesystem::path& file) try {
  constexpr std::uint64_t kSampleBytes = 4096;
  constexpr std::uint64_t kSamples = 4;
  const File audio(file, O_RDONLY | O_NONBLOCK);
  const std::uint64_t size = audio.size();
  std::string samples = std::to_string(size);
  for (std::uint64_t i = 0; i < kSamples; ++i) {
    samples += audio.bytes_at(i * (size / kSamples), std::min(kSampleBytes, size / kSamples));
  }
  return hub::fingerprint(samples);
} catch (const Error&) {
  return {};
}

}  // namespace pinna::corpus
