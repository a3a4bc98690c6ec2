#include "sim/allocator.hpp"

#include <c10/core/impl/alloc_cpu.h>

#include <cstring>

#include "sim/graph.hpp"
#include "sim/machine.hpp"

namespace pinna::sim {
namespace {

struct Block {
  c10::DeviceIndex device;
  void* memory;
  std::size_t size;
  std::size_t used;
  std::shared_ptr<Pool> pool;
};

void trim(c10::DeviceIndex device) {
  Card& card = machine().cards[device];
  for (const auto& [size, memory] : card.cache) {
    backlog(device).add([memory] { c10::free_cpu(memory); });
    card.report.reserved_bytes -= size;
  }
  card.cache.clear();
}

void give_back(void* context) {
  const std::unique_ptr<Block> block(static_cast<Block*>(context));
  const std::scoped_lock lock(machine().mutex);
  Card& card = machine().cards[block->device];
  card.report.live_bytes -= block->used;
  (block->pool ? block->pool->cache : card.cache).emplace(block->size, block->memory);
}

Block take(std::size_t bytes) {
  const std::scoped_lock lock(machine().mutex);
  Card& card = touch(-1);
  Report& report = card.report;
  card.broken = ++report.allocations == card.breaking_allocation;
  touch(-1);

  Block block{current_device(), nullptr, bytes, bytes, capturing()};
  Blocks& cache = block.pool ? block.pool->cache : card.cache;
  const bool injected = report.allocations == card.failing_allocation;
  const auto cached = cache.lower_bound(bytes);
  if (!injected && cached != cache.end() && cached->first <= bytes + (bytes / 4)) {
    std::tie(block.size, block.memory) = *cached;
    cache.erase(cached);
  } else {
    if (report.reserved_bytes + bytes > card.capacity && !block.pool) trim(block.device);
    const bool fits = !injected && report.reserved_bytes + bytes <= card.capacity;
    report.out_of_memory += fits ? 0 : 1;
    TORCH_CHECK_WITH(OutOfMemoryError, fits, "sim out of memory: tried to allocate ", bytes,
                     " bytes with ", report.reserved_bytes, " of ", card.capacity, " in use");
    block.memory = c10::alloc_cpu(bytes);
    report.reserved_bytes += bytes;
  }
  report.live_bytes += bytes;
  report.peak_bytes = std::max(report.peak_bytes, report.live_bytes);
  return block;
}

class CachingAllocator final : public c10::DeviceAllocator {
 public:
  c10::DataPtr allocate(std::size_t bytes) override {
    constexpr std::size_t kUnit = 512;
    const c10::Device device(kSim, current_device());
    if (bytes == 0) return {nullptr, device};
    auto* block = new Block(take((bytes + kUnit - 1) / kUnit * kUnit));
    if (!block->pool) {  // NaN, so that reading it unwritten shows.
      backlog(block->device).add([memory = block->memory, bytes] {
        std::memset(memory, 0xFF, bytes);
      });
    }
    return {block->memory, block, give_back, device};
  }

  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

  bool initialized() override { return true; }

  void emptyCache(c10::MempoolId_t /*pool*/) override {
    {
      const std::scoped_lock lock(machine().mutex);
      const bool frees_nothing = touch(-1).cache.empty();
      for (int i = 0; i < std::ssize(machine().cards); ++i) trim(static_cast<c10::DeviceIndex>(i));
      if (frees_nothing) return;
    }
    wait(-1);  // As cudaFree does.
  }

  // All streams run in one order.
  void recordStream(const c10::DataPtr& /*memory*/, c10::Stream /*stream*/) override {}

  c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex device) override {
    const Report now = report(device);
    c10::CachingDeviceAllocator::DeviceStats statistics;
    statistics.allocated_bytes[0].current = static_cast<std::int64_t>(now.live_bytes);
    statistics.allocated_bytes[0].peak = static_cast<std::int64_t>(now.peak_bytes);
    statistics.reserved_bytes[0].current = static_cast<std::int64_t>(now.reserved_bytes);
    return statistics;
  }

  void resetAccumulatedStats(c10::DeviceIndex /*device*/) override {}  // It reports none.

  void resetPeakStats(c10::DeviceIndex device) override {
    const std::scoped_lock lock(machine().mutex);
    Report& now = machine().cards.at(device).report;
    now.peak_bytes = now.live_bytes;
  }

  // This stands for NVML, which touches no device.
  std::pair<std::size_t, std::size_t> getMemoryInfo(c10::DeviceIndex device) override {
    const std::scoped_lock lock(machine().mutex);
    const Card& card = machine().cards.at(device);
    const std::size_t total = card.overstates ? std::size_t{1} << 40 : card.capacity;
    return {total - std::min(total, card.report.reserved_bytes), total};
  }
};

void free_pinned(void* memory) {
  c10::free_cpu(memory);
}

class PinnedAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(std::size_t bytes) override {
    touch(-1);
    void* memory = c10::alloc_cpu(bytes);
    return {memory, memory, free_pinned, c10::kCPU};
  }

  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

}  // namespace

Pool::~Pool() {
  const std::scoped_lock lock(machine().mutex);
  machine().cards[device].cache.merge(cache);
}

c10::DeviceAllocator& device_allocator() {
  static auto* const instance = new CachingAllocator;
  return *instance;
}

c10::Allocator& pinned_allocator() {
  static auto* const instance = new PinnedAllocator;
  return *instance;
}

bool is_pinned(const c10::DataPtr& memory) {
  return memory.get_deleter() == free_pinned;
}

}  // namespace pinna::sim
