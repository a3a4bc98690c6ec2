#include "search/hypotheses.hpp"

#include <set>
#include <utility>

#include "text/plain_words.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::search {

std::string spell(std::span<const TimedTokens> segments, const Spelling& spelling) {
  std::string whole;
  for (const TimedTokens& segment : segments) {
    std::string bytes;
    for (const Token& token : segment.tokens) bytes += spelling(token.id);
    const std::string part = text::trim_spaces(text::valid_utf8(bytes));
    (whole += text::separator(whole, part)) += part;
  }
  return whole;
}

void for_each_text(WindowResult& result,
                   const std::function<void(std::vector<TimedTokens>&)>& visit) {
  if (result.hypotheses.empty() && !result.segments.empty()) visit(result.segments);
  for (Hypothesis& hypothesis : result.hypotheses) {
    if (!hypothesis.segments.empty()) visit(hypothesis.segments);
  }
  if (!result.hypotheses.empty()) result.segments = result.hypotheses.front().segments;
}

void spell_hypotheses(WindowResult& result, const Spelling& spelling) {
  std::set<std::string> seen;
  for (Hypothesis& hypothesis : std::exchange(result.hypotheses, {})) {
    hypothesis.text = spell(hypothesis.segments, spelling);
    hypothesis.words = text::plain_words(hypothesis.text).size();
    if (seen.insert(hypothesis.text).second) result.hypotheses.push_back(std::move(hypothesis));
  }
}

void rank_hypotheses(WindowResult& result, LmWeights weights) {
  if (result.hypotheses.empty()) return;
  for (Hypothesis& hypothesis : result.hypotheses) {
    hypothesis.score = hypothesis.acoustic + weights.of(hypothesis.language, hypothesis.words);
    check_finite(hypothesis.score);
  }
  std::ranges::stable_sort(result.hypotheses, std::greater(), &Hypothesis::score);
  result.segments = result.hypotheses.front().segments;
}

}  // namespace pinna::search
