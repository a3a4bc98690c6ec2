#include "scoring/edit_path.hpp"

#include <algorithm>

// Myers' bit-parallel distances, 64 symbols of the reference at a time, and Hirschberg's halving
// where a whole table would be too large.
namespace pinna::scoring {
namespace {

constexpr std::size_t kBits = 64;

// Where the distance rises and falls by one, along 64 symbols of the reference.
struct Slopes {
  std::uint64_t rises = ~std::uint64_t{0};
  std::uint64_t falls = 0;

  [[nodiscard]] int at(std::size_t symbol) const {
    const std::size_t bit = symbol % kBits;
    return static_cast<int>((rises >> bit) & 1U) - static_cast<int>((falls >> bit) & 1U);
  }
};

class PathFinder {
 public:
  explicit PathFinder(std::size_t alphabet) : places_(alphabet) {}

  // The distance is at most `bound`.
  void align(Symbols reference, Symbols heard, std::size_t bound) {
    const std::size_t head = std::ranges::mismatch(reference, heard).in1 - reference.begin();
    reference = reference.subspan(head);
    heard = heard.subspan(head);
    const std::size_t tail =
        std::mismatch(reference.rbegin(), reference.rend(), heard.rbegin(), heard.rend()).first -
        reference.rbegin();
    reference = reference.first(reference.size() - tail);
    heard = heard.first(heard.size() - tail);
    path.insert(path.end(), head, Edit::match);
    if (is_small(reference.size(), heard.size(), bound)) {
      trace(reference, heard);
    } else {
      halve(reference, heard);
    }
    path.insert(path.end(), tail, Edit::match);
  }

  std::vector<Edit> path;

 private:
  // Halving breaks ties, so it starts at the size where jiwer's does.
  static bool is_small(std::size_t reference, std::size_t heard, std::size_t bound) {
    const std::size_t band = std::min(reference, (2 * bound) + 1);
    return reference <= kBits || heard < 10 ||
           (band * heard < (4U << 20U) && reference * heard < (1U << 30U));
  }

  // Calls `note(block, symbol of heard, slopes)`.
  template <class Note>
  void sweep(Symbols reference, Symbols heard, const Note& note) {
    std::vector<Slopes> carries(heard.size(), {1, 0});
    for (std::size_t block = 0; block * kBits < reference.size(); ++block) {
      const Symbols part =
          reference.subspan(block * kBits, std::min(kBits, reference.size() - (block * kBits)));
      for (std::size_t i = 0; i < part.size(); ++i) places_[part[i]] |= std::uint64_t{1} << i;
      Slopes along;
      for (std::size_t j = 0; j < heard.size(); ++j) {
        const Slopes carry = carries[j];
        const std::uint64_t equal = places_[heard[j]] | carry.falls;
        const std::uint64_t level =
            (((equal & along.rises) + along.rises) ^ along.rises) | equal | along.falls;
        const Slopes across{along.falls | ~(level | along.rises), level & along.rises};
        carries[j] = {across.rises >> (kBits - 1), across.falls >> (kBits - 1)};
        const std::uint64_t rises = (across.rises << 1U) | carry.rises;
        along = {(across.falls << 1U) | carry.falls | ~(level | rises), rises & level};
        note(block, j, along);
      }
      for (const std::uint32_t symbol : part) places_[symbol] = 0;
    }
  }

  // From each start of the reference to all of `heard`, which is not empty.
  std::vector<std::size_t> distances(Symbols reference, Symbols heard) {
    std::vector<Slopes> last((reference.size() / kBits) + 1);
    sweep(reference, heard, [&](std::size_t block, std::size_t, Slopes now) { last[block] = now; });
    std::vector<std::size_t> all{heard.size()};
    for (std::size_t i = 0; i < reference.size(); ++i) {
      all.push_back(all.back() + last[i / kBits].at(i));
    }
    return all;
  }

  void halve(Symbols reference, Symbols heard) {
    const std::size_t middle = heard.size() / 2;
    const auto reversed = [](Symbols all) { return std::vector(all.rbegin(), all.rend()); };
    const auto left = distances(reference, heard.first(middle));
    auto right = distances(reversed(reference), reversed(heard.subspan(middle)));
    std::ranges::reverse(right);
    std::size_t cut = 1;
    for (std::size_t i = 1; i <= reference.size(); ++i) {
      if (left[i] + right[i] < left[cut] + right[cut]) cut = i;
    }
    if (left[0] + right[0] < left[cut] + right[cut]) cut = 0;
    align(reference.first(cut), heard.first(middle), left[cut]);
    align(reference.subspan(cut), heard.subspan(middle), right[cut]);
  }

  void trace(Symbols reference, Symbols heard) {
    std::vector<Slopes> table(((reference.size() + kBits - 1) / kBits) * heard.size());
    sweep(reference, heard, [&](std::size_t block, std::size_t j, Slopes now) {
      table[(block * heard.size()) + j] = now;
    });
    const auto slope = [&](std::size_t i, std::size_t j) {
      return j == 0 ? 1 : table[((i - 1) / kBits * heard.size()) + j - 1].at(i - 1);
    };
    const auto known = std::ssize(path);
    for (std::size_t i = reference.size(), j = heard.size(); i + j > 0;) {
      if (i > 0 && slope(i, j) > 0) {
        path.push_back(Edit::deletion);
        --i;
      } else if (i == 0 || slope(i, j - 1) < 0) {
        path.push_back(Edit::insertion);
        --j;
      } else {
        path.push_back(reference[--i] == heard[--j] ? Edit::match : Edit::substitution);
      }
    }
    std::reverse(path.begin() + known, path.end());
  }

  std::vector<std::uint64_t> places_;  // Of each symbol in a block.
};

}  // namespace

std::vector<Edit> edit_path(Symbols reference, Symbols heard, std::size_t alphabet) {
  PathFinder finder(alphabet);
  finder.align(reference, heard, std::max(reference.size(), heard.size()));
  return std::move(finder.path);
}

}  // namespace pinna::scoring
