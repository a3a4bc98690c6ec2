#include "base/host.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "base/variables.hpp"

namespace pinna {
namespace {

namespace fs = std::filesystem;

// The folders of this process's control groups and their parents, whose limits all apply.
std::vector<fs::path> control_groups(const fs::path& root) {
  std::vector<fs::path> folders;
  std::ifstream list(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;  // Empty for cgroup v2.
  std::string group;
  while (std::getline(list, id, ':') && std::getline(list, controllers, ':') &&
         std::getline(list, group)) {
    fs::path folder = root / "sys/fs/cgroup" / controllers;
    folders.push_back(folder);
    for (const auto& part : fs::path(group).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

// The number after `key` in a file of "key number" lines, or 0.
std::size_t field(const fs::path& path, const std::string& key) {
  std::ifstream file(path);
  std::size_t number = 0;
  for (std::string word; file >> word;) {
    if (word == key && file >> number) break;
  }
  return number;
}

}  // namespace

int usable_cores(const fs::path& root) {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : static_cast<int>(std::thread::hardware_concurrency());
  for (const auto& group : control_groups(root)) {
    double quota = 0;
    double period = 0;
    std::ifstream(group / "cpu.max") >> quota >> period;
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) cores = std::min(cores, std::ceil(quota / period));
  }
  return std::max(1, static_cast<int>(cores));
}

int own_cores(int usable) {
  const auto number = [](const char* name) {
    int value = 0;
    std::istringstream(variable(name)) >> value;
    return value;
  };
  const int processes = std::max(number("LOCAL_WORLD_SIZE"), 1);
  return std::max((usable / processes) + (number("LOCAL_RANK") < usable % processes ? 1 : 0), 1);
}

HostMemory host_memory(const fs::path& root) {
  HostMemory memory{.free = field(root / "proc/meminfo", "MemAvailable:") * 1024,
                    .total = field(root / "proc/meminfo", "MemTotal:") * 1024};
  for (const auto& group : control_groups(root)) {
    std::size_t limit = std::numeric_limits<std::size_t>::max();
    // Past memory.high, a process is slowed almost to a halt.
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      if (std::size_t each = 0; std::ifstream(group / name) >> each && each > 0)
        limit = std::min(limit, each);
    }
    if (limit == std::numeric_limits<std::size_t>::max()) continue;
    std::size_t used = 0;
    std::ifstream(group / "memory.current") >> used;
    std::ifstream(group / "memory.usage_in_bytes") >> used;
    for (const std::string cached : {"inactive_file", "active_file"}) {
      // In cgroup v1, the usage includes child groups, and only the total_ counters do too.
      const fs::path counts = group / "memory.stat";
      used -= std::min(used, std::max(field(counts, cached), field(counts, "total_" + cached)));
    }
    memory.total = std::min(memory.total, limit);
    memory.free = std::min(memory.free, limit - std::min(limit, used));
  }
  // The `ulimit -v` limit, from the line "Max address space".
  if (const std::size_t limit = field(root / "proc/self/limits", "space"); limit > 0) {
    const std::size_t used = field(root / "proc/self/status", "VmSize:") * 1024;
    memory.free = std::min(memory.free, limit - std::min(limit, used));
  }
  return memory;
}

ResidentMemory resident_memory() {
  return {field("/proc/self/status", "VmRSS:") * 1024, field("/proc/self/status", "VmHWM:") * 1024};
}

}  // namespace pinna
