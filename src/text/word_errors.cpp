#include "text/word_errors.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "text/plain_words.hpp"
#include "text/unicode.hpp"

namespace pinna::text {
namespace {

std::vector<std::string> scored_words(std::string_view text) {
  std::string folded = fold_words(composed(text));
  std::erase(folded, '\'');
  std::ranges::replace(folded, '-', ' ');
  return plain_words(folded);
}

}  // namespace

WordErrors count_word_errors(std::string_view reference, std::string_view heard) {
  const auto truth = scored_words(reference);
  const auto words = scored_words(heard);
  std::vector<std::size_t> costs(words.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const std::string& word : truth) {
    std::size_t diagonal = costs.front()++;
    for (std::size_t i = 1; i < costs.size(); ++i) {
      const std::size_t changed = diagonal + (word == words[i - 1] ? 0 : 1);
      diagonal = std::exchange(costs[i], std::min({changed, costs[i] + 1, costs[i - 1] + 1}));
    }
  }
  return {costs.back(), truth.size()};
}

}  // namespace pinna::text
