#include "assembly/sentences.hpp"

#include <algorithm>
#include <utility>

#include "assembly/joins.hpp"
#include "text/punctuation.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::assembly {
namespace {

constexpr double kLongestSentence = 15;  // In seconds.

// A place between two words.
struct Border {
  std::size_t token;
  double end;    // Of the word before.
  double start;  // Of the word after.
  text::Closing closing;
};

// Adds the borders at which to cut the speech from `start` to `end`, preferring its middle.
void cut_long(std::span<const Border> borders, double start, double end,
              std::vector<Border>& cuts) {
  if (end - start <= kLongestSentence || borders.empty()) return;
  const auto best = std::ranges::max_element(borders, {}, [&](const Border& border) {
    const double evenness = std::min(border.end - start, end - border.start) / (end - start);
    const double mark = border.closing == text::Closing::clause ? 1 : 0;
    const double fitness = 0.1 + mark + std::clamp(border.start - border.end, 0.0, 1.0);
    return border.closing == text::Closing::title ? 0 : evenness * fitness;
  });
  cut_long({borders.begin(), best}, start, best->end, cuts);
  cuts.push_back(*best);
  cut_long({best + 1, borders.end()}, best->start, end, cuts);
}

template <class Values>
void append_to(Values& values, Values& more) {
  std::ranges::move(more, std::back_inserter(values));
}

}  // namespace

std::vector<search::TimedTokens> split_sentences(const inference::Model& model,
                                                 const search::TimedTokens& segment) {
  const std::vector<search::Token>& tokens = segment.tokens;
  if (tokens.empty() || tokens.back().time.end <= 0) return {segment};
  std::vector<std::string> spellings(tokens.size());
  for (std::size_t i = 0; i < tokens.size(); ++i) spellings[i] = model.spelling(tokens[i].id);
  const std::vector<text::SpelledWord> words = text::split_words(spellings);
  std::vector<Border> cuts;
  std::vector<Border> within;
  double start = segment.start;
  for (std::size_t i = 1; i < words.size(); ++i) {
    std::size_t first = words[i].first;
    while (first > words[i - 1].end && !text::starts_word(spellings[first])) --first;
    if (first < words[i - 1].end || !text::starts_word(spellings[first]) ||
        text::letters_of(words[i].text).empty())
      continue;
    const Border border{first, tokens[words[i - 1].end - 1].time.end,
                        tokens[words[i].first].time.start, text::closing_of(words[i - 1].text)};
    const bool is_abbreviation = std::ranges::count(words[i - 1].text, '.') == 2;  // "U.S. Army"
    if (border.closing != text::Closing::sentence || has_lower_initial(words[i].text) ||
        is_abbreviation) {
      within.push_back(border);
      continue;
    }
    cut_long(std::exchange(within, {}), std::exchange(start, border.start), border.end, cuts);
    cuts.push_back(border);
  }
  cut_long(within, start, segment.end, cuts);
  cuts.push_back({tokens.size(), segment.end, segment.end, {}});
  std::vector<search::TimedTokens> sentences;
  for (Border from{0, 0, segment.start, {}}; const Border& to : cuts) {
    const auto own = std::span(tokens).subspan(from.token, to.token - from.token);
    sentences.push_back({from.start, to.end, {own.begin(), own.end()}});
    from = to;
  }
  return sentences;
}

bool is_unfinished(const Segment& segment) {
  const text::Closing closing = text::closing_of(text::last_word(segment.text));
  if (closing != text::Closing::none) return closing != text::Closing::sentence;
  return text::lower_case(segment.text) != segment.text &&
         std::ranges::any_of(text::split_words({&segment.text, 1}), [](const auto& word) {
           return has_lower_initial(word.text) ||
                  (word.text.size() > 1 && text::title_case(word.text) == word.text);
         });
}

bool join_sentence(Segment& before, Segment& after) {
  // A word or two alone is worse than a sentence that is a little long.
  const bool has_stray = std::min(before.end - before.start, after.end - after.start) < 1;
  if (!is_unfinished(before) ||
      after.start - before.end > (has_stray ? kLongestPauseInSentence : 1.5) ||
      after.end - before.start > kLongestSentence + (has_stray ? 3 : 0) ||
      before.language != after.language || before.tags != after.tags)
    return false;
  const auto own = static_cast<double>(std::max<std::size_t>(before.tokens.size(), 1));
  const auto added = static_cast<double>(std::max<std::size_t>(after.tokens.size(), 1));
  before.avg_logprob = ((own * before.avg_logprob) + (added * after.avg_logprob)) / (own + added);
  before.temperature = std::max(before.temperature, after.temperature);
  before.end = after.end;
  (before.text += text::separator(before.text, after.text)) += after.text;
  append_to(before.words, after.words);
  append_to(before.tokens, after.tokens);
  append_to(before.token_scores, after.token_scores);
  return true;
}

}  // namespace pinna::assembly
