#pragma once

#include <functional>

#include "kernels/linear.hpp"
#include "packing/cached_part.hpp"

namespace pinna::packing {

/// Prepares the matrices of one part of a model for the kernels.
struct Packer {
  [[nodiscard]] kernels::PackedWeights pack(const kernels::WeightSource& source,
                                            kernels::Bits least) const {
    return pack(source, {source, std::max(bits, least)}, [&] { return source; });
  }

  /// In 8 bits, for a matrix of that `shape` which is costly to derive from `origin`.
  [[nodiscard]] kernels::PackedWeights pack_derived(
      const kernels::WeightSource& origin, const kernels::WeightSource& shape,
      const std::function<kernels::WeightSource()>& derive) const {
    return pack(origin, {shape, kernels::Bits::eight}, derive);
  }

  kernels::Cpu* cpu = nullptr;
  kernels::Bits bits = kernels::Bits::eight;
  CachedPart* cache = nullptr;

 private:
  kernels::PackedWeights pack(const kernels::WeightSource& origin,
                              const kernels::PackedWeights& shape,
                              const std::function<kernels::WeightSource()>& source) const {
    const auto make = [&] { return kernels::PackedWeights(*cpu, source(), shape.bits); };
    return cache != nullptr ? cache->next(origin, shape, make) : make();
  }
};

}  // namespace pinna::packing
