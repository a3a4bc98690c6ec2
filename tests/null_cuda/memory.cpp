// Device memory, pinned memory and copies.

#include "null_cuda/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "null_cuda/machine.hpp"
#include "null_cuda/streams.hpp"

namespace pinna::null_cuda {
namespace {

// Each device has a span of addresses that are never mapped. Their bytes lie one shadow further on.
constexpr std::uintptr_t kSpan = std::uintptr_t{1} << 40U;
constexpr std::uintptr_t kShadow = kMostDevices * kSpan;
constexpr std::uintptr_t kFirstAddress = kShadow;

struct Mappings {
  std::array<std::uintptr_t, kMostDevices> next_offset{};  // No address is given out twice.
  std::map<const void*, std::size_t> device;
  std::map<const char*, std::size_t> pinned;
};

Mappings& mappings() {
  static auto* const all = new Mappings;
  return *all;
}

void* map_memory(void* at, std::size_t bytes) {
  const int flags =
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at != nullptr ? MAP_FIXED_NOREPLACE : 0);
  void* memory = ::mmap(at, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  return memory == MAP_FAILED ? nullptr : memory;
}

bool is_pinned(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  auto block = mappings().pinned.upper_bound(byte);
  if (block == mappings().pinned.begin()) return false;
  --block;
  return byte < block->first + block->second;
}

// The host must leave the source alone until it has waited.
void upload_pinned(CUstream_st& stream, const void* host, std::size_t bytes) {
  constexpr std::size_t kWatchedBytes = 1 << 16;
  std::string sent(static_cast<const char*>(host), std::min(bytes, kWatchedBytes));
  stream.transfers.push_back({stream.queued, [host, sent = std::move(sent)] {
                                if (std::memcmp(host, sent.data(), sent.size()) == 0) return;
                                violation("pinned memory changed during its upload");
                              }});
}

// Until the host has waited, it sees NaN.
void download_pinned(CUstream_st& stream, void* host, std::size_t bytes) {
  std::string values(static_cast<const char*>(host), bytes);
  std::memset(host, 0xFF, bytes);
  stream.transfers.push_back({stream.queued, [host, values = std::move(values)] {
                                std::ranges::copy(values, static_cast<char*>(host));
                              }});
}

}  // namespace

int device_of(const void* address) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - kFirstAddress;
  return offset < kShadow ? static_cast<int>(offset / kSpan) : -1;
}

void* backing(const void* address) {
  return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) +
                                 (device_of(address) >= 0 ? kShadow : 0));
}

extern "C" {

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const Lock lock = enter_context();
  *total = machine().capacity;
  *free = *total - std::min(*total, machine().cards.at(thread_state().device).used_bytes);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  const Lock lock = enter_context();
  if (const cudaError_t error = check_no_capture(__func__)) return error;
  thread_local std::size_t failed_bytes = 0;
  if (std::exchange(failed_bytes, 0) == bytes) return fail(cudaErrorMemoryAllocation);
  if (allocation_fails()) {
    failed_bytes = bytes;
    return fail(cudaErrorMemoryAllocation);
  }
  const int device = thread_state().device;
  std::size_t& used = machine().cards.at(device).used_bytes;
  std::uintptr_t& offset = mappings().next_offset.at(device);
  *address = reinterpret_cast<void*>(kFirstAddress + (device * kSpan) + offset);
  if (used + bytes > machine().capacity || offset + bytes > kSpan ||
      map_memory(backing(*address), bytes) == nullptr) {
    *address = nullptr;
    return fail(cudaErrorMemoryAllocation);
  }
  constexpr std::size_t kPage = 2 << 20;
  offset += ((bytes / kPage) + 2) * kPage;  // The gap catches an overrun.
  used += bytes;
  mappings().device[*address] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void* address) {
  const Lock lock = enter_context();
  if (const cudaError_t error = check_no_capture(__func__)) return error;
  if (address == nullptr) return cudaSuccess;
  const auto block = mappings().device.extract(address);
  if (!block) return fail(cudaErrorInvalidValue);
  reach_all_on(device_of(address));
  ::munmap(backing(address), block.mapped());
  machine().cards.at(device_of(address)).used_bytes -= block.mapped();
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** address, std::size_t bytes, unsigned /*flags*/) {
  const Lock lock = enter_context();
  if (const cudaError_t error = check_no_capture(__func__)) return error;
  *address = allocation_fails() ? nullptr : map_memory(nullptr, bytes);
  if (*address == nullptr) return fail(cudaErrorMemoryAllocation);
  mappings().pinned[static_cast<char*>(*address)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* address) {
  const Lock lock = enter_context();
  if (const cudaError_t error = check_no_capture(__func__)) return error;
  const auto block = mappings().pinned.extract(static_cast<char*>(address));
  if (!block) return fail(cudaErrorInvalidValue);
  for (int device = 0; device < machine().devices; ++device) reach_all_on(device);
  ::munmap(address, block.mapped());
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  const Lock lock(machine().mutex);
  *attributes = {};
  attributes->device = device_of(address);
  if (attributes->device >= 0) attributes->type = cudaMemoryTypeDevice;
  if (is_pinned(address)) attributes->type = cudaMemoryTypeHost;
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* address, int value, std::size_t bytes, cudaStream_t handle) {
  if (const cudaError_t error = enqueue(handle)) return error;
  run_or_record([=] { std::memset(backing(address), value, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t handle) {
  const auto copy = [=] { std::memmove(backing(to), backing(from), bytes); };
  const bool is_download = device_of(to) < 0;
  if (!is_download && device_of(from) >= 0) {
    if (const cudaError_t error = enqueue(handle)) return error;
    run_or_record(copy);
    return cudaSuccess;
  }
  const Lock lock = enter_context();
  CUstream_st& stream = stream_of(handle);
  if (stream.graph != nullptr) return spoil(stream, "a transfer");
  ++stream.queued;
  copy();
  if (!is_pinned(is_download ? to : from)) {
    count(&Counts::pageable_copies);
    if (is_download) reach(stream, stream.queued);
  } else if (is_download) {
    download_pinned(stream, to, bytes);
  } else {
    upload_pinned(stream, from, bytes);
  }
  return cudaSuccess;
}

cudaError_t cudaMemcpyPeerAsync(void* to, int /*to_device*/, const void* from, int /*from_device*/,
                                std::size_t bytes, cudaStream_t handle) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, handle);
}

}  // extern "C"

}  // namespace pinna::null_cuda
