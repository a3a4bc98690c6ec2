#pragma once

#include <cstdint>
#include <span>

#include "base/file.hpp"
#include "kernels/cpu.hpp"

namespace pinna::packing {

// They tell contents apart, and are no defence against someone who may write to the cache.

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed = 0);
/// These two use all threads, and give other values than the first.
std::uint64_t checksum(kernels::Cpu& cpu, std::span<const std::byte> bytes);
std::uint64_t checksum(kernels::Cpu& cpu, const File& file);

}  // namespace pinna::packing
