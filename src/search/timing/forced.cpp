#include "search/timing/forced.hpp"

#include "search/timing/words.hpp"

namespace pinna::search {

bool force_times(WindowResult& result, const Spelling& spelling, const AlignerScores& scores,
                 bool split) {
  bool can_spell = true;
  for_each_text(result, [&](std::vector<TimedTokens>& segments) {
    std::vector<TimedTokens> whole = segments;
    join_segments(whole);
    std::vector<Token>& tokens = whole.front().tokens;
    std::vector<text::SpelledWord> words = words_of(spelling, tokens);
    std::erase_if(words, [](const auto& word) { return text::letters_of(word.text).empty(); });
    std::vector<std::u32string> letters(words.size());
    std::ranges::transform(words, letters.begin(), text::letters_of, &text::SpelledWord::text);
    if (words.empty()) return;
    if (!scores.forcing.can_spell(letters)) {
      can_spell = false;
      return;
    }
    const auto found = scores.forcing.force(scores.logits, letters);
    if (!found) return;
    std::vector<Interval> times;
    for (const ForcedWord& word : *found) {
      times.push_back({static_cast<double>(word.first) * scores.frame_seconds,
                       static_cast<double>(word.end) * scores.frame_seconds});
    }
    time_by_words(tokens, words, times);
    segments = break_into_segments(spelling, tokens);
    if (!split) join_segments(segments);
  });
  return can_spell;
}

}  // namespace pinna::search
