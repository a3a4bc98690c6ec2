#pragma once

#include <cstddef>
#include <filesystem>

namespace pinna {

/// The cores this process may use, within its affinity mask and its container's quota.
/// `root` stands in for "/" in tests.
int usable_cores(const std::filesystem::path& root = "/");

/// Its share of those. The processes that torchrun starts on a machine all see all of them.
int own_cores(int usable = usable_cores());

struct HostMemory {
  std::size_t free = 0;
  std::size_t total = 0;
};

/// Within the container's limit and the process's. Files that are merely cached count as free.
HostMemory host_memory(const std::filesystem::path& root = "/");

struct ResidentMemory {
  std::size_t now = 0;
  std::size_t peak = 0;
};

/// Of this process.
ResidentMemory resident_memory();

}  // namespace pinna
