#pragma once

#include <cstddef>
#include <filesystem>

namespace pinna {

/// The cores this process may use, within its affinity mask and its container's quota.
/// `root` stands in for "/" in tests.
int usable_cores(const std::filesystem::path& root = "/");

/// This process's share of the usable cores. Every process that torchrun starts on a machine sees
/// all of its cores.
int own_cores(int usable = usable_cores());

struct HostMemory {
  std::size_t free = 0;
  std::size_t total = 0;
};

/// In bytes, within the container's and the process's limits. The page cache counts as free.
HostMemory host_memory(const std::filesystem::path& root = "/");

struct ResidentMemory {
  std::size_t now = 0;
  std::size_t peak = 0;
};

/// This process's resident set size, in bytes.
ResidentMemory resident_memory();

}  // namespace pinna
