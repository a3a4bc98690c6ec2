#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/linear.hpp"
#include "packing/cache_folder.hpp"

namespace pinna::packing {

/// Packs the matrices of one part of a model, or finds them in the cache. The part's file there is
/// a header and the bytes for each, in the order in which they are asked for.
class Packer {
 public:
  /// No matrix has more than `bits`.
  Packer(kernels::Cpu& cpu, kernels::Bits bits) : cpu_(cpu), bits_(bits) {}

  /// Before the first matrix. `sources` are the files that the weights come from.
  void use_cache(const CacheFolder& folder, std::string_view part,
                 std::span<const std::shared_ptr<const File>> sources);

  kernels::PackedWeights pack(const kernels::WeightSource& source,
                              kernels::Bits least = kernels::Bits::four);

  /// After the last matrix. It writes the part's file, unless all was found there.
  void save() const;

 private:
  using Header = std::array<std::uint64_t, 8>;

  [[nodiscard]] Header header_of(const kernels::WeightSource& source,
                                 const kernels::PackedWeights& weights) const;

  kernels::Cpu& cpu_;
  kernels::Bits bits_;
  std::optional<CacheFolder> folder_;
  std::uint64_t key_ = 0;
  Mapping cached_;
  std::size_t offset_ = 0;
  bool has_packed_ = false;
  std::vector<std::pair<Header, kernels::PackedWeights>> matrices_;
};

}  // namespace pinna::packing
