#pragma once

#include <cstdint>
#include <span>

#include "base/file.hpp"
#include "kernels/cpu.hpp"

namespace pinna::packing {

// These checksums detect changes, but are no defence against someone who can write to the cache.

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed = 0);
/// These two overloads use all threads, and return different values from the one above.
std::uint64_t checksum(kernels::Cpu& cpu, std::span<const std::byte> bytes);
std::uint64_t checksum(kernels::Cpu& cpu, const File& file);

}  // namespace pinna::packing
