#include "runner/budget.hpp"

#include <algorithm>
#include <limits>

#include "base/error.hpp"
#include "device/memory.hpp"

namespace pinna::runner {
namespace {

constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();
// Covers the code that the first window pages in, and the buffers of FFmpeg and the reader.
constexpr std::size_t kHostOverhead = std::size_t{40} << 20;

std::size_t working_size(Precision precision) {
  return precision == Precision::f16 || precision == Precision::bf16 ? 2 : 4;
}

std::size_t stored_size(Precision precision) {
  return is_quantized(precision) ? 1 : working_size(precision);
}

// int4 averages about 5 bits a weight: each group names a table, and a few matrices keep 8 bits.
std::size_t weight_bytes(const Demand& part) {
  const std::size_t bytes = part.footprint.weights * stored_size(part.precision);
  return part.precision == Precision::int4 ? bytes * 5 / 8 : bytes;
}

std::vector<Device> devices_of(const std::vector<Demand>& parts) {
  std::vector<Device> devices;
  for (const Demand& part : parts) {
    if (std::ranges::count(devices, part.device) == 0) devices.push_back(part.device);
  }
  return devices;
}

}  // namespace

std::size_t Budget::need(const std::vector<Demand>& parts, const Device& device, std::size_t rows,
                         std::size_t admitted) const {
  std::size_t work = 0;
  std::size_t caches = 0;
  for (const auto& [place, precision, size, beam_size] : parts) {
    if (place != device) continue;
    work += (size.work + (size.work_per_window * admitted)) * working_size(precision);
    caches +=
        (size.cache_per_row + (size.cache_per_beam * beam_size)) * rows * stored_size(precision);
    if (device.is_cpu()) continue;
    const Footprint::Extra& extra = size.accelerated;
    work += (extra.work + (extra.work_per_window * admitted) +
             (extra.work_per_grouped_window * std::min(admitted, kFrontEndGroup)) +
             (extra.cache_per_row * rows)) *
            working_size(precision);
  }
  if (!device.is_cpu()) return work + caches;
  // The margins cover freed blocks that malloc cannot reuse. Each row holds one window's samples,
  // and another window waits in the queue.
  return (work * 3 / 2) + (caches * 9 / 8) + (2 * rows * window_bytes_) + kHostOverhead;
}

std::size_t Budget::left_under_limit(const Device& device) const {
  if (limit_ == 0) return kUnlimited;
  return limit_ - std::min(limit_, device::usage(device).allocated_bytes);
}

std::size_t Budget::usable_bytes(const Device& device) const {
  return std::min(left_under_limit(device), device::available_bytes(device).value_or(kUnlimited));
}

void Budget::check_weights(const Demand& part) const {
  const std::size_t bytes = weight_bytes(part);
  if (const std::size_t left = left_under_limit(part.device); bytes > left) {
    fail(ErrorCode::out_of_memory, "the memory limit is too low: weights need about ",
         mebibytes(bytes), " more on ", part.device.name(), ", and ", mebibytes(left), " is free");
  }
}

std::size_t Budget::windows_that_fit(const std::vector<Demand>& parts, std::size_t max_admitted,
                                     std::size_t wanted) const {
  for (const Device& device : devices_of(parts)) {
    if (const std::size_t least = need(parts, device, 1, 1); least > left_under_limit(device)) {
      fail(ErrorCode::out_of_memory, "the memory limit of ", mebibytes(limit_),
           " is too low, as about ", mebibytes(least + device::usage(device).allocated_bytes),
           " is needed");
    }
    const std::size_t free = usable_bytes(device);
    while (wanted > 1 && need(parts, device, wanted, std::min(max_admitted, wanted)) > free)
      --wanted;
  }
  return wanted;
}

std::size_t Budget::automatic_batch(const std::vector<Demand>& parts,
                                    std::size_t max_admitted) const {
  std::size_t batch = 256;
  for (const Device& device : devices_of(parts)) {
    if (device.is_cpu() || !device::available_bytes(device)) return kDefaultBatch;
    std::size_t free = usable_bytes(device);
    for (const Demand& part : parts) {
      if (part.device != device) continue;
      free -= std::min(free, weight_bytes(part));
    }
    while (batch > kDefaultBatch &&
           need(parts, device, batch, std::min(max_admitted, batch)) > free / 3) {
      batch -= kDefaultBatch;
    }
  }
  return batch;
}

std::string Budget::describe(const std::vector<Demand>& parts) const {
  std::vector<std::string> sentences;
  for (const Device& device : devices_of(parts)) {
    const std::size_t free = usable_bytes(device);
    sentences.push_back(concat("one window needs about ", mebibytes(need(parts, device, 1, 1)),
                               " beside the weights on ", device.name(),
                               free == kUnlimited ? "" : ", and " + mebibytes(free) + " is free"));
  }
  return join(sentences, "; ");
}

}  // namespace pinna::runner
