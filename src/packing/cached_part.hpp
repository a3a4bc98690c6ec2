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

/// The cache's file for one part of a model: a header and the packed bytes for each matrix, in the
/// order in which they are asked for. A matrix is taken from it only if its header proves right.
class CachedPart {
 public:
  /// `sources` are the files that the weights come from.
  CachedPart(kernels::Cpu& cpu, CacheFolder folder, std::string_view name,
             std::span<const std::shared_ptr<const File>> sources);

  /// `weights` with the data that the file has for the next matrix, or else what `make` gives.
  /// `origin` is what it is made from.
  kernels::PackedWeights next(const kernels::WeightSource& origin, kernels::PackedWeights weights,
                              const std::function<kernels::PackedWeights()>& make);

  /// After the last matrix. It writes the file, unless all was found there.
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
  bool has_made_any_ = false;
  std::vector<std::pair<Header, kernels::PackedWeights>> matrices_;
};

}  // namespace pinna::packing
