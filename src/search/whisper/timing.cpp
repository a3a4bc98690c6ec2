#include "search/whisper/timing.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "text/punctuation.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::search {
namespace {

// In seconds: how far a token may reach before and after the peak of its attention.
constexpr double kLead = 0.5;
constexpr double kTail = 0.8;
// A shorter gap in the detected speech may lie within a word.
constexpr double kMinPause = 0.12;
constexpr double kEdgeSlack = 0.06;
constexpr double kShortestToken = 0.13;
constexpr float kShareAfterPause = 0.3F;

// This many words in a row, each shorter than this many seconds, cannot have been spoken. Nor can
// two, if there are no others that could have taken their time.
constexpr std::size_t kMinUnspokenWords = 3;
constexpr double kShortestWord = 0.03;

constexpr double kPauseBetweenSegments = 0.8;
constexpr double kLongSegment = 8;

double time_of(std::size_t frame) {
  return static_cast<double>(frame) * kSecondsPerTimestamp;
}

std::size_t frame_at(double time) {
  return static_cast<std::size_t>(std::lround(time / kSecondsPerTimestamp));
}

auto tokens_of(std::span<TimedTokens> segments) {
  return segments | std::views::transform(&TimedTokens::tokens) | std::views::join;
}

bool is_spoken(std::string_view spelling) {
  return std::ranges::any_of(text::decode_utf8(spelling), [](char32_t character) {
    return text::is_word_character(character) || character == U'\uFFFD';
  });
}

// Merges runs of speech that are separated by only a short gap.
std::vector<Interval> utterances_of(std::span<const Speech> speech) {
  std::vector<Interval> utterances;
  for (const Interval& run : speech) {
    if (utterances.empty() || run.start - utterances.back().end >= kMinPause) {
      utterances.push_back(run);
    }
    utterances.back().end = run.end;
  }
  return utterances;
}

// The part of `time` that is in one utterance, and near the peak of the attention. A row attends
// from the end of the word before its own, so a word after a pause draws attention on both sides of
// it, and a word before a pause on one side only.
Interval attended_part(Interval time, std::span<const float> attention,
                       std::span<const Interval> utterances) {
  const auto weights = [&](Interval part) {
    const std::size_t first = std::min(frame_at(part.start), attention.size() - 1);
    const std::size_t end = std::clamp(frame_at(part.end), first + 1, attention.size());
    return attention.subspan(first, end - first);
  };
  Interval best = time;
  float most = 0;
  for (const Interval& utterance : utterances) {
    const Interval part{std::max(time.start, utterance.start - kEdgeSlack),
                        std::min(time.end, utterance.end + kEdgeSlack)};
    if (part.start >= part.end) continue;
    const std::span<const float> within = weights(part);
    const float sum = std::reduce(within.begin(), within.end());
    if (sum < kShareAfterPause * most) continue;
    best = part;
    most = overlap(part, utterance) < kShortestToken ? 0 : sum;
  }
  const double peak = time_of(std::ranges::max_element(weights(best)) - attention.begin());
  return {std::clamp(peak - kLead, best.start, best.end),
          std::clamp(peak + kTail, best.start, best.end)};
}

std::vector<text::SpelledWord> words_of(const WhisperRules& rules, std::span<const Token> tokens) {
  std::vector<std::string> spellings;
  for (const Token& token : tokens) spellings.push_back(rules.spelling(token.id));
  return text::split_words(spellings);
}

// The index of each word's first token, including leading punctuation, followed by the token count.
std::vector<std::size_t> word_starts(const WhisperRules& rules, std::span<const Token> tokens,
                                     std::span<const text::SpelledWord> words) {
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 1; i < words.size(); ++i) {
    std::size_t first = words[i].first;
    for (std::size_t at = first; at >= words[i - 1].end; --at) {
      if (rules.spelling(tokens[at].id).starts_with(' ')) {
        first = at;
        break;
      }
    }
    starts.push_back(std::max(first, words[i - 1].end));
  }
  starts.push_back(tokens.size());
  return starts;
}

}  // namespace

// A row attends to the token that it predicts, which is the next one.
void time_tokens(std::span<TimedTokens> segments, const Alignment& alignment,
                 std::size_t first_row) {
  const auto count = static_cast<std::size_t>(std::ranges::distance(tokens_of(segments)));
  const auto firsts = alignment.first_frames(first_row, first_row + count + 1);
  for (std::size_t i = 0; Token& token : tokens_of(segments)) {
    token.time = {time_of(firsts[i]), time_of(firsts[i + 1])};
    ++i;
  }
}

void tighten_times(std::span<TimedTokens> segments, const WhisperRules& rules,
                   const Alignment& alignment, std::size_t first_row,
                   std::span<const Speech> speech) {
  const std::vector<Interval> utterances = utterances_of(speech);
  std::optional<double> last_end;
  for (std::size_t row = first_row; Token& token : tokens_of(segments)) {
    const std::span<const float> attention = alignment.attention(row++);
    if (is_spoken(rules.spelling(token.id))) {
      token.time = attended_part(token.time, attention, utterances);
      last_end = token.time.end;
    } else {
      token.time.start = token.time.end = last_end.value_or(token.time.end);
    }
  }
}

void drop_unspoken(const WhisperRules& rules, std::vector<Token>& tokens) {
  const std::vector<text::SpelledWord> words = words_of(rules, tokens);
  const std::vector<std::size_t> starts = word_starts(rules, tokens, words);
  const auto is_squeezed = [&](const text::SpelledWord& word) {
    return tokens[word.end - 1].time.end - tokens[word.first].time.start < kShortestWord;
  };
  std::vector<Token> kept;
  for (std::size_t first = 0, end = 0; first < words.size(); first = end) {
    while (end < words.size() && is_squeezed(words[end])) ++end;
    if (end - first >= (words.size() == 2 ? 2 : kMinUnspokenWords)) continue;
    end = std::max(end, first + 1);
    std::ranges::copy(std::span(tokens).subspan(starts[first], starts[end] - starts[first]),
                      std::back_inserter(kept));
  }
  const auto has_word = [&](const Token& token) { return is_spoken(rules.spelling(token.id)); };
  tokens = std::ranges::any_of(kept, has_word) ? std::move(kept) : std::vector<Token>();
}

std::vector<TimedTokens> break_into_segments(const WhisperRules& rules,
                                             std::span<const Token> tokens) {
  const std::vector<text::SpelledWord> words = words_of(rules, tokens);
  const std::vector<std::size_t> starts = word_starts(rules, tokens, words);
  std::vector<TimedTokens> segments;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Interval time{tokens[words[i].first].time.start, tokens[words[i].end - 1].time.end};
    const auto is_apart = [&](const TimedTokens& last) {
      if (!is_spoken(words[i].text) || words[i].first < starts[i]) return false;
      const text::Closing closing = text::closing_of(words[i - 1].text);
      return closing == text::Closing::sentence || time.start - last.end >= kPauseBetweenSegments ||
             (closing == text::Closing::clause && last.end - last.start >= kLongSegment);
    };
    if (segments.empty() || is_apart(segments.back())) segments.push_back({.start = time.start});
    segments.back().end = std::max(segments.back().end, time.end);
    std::ranges::copy(tokens.subspan(starts[i], starts[i + 1] - starts[i]),
                      std::back_inserter(segments.back().tokens));
  }
  return segments;
}

}  // namespace pinna::search
