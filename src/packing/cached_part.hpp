#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/linear.hpp"
#include "packing/cache_folder.hpp"

namespace pinna::packing {

/// The weight cache's file for one part of a model: a header and the packed bytes of each matrix,
/// in loading order. A cached matrix is used only if its header matches a recomputed one.
class CachedPart {
 public:
  /// `sources` are the files that the weights come from.
  CachedPart(kernels::Cpu& cpu, CacheFolder folder, std::string_view name,
             std::span<const std::shared_ptr<const File>> sources);

  /// Returns `weights` with the cached data of the next matrix, or `make()` on a cache miss.
  /// `origin` is the checkpoint's matrix that it is derived from.
  kernels::PackedWeights next(const kernels::WeightSource& origin, kernels::PackedWeights weights,
                              const std::function<kernels::PackedWeights()>& make);

  /// Call after the last matrix. Writes the file, unless every matrix was a cache hit.
  void save() const;

 private:
  using Header = std::array<std::uint64_t, 8>;

  [[nodiscard]] std::uint64_t current_key() const;
  [[nodiscard]] Header header_of(const kernels::WeightSource& origin,
                                 const kernels::PackedWeights& weights) const;

  kernels::Cpu& cpu_;
  CacheFolder folder_;
  std::string name_;
  std::vector<std::shared_ptr<const File>> sources_;
  std::uint64_t key_;
  Mapping file_;
  std::size_t offset_ = 0;
  bool had_miss_ = false;
  std::vector<std::pair<Header, kernels::PackedWeights>> matrices_;
};

}  // namespace pinna::packing
