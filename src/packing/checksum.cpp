#include "packing/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <vector>

namespace pinna::packing {
namespace {

constexpr std::size_t kPieceBytes = 1 << 18;

template <class Read>
std::uint64_t checksum_of_pieces(kernels::Cpu& cpu, std::size_t bytes, const Read& read) {
  std::vector<std::uint64_t> sums(kernels::divide_up(bytes, kPieceBytes));
  cpu.parallel(sums.size(), [&](std::size_t piece, std::size_t thread) {
    const std::size_t first = piece * kPieceBytes;
    sums[piece] = checksum(read(first, std::min(kPieceBytes, bytes - first), thread));
  });
  return checksum(std::as_bytes(std::span(sums)));
}

}  // namespace

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t checksum(kernels::Cpu& cpu, std::span<const std::byte> bytes) {
  return checksum_of_pieces(cpu, bytes.size(),
                            [&](std::size_t first, std::size_t count, std::size_t /*thread*/) {
                              return bytes.subspan(first, count);
                            });
}

std::uint64_t checksum(kernels::Cpu& cpu, const File& file) {
  return checksum_of_pieces(cpu, file.size(),
                            [&](std::size_t first, std::size_t count, std::size_t thread) {
                              float* scratch = cpu.scratch(thread, kPieceBytes / sizeof(float));
                              const std::span piece(reinterpret_cast<std::byte*>(scratch), count);
                              file.read_at(first, piece);
                              return piece;
                            });
}

}  // namespace pinna::packing
