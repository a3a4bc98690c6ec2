#include "search/timing/words.hpp"

#include <algorithm>

#include "text/punctuation.hpp"
#include "text/unicode.hpp"

namespace pinna::search {
namespace {

// In seconds. A shorter gap in the detected speech may lie within a word.
constexpr double kMinPause = 0.12;

constexpr double kShortestWord = 0.03;

constexpr double kPauseBetweenSegments = 0.8;
constexpr double kLongSegment = 8;

// The index of each word's first token, including leading punctuation, followed by the token count.
std::vector<std::size_t> word_starts(const Spelling& spelling, std::span<const Token> tokens,
                                     std::span<const text::SpelledWord> words) {
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 1; i < words.size(); ++i) {
    std::size_t first = words[i].first;
    for (std::size_t at = first; at >= words[i - 1].end; --at) {
      if (spelling(tokens[at].id).starts_with(' ')) {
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

bool is_spoken(std::string_view spelling) {
  return std::ranges::any_of(text::decode_utf8(spelling), [](char32_t character) {
    return text::is_word_character(character) || character == U'\uFFFD';
  });
}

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

std::vector<text::SpelledWord> words_of(const Spelling& spelling, std::span<const Token> tokens) {
  std::vector<std::string> spellings;
  for (const Token& token : tokens) spellings.push_back(spelling(token.id));
  return text::split_words(spellings);
}

void time_by_words(std::span<Token> tokens, std::span<const text::SpelledWord> words,
                   std::span<const Interval> times) {
  double now = times.empty() ? 0 : times.front().start;
  std::size_t next = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (; next < words[i].first; ++next) tokens[next].time = {now, now};
    const auto at = [&](std::size_t token) {
      return std::lerp(times[i].start, times[i].end,
                       static_cast<double>(token - words[i].first) /
                           static_cast<double>(words[i].end - words[i].first));
    };
    for (; next < words[i].end; ++next) tokens[next].time = {at(next), at(next + 1)};
    now = times[i].end;
    if (next > 0) tokens[next - 1].time.end = now;  // Two words may share a token.
  }
  for (; next < tokens.size(); ++next) tokens[next].time = {now, now};
}

void drop_unspoken(const Spelling& spelling, std::vector<Token>& tokens, std::size_t least) {
  const std::vector<text::SpelledWord> words = words_of(spelling, tokens);
  const std::vector<std::size_t> starts = word_starts(spelling, tokens, words);
  const auto is_squeezed = [&](const text::SpelledWord& word) {
    return tokens[word.end - 1].time.end - tokens[word.first].time.start < kShortestWord;
  };
  std::vector<Token> kept;
  for (std::size_t first = 0, end = 0; first < words.size(); first = end) {
    while (end < words.size() && is_squeezed(words[end])) ++end;
    if (end - first >= (words.size() == 2 ? 2 : least)) continue;
    end = std::max(end, first + 1);
    std::ranges::copy(std::span(tokens).subspan(starts[first], starts[end] - starts[first]),
                      std::back_inserter(kept));
  }
  const auto has_word = [&](const Token& token) { return is_spoken(spelling(token.id)); };
  tokens = std::ranges::any_of(kept, has_word) ? std::move(kept) : std::vector<Token>();
}

std::vector<TimedTokens> break_into_segments(const Spelling& spelling,
                                             std::span<const Token> tokens) {
  const std::vector<text::SpelledWord> words = words_of(spelling, tokens);
  const std::vector<std::size_t> starts = word_starts(spelling, tokens, words);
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
