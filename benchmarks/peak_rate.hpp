#pragma once

#include "kernels/cpu.hpp"

namespace pinna::kernels {

/// What all of `cpu`'s threads manage in a second at best.
struct PeakRates {
  double byte_operations = 0;  ///< A product and its sum count as two. All is in registers.
  double float_operations = 0;
  double bytes_read = 0;  ///< From memory.
};

PeakRates measure_peak_rates(Cpu& cpu);

}  // namespace pinna::kernels
