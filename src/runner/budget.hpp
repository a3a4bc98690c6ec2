#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "pinna/device.hpp"
#include "pinna/options.hpp"
#include "runner/footprint.hpp"

namespace pinna::runner {

/// Where none is given and none can be worked out.
inline constexpr std::size_t kDefaultBatch = 8;

/// Whether it runs on Pinna's own kernels.
constexpr bool is_quantized(Precision precision) {
  return precision == Precision::int8 || precision == Precision::int4;
}

struct Demand {
  Device device;
  Precision precision;
  Footprint footprint;
  std::size_t beam_size = 1;
};

/// Weighs what parts need against the memory limit, or against what is free where that is less.
class Budget {
 public:
  /// A `limit` of 0 is none. `window_bytes` is the size of a window's samples.
  Budget(std::size_t limit, std::size_t window_bytes)
      : limit_(limit), window_bytes_(window_bytes) {}

  /// Throws `out_of_memory` if the weights alone would pass the limit.
  void check_weights(const Demand& part) const;

  /// How many windows fit beside the loaded weights, up to `wanted`. Throws `out_of_memory` if one
  /// would pass the limit; if it only seems not to fit into what is free, it is worth a try.
  [[nodiscard]] std::size_t windows_that_fit(const std::vector<Demand>& parts,
                                             std::size_t most_admitted, std::size_t wanted) const;

  /// The batch for parts on accelerators that are not loaded yet: what fits into a third of the
  /// memory that they will leave, since others share the device. It is 8 to 128, in steps of 8.
  [[nodiscard]] std::size_t automatic_batch(const std::vector<Demand>& parts,
                                            std::size_t most_admitted) const;

  /// What one window needs, and what is free.
  [[nodiscard]] std::string describe(const std::vector<Demand>& parts) const;

 private:
  [[nodiscard]] std::size_t need(const std::vector<Demand>& parts, const Device& device,
                                 std::size_t rows, std::size_t admitted) const;
  [[nodiscard]] std::size_t left_under_limit(const Device& device) const;
  [[nodiscard]] std::size_t room(const Device& device) const;

  std::size_t limit_;
  std::size_t window_bytes_;
};

}  // namespace pinna::runner
