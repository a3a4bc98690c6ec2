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
  void align(Symbols reference, Symbols hypothesis, std::size_t bound) {
    const std::size_t head = std::ranges::mismatch(reference, hypothesis).in1 - reference.begin();
    reference = reference.subspan(head);
    hypothesis = hypothesis.subspan(head);
    const std::size_t tail =
        std::mismatch(reference.rbegin(), reference.rend(), hypothesis.rbegin(), hypothesis.rend())
            .first -
        reference.rbegin();
    reference = reference.first(reference.size() - tail);
    hypothesis = hypothesis.first(hypothesis.size() - tail);
    path.insert(path.end(), head, Edit::match);
    if (is_small(reference.size(), hypothesis.size(), bound)) {
      trace(reference, hypothesis, {reference.size(), hypothesis.size(), bound});
    } else {
      halve(reference, hypothesis,
            {reference.size(), hypothesis.size(), tighten(reference, hypothesis, bound)});
    }
    path.insert(path.end(), tail, Edit::match);
  }

  std::vector<Edit> path;

 private:
  // Splitting affects how ties are broken, so it starts at the same size as in jiwer.
  static bool is_small(std::size_t reference, std::size_t hypothesis, std::size_t bound) {
    const std::size_t band = std::min(reference, (2 * bound) + 1);
    return reference <= kBlockSymbols || hypothesis < 10 ||
           (band * hypothesis < (4U << 20U) && reference * hypothesis < (1U << 30U));
  }

  // Lowers `bound` by trying narrow bands, which are fast and whose best path is seldom much longer
  // than the optimal one.
  std::size_t tighten(Symbols reference, Symbols hypothesis, std::size_t bound) {
    const std::size_t least = std::max(reference.size(), hypothesis.size()) -
                              std::min(reference.size(), hypothesis.size());
    for (std::size_t trial = least + (8 * kBlockSymbols); 8 * trial < bound; trial *= 4) {
      const Band band(reference.size(), hypothesis.size(), trial);
      bound = std::min(bound, table_.distances(reference, hypothesis, band).back());
    }
    return bound;
  }

  void halve(Symbols reference, Symbols hypothesis, const Band& band) {
    const std::size_t middle = hypothesis.size() / 2;
    const auto reversed = [](Symbols all) { return std::vector(all.rbegin(), all.rend()); };
    const auto left = table_.distances(reference, hypothesis.first(middle), band);
    auto right = table_.distances(reversed(reference), reversed(hypothesis.subspan(middle)), band);
    std::ranges::reverse(right);
    std::size_t cut = 1;
    for (std::size_t i = 1; i <= reference.size(); ++i) {
      if (left[i] + right[i] < left[cut] + right[cut]) cut = i;
    }
    if (left[0] + right[0] < left[cut] + right[cut]) cut = 0;
    align(reference.first(cut), hypothesis.first(middle), left[cut]);
    align(reference.subspan(cut), hypothesis.subspan(middle), right[cut]);
  }

  void trace(Symbols reference, Symbols hypothesis, const Band& band) {
    table_.fill(reference, hypothesis, band);
    const auto known = std::ssize(path);
    for (std::size_t i = reference.size(), j = hypothesis.size(); i + j > 0;) {
      if (i > 0 && table_.vertical_delta(i, j) > 0) {
        path.push_back(Edit::deletion);
        --i;
      } else if (i == 0 || table_.vertical_delta(i, j - 1) < 0) {
        path.push_back(Edit::insertion);
        --j;
      } else {
        path.push_back(reference[--i] == hypothesis[--j] ? Edit::match : Edit::substitution);
      }
    }
    std::reverse(path.begin() + known, path.end());
  }

  EditTable table_;
};

}  // namespace

std::vector<Edit> edit_path(Symbols reference, Symbols hypothesis, std::size_t alphabet) {
  PathFinder finder(alphabet);
  finder.align(reference, hypothesis, std::max(reference.size(), hypothesis.size()));
  return std::move(finder.path);
}

}  // namespace pinna::scoring
