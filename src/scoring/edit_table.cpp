#include "scoring/edit_table.hpp"

namespace pinna::scoring {
namespace {

// A stripe is `kLanes` consecutive blocks that advance together, one per SIMD lane. Each lane lags
// two symbols behind the previous one, so that a step need not wait for the last step's carry.
constexpr std::size_t kLanes = 4;
constexpr std::size_t kLag = 2;
constexpr std::size_t kLastLag = kLag * (kLanes - 1);
using Lanes = std::uint64_t __attribute__((vector_size(kLanes * sizeof(std::uint64_t))));

// The carry between blocks is the horizontal delta, encoded as 1 for +1 and 2 for -1.
constexpr std::uint8_t kCarriesRise = 1;

// One step of Myers' algorithm: advances a block by one hypothesis symbol. The second argument is
// the bit mask of the block's positions that hold that symbol.
template <class Bits>
[[gnu::always_inline]] inline void advance(DeltasOf<Bits>& along, const Bits& match_masks,
                                           Bits& carry) {
  constexpr unsigned kLast = kBlockSymbols - 1;
  const Bits falls_in = carry >> 1U;
  const Bits equal = match_masks | falls_in;
  const Bits level = (((equal & along.rises) + along.rises) ^ along.rises) | equal | along.falls;
  const DeltasOf<Bits> across{along.falls | ~(level | along.rises), level & along.rises};
  const Bits rises = (across.rises << 1U) | (carry & 1U);
  along = {(across.falls << 1U) | falls_in | ~(level | rises), rises & level};
  carry = (across.rises >> kLast) | (across.falls >> kLast << 1U);
}

int delta_at(const Deltas& deltas, std::size_t symbol) {
  const std::size_t bit = symbol % kBlockSymbols;
  return static_cast<int>((deltas.rises >> bit) & 1U) -
         static_cast<int>((deltas.falls >> bit) & 1U);
}

// The hypothesis and the carries have `kLastLag` items of padding on each side of their `length`.
// The padding symbol matches nothing, so with a zero carry it does not change a lane yet to start.
struct Stripe {
  const std::uint64_t* match_masks;
  const std::uint32_t* hypothesis;
  std::uint8_t* carries;
  std::size_t length;
  Deltas* last;  // Output: each lane's final deltas.
};

[[gnu::always_inline]] inline void sweep_lanes(const Stripe stripe) {
  DeltasOf<Lanes> along;
  Lanes newer = {};
  Lanes older = {};
  for (std::size_t lane = 0, j = 0; lane < kLanes; ++lane) {
    for (const std::size_t end = stripe.length + (kLag * lane); j < end; ++j) {
      const std::uint32_t* hypothesis = stripe.hypothesis + j;
      const Lanes match_masks{stripe.match_masks[hypothesis[3 * kLag] * kLanes],
                              stripe.match_masks[(hypothesis[2 * kLag] * kLanes) + 1],
                              stripe.match_masks[(hypothesis[kLag] * kLanes) + 2],
                              stripe.match_masks[(hypothesis[0] * kLanes) + 3]};
      Lanes carry{stripe.carries[j + kLastLag], older[0], older[1], older[2]};
      advance(along, match_masks, carry);
      stripe.carries[j] = static_cast<std::uint8_t>(carry[kLanes - 1]);
      older = newer;
      newer = carry;
    }
    stripe.last[lane] = {along.rises[lane], along.falls[lane]};
  }
}

#ifdef __x86_64__
[[gnu::target("avx2")]] void sweep_with_avx2(const Stripe& stripe) {
  sweep_lanes(stripe);
}
#endif

void sweep(const Stripe& stripe) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return sweep_with_avx2(stripe);
#endif
  sweep_lanes(stripe);
}

}  // namespace

EditTable::EditTable(std::size_t alphabet) : match_masks_((alphabet + 1) * kLanes) {}

void EditTable::mark(Symbols reference, std::size_t block, std::size_t lane, bool is_present) {
  const std::size_t end = std::min(reference.size(), (block + 1) * kBlockSymbols);
  for (std::size_t i = block * kBlockSymbols; i < end; ++i) {
    std::uint64_t& match_masks = match_masks_[(reference[i] * kLanes) + lane];
    match_masks = is_present ? match_masks | (std::uint64_t{1} << (i % kBlockSymbols)) : 0;
  }
}

std::vector<std::size_t> EditTable::distances(Symbols reference, Symbols hypothesis,
                                              const Band& band) {
  std::vector<Deltas> last((reference.size() / kBlockSymbols) + kLanes);
  std::vector<std::uint8_t> carries(hypothesis.size() + (2 * kLastLag), kCarriesRise);
  std::vector<std::uint32_t> padded;
  const auto padding = static_cast<std::uint32_t>((match_masks_.size() / kLanes) - 1);
  for (std::size_t block = 0;
       block * kBlockSymbols < reference.size() && band.begin(block) < hypothesis.size();
       block += kLanes) {
    const std::size_t begin = band.begin(block);
    const Symbols met =
        hypothesis.first(std::min(band.end(block + kLanes - 1), hypothesis.size())).subspan(begin);
    padded.assign(kLastLag, padding);
    padded.insert(padded.end(), met.begin(), met.end());
    padded.insert(padded.end(), kLastLag, padding);
    for (std::size_t lane = 0; lane < kLanes; ++lane) mark(reference, block + lane, lane, true);
    sweep({match_masks_.data(), padded.data(), &carries[begin], met.size(), &last[block]});
    for (std::size_t lane = 0; lane < kLanes; ++lane) mark(reference, block + lane, lane, false);
  }
  std::vector<std::size_t> all{hypothesis.size()};
  for (std::size_t i = 0; i < reference.size(); ++i)
    all.push_back(all.back() + delta_at(last[i / kBlockSymbols], i));
  return all;
}

void EditTable::fill(Symbols reference, Symbols hypothesis, const Band& band) {
  const std::size_t blocks = (reference.size() + kBlockSymbols - 1) / kBlockSymbols;
  band_ = band;
  width_ = std::min(band.width(), hypothesis.size());
  cells_.resize(blocks * width_);
  std::vector<std::uint64_t> carries(hypothesis.size(), kCarriesRise);
  for (std::size_t block = 0; block < blocks; ++block) {
    mark(reference, block, 0, true);
    Deltas along;
    const std::size_t begin = band.begin(block);
    for (std::size_t j = begin, end = std::min(band.end(block), hypothesis.size()); j < end; ++j) {
      advance(along, match_masks_[hypothesis[j] * kLanes], carries[j]);
      cells_[(block * width_) + j - begin] = along;
    }
    mark(reference, block, 0, false);
  }
}

int EditTable::vertical_delta(std::size_t i, std::size_t j) const {
  const std::size_t block = (i - 1) / kBlockSymbols;
  const std::size_t taken = j - band_.begin(block);
  return taken == 0 ? 1 : delta_at(cells_[(block * width_) + taken - 1], i - 1);
}

}  // namespace pinna::scoring
