#include "scoring/edit_path.hpp"

#include <algorithm>

#include "scoring/edit_table.hpp"

// Uses Hirschberg's divide-and-conquer algorithm when the full table would be too large. The
// running time is proportional to the length times the edit distance.
namespace pinna::scoring {
namespace {

class PathFinder {
 public:
  explicit PathFinder(std::size_t alphabet) : table_(alphabet) {}

  // `bound` is an upper bound on the edit distance.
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
      trace(reference, heard, {reference.size(), heard.size(), bound});
    } else {
      halve(reference, heard, {reference.size(), heard.size(), tighten(reference, heard, bound)});
    }
    path.insert(path.end(), tail, Edit::match);
  }

  std::vector<Edit> path;

 private:
  // Splitting affects how ties are broken, so it starts at the same size as in jiwer.
  static bool is_small(std::size_t reference, std::size_t heard, std::size_t bound) {
    const std::size_t band = std::min(reference, (2 * bound) + 1);
    return reference <= kBlockSymbols || heard < 10 ||
           (band * heard < (4U << 20U) && reference * heard < (1U << 30U));
  }

  // Lowers `bound` by trying narrow bands, which are fast and whose best path is seldom much longer
  // than the optimal one.
  std::size_t tighten(Symbols reference, Symbols heard, std::size_t bound) {
    const std::size_t least =
        std::max(reference.size(), heard.size()) - std::min(reference.size(), heard.size());
    for (std::size_t trial = least + (8 * kBlockSymbols); 8 * trial < bound; trial *= 4) {
      const Band band(reference.size(), heard.size(), trial);
      bound = std::min(bound, table_.distances(reference, heard, band).back());
    }
    return bound;
  }

  void halve(Symbols reference, Symbols heard, const Band& band) {
    const std::size_t middle = heard.size() / 2;
    const auto reversed = [](Symbols all) { return std::vector(all.rbegin(), all.rend()); };
    const auto left = table_.distances(reference, heard.first(middle), band);
    auto right = table_.distances(reversed(reference), reversed(heard.subspan(middle)), band);
    std::ranges::reverse(right);
    std::size_t cut = 1;
    for (std::size_t i = 1; i <= reference.size(); ++i) {
      if (left[i] + right[i] < left[cut] + right[cut]) cut = i;
    }
    if (left[0] + right[0] < left[cut] + right[cut]) cut = 0;
    align(reference.first(cut), heard.first(middle), left[cut]);
    align(reference.subspan(cut), heard.subspan(middle), right[cut]);
  }

  void trace(Symbols reference, Symbols heard, const Band& band) {
    table_.fill(reference, heard, band);
    const auto known = std::ssize(path);
    for (std::size_t i = reference.size(), j = heard.size(); i + j > 0;) {
      if (i > 0 && table_.slope(i, j) > 0) {
        path.push_back(Edit::deletion);
        --i;
      } else if (i == 0 || table_.slope(i, j - 1) < 0) {
        path.push_back(Edit::insertion);
        --j;
      } else {
        path.push_back(reference[--i] == heard[--j] ? Edit::match : Edit::substitution);
      }
    }
    std::reverse(path.begin() + known, path.end());
  }

  EditTable table_;
};

}  // namespace

std::vector<Edit> edit_path(Symbols reference, Symbols heard, std::size_t alphabet) {
  PathFinder finder(alphabet);
  finder.align(reference, heard, std::max(reference.size(), heard.size()));
  return std::move(finder.path);
}

}  // namespace pinna::scoring
