#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "pinna/device.hpp"
#include "pinna/options.hpp"
#include "runner/footprint.hpp"

namespace pinna::runner {

/// The batch size if none is given and none can be derived from the free memory.
inline constexpr std::size_t kDefaultBatch = 8;

/// Quantised precisions run on Pinna's own kernels.
constexpr bool is_quantized(Precision precision) {
  return precision == Precision::int8 || precision == Precision::int4;
}

struct Demand {
  Device device;
  Precision precision;
  Footprint footprint;
  std::size_t beam_size = 1;
};

/// Checks the parts' memory needs against the limit, or against the free memory if that is less.
class Budget {
 public:
  /// `limit` is in bytes, and 0 means no limit. `window_bytes` is the size of a window's samples.
  Budget(std::size_t limit, std::size_t window_bytes)
      : limit_(limit), window_bytes_(window_bytes) {}

  /// Throws `out_of_memory` if the weights alone would exceed the limit.
  void check_weights(const Demand& part) const;

  /// How many windows fit beside the loaded weights, up to `wanted`. Throws `out_of_memory` if one
  /// window would exceed the limit. If it only seems to exceed the free memory, returns 1 to try.
  [[nodiscard]] std::size_t windows_that_fit(const std::vector<Demand>& parts,
                                             std::size_t max_admitted, std::size_t wanted) const;

  /// The batch size for parts that are yet to be loaded on accelerators: what fits into a third of
  /// the memory left after loading, since the device may be shared. It is 8 to 128, in steps of 8.
  [[nodiscard]] std::size_t automatic_batch(const std::vector<Demand>& parts,
                                            std::size_t max_admitted) const;

  /// The memory that one window needs and the memory that is free, as text for a message.
  [[nodiscard]] std::string describe(const std::vector<Demand>& parts) const;

 private:
  [[nodiscard]] std::size_t need(const std::vector<Demand>& parts, const Device& device,
                                 std::size_t rows, std::size_t admitted) const;
  [[nodiscard]] std::size_t left_under_limit(const Device& device) const;
  [[nodiscard]] std::size_t usable_bytes(const Device& device) const;

  std::size_t limit_;
  std::size_t window_bytes_;
};

}  // namespace pinna::runner
