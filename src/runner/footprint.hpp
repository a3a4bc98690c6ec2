#pragma once

#include <cstddef>
#include <cstdint>

namespace pinna::runner {

/// How many windows an accelerator runs at once through a front end with large activations.
inline constexpr std::size_t kFrontEndGroup = 8;

/// An estimate of a part's memory, in elements rather than bytes. It errs on the high side.
struct Footprint {
  std::int64_t weights = 0;
  std::int64_t work = 0;             ///< Working memory, whatever the batch size.
  std::int64_t work_per_window = 0;  ///< For each window that is admitted at once.
  std::int64_t cache_per_row = 0;    ///< For each window in flight; 8 bits each with kernels.
  std::int64_t cache_per_beam = 0;   ///< Like `cache_per_row`, for each sequence of a beam.

  /// An accelerator's extra needs, for padding, batched front ends and encoding ahead.
  struct Extra {
    std::int64_t work = 0;
    std::int64_t work_per_window = 0;
    std::int64_t work_per_grouped_window = 0;  ///< For the first `kFrontEndGroup` only.
    std::int64_t cache_per_row = 0;
  };
  Extra accelerated = {};
};

}  // namespace pinna::runner
