#pragma once

#include <functional>

#include "kernels/linear.hpp"
#include "packing/cached_part.hpp"

namespace pinna::packing {

/// Packs the matrices of one part of a model for the kernels, through the weight cache if any.
struct Packer {
  [[nodiscard]] kernels::PackedWeights pack(const kernels::WeightSource& source,
                                            kernels::Bits least) const {
    return pack(source, {source, std::max(bits, least)}, [&] { return source; });
  }

  /// Packs in 8 bits a matrix of `shape` that is costly to derive from `origin`. `derive` is not
  /// called on a cache hit.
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
