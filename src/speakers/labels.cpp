#include "speakers/labels.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "search/tokens.hpp"
#include "speakers/cheapest_path.hpp"
#include "text/punctuation.hpp"
#include "text/unicode.hpp"

namespace pinna::speakers {
namespace {

using Timeline = std::vector<search::Interval>;

// A model may stretch a word over the pause after it.
search::Interval time_of(const Word& word) {
  constexpr double kMinLength = 0.1;
  constexpr double kLongestWord = 0.6;
  return {word.start, std::clamp(word.end, word.start + kMinLength, word.start + kLongestWord)};
}

// The cost of giving a word to the speaker with these turns: the seconds of the word that are
// outside them. A word that is in no turn leans towards the nearest one.
double word_cost(const Word& word, const Timeline& turns) {
  const search::Interval time = time_of(word);
  auto turn = std::ranges::lower_bound(turns, time.start, {}, &search::Interval::end);
  double distance = turn == turns.begin() ? 1 : time.start - turn[-1].end;
  if (turn != turns.end()) distance = std::min(distance, turn->start - time.end);
  double outside = time.end - time.start;
  for (; turn != turns.end() && turn->start < time.end; ++turn) outside -= overlap(*turn, time);
  return outside + (0.05 * std::clamp(distance, 0.0, 1.0));
}

// Turn boundaries are accurate to about 0.5 s, so a speaker change within a phrase costs that much.
double change_cost(const Word& before, const Word& after) {
  constexpr double kInPhrase = 0.5;
  constexpr double kClearPause = 0.6;
  const text::Closing closing = text::closing_of(before.text);
  double share = 1 - std::clamp((after.start - before.end) / kClearPause, 0.0, 1.0);
  if (closing == text::Closing::clause) share *= 0.6;
  if (closing == text::Closing::sentence) share *= 0.1;
  return 0.02 + (kInPhrase * share);
}

bool is_in_any(const Word& word, const std::map<std::string, Timeline>& timelines) {
  return std::ranges::any_of(timelines, [&](const auto& own) {
    const auto turn = std::ranges::upper_bound(own.second, word.start, {}, &search::Interval::end);
    return turn != own.second.end() && turn->start < std::max(word.end, time_of(word).end);
  });
}

void label_channel(const std::vector<Word*>& words,
                   const std::map<std::string, Timeline>& timelines) {
  const std::vector<std::pair<std::string, Timeline>> speakers(timelines.begin(), timelines.end());
  const auto path = cheapest_path(
      words.size(), speakers.size(),
      [&](std::size_t i, std::size_t speaker) {
        return word_cost(*words[i], speakers[speaker].second);
      },
      [&](std::size_t i) { return change_cost(*words[i - 1], *words[i]); });
  for (std::size_t i = 0; i < words.size(); ++i) words[i]->speaker = speakers[path[i]].first;
}

std::size_t visible_bytes(std::string_view text) {
  return text.size() - std::ranges::count(text, ' ');
}

// Removes the first `words` words from `rest`, and returns them with their text and tokens.
Segment split_off(Segment& rest, std::ptrdiff_t words) {
  Segment first = rest;
  first.words.resize(words);
  rest.words.erase(rest.words.begin(), rest.words.begin() + words);
  std::size_t cut = 0;
  for (const Word& word : first.words)
    cut = std::min(rest.text.find(word.text, cut), rest.text.size()) + word.text.size();
  cut = std::min(cut, rest.text.size());
  first.text = text::trim_spaces(first.text.substr(0, cut));
  rest.text = text::trim_spaces(rest.text.substr(cut));
  first.end = first.words.back().end;
  rest.start = rest.words.front().start;

  std::ptrdiff_t tokens = 0;
  for (std::size_t spelled = 0;
       spelled < visible_bytes(first.text) && tokens < std::ssize(rest.token_scores);) {
    spelled += visible_bytes(rest.token_scores[tokens++].bytes);
  }
  first.tokens.resize(tokens);
  first.token_scores.resize(tokens);
  rest.tokens.erase(rest.tokens.begin(), rest.tokens.begin() + tokens);
  rest.token_scores.erase(rest.token_scores.begin(), rest.token_scores.begin() + tokens);
  return first;
}

}  // namespace

std::vector<Turn> label_words(std::span<const Turn> turns, std::vector<Segment>& segments) {
  std::map<int, std::map<std::string, Timeline>> timelines;
  for (const Turn& turn : turns)
    timelines[turn.channel][turn.speaker].push_back({turn.start, turn.end});
  std::map<int, std::vector<Word*>> words;
  for (Segment& segment : segments) {
    for (Word& word : segment.words) words[segment.channel].push_back(&word);
  }
  std::vector<Turn> missed;
  for (const auto& [channel, own] : words) {
    const auto& speakers = timelines[channel];
    if (!speakers.empty()) label_channel(own, speakers);
    for (Word* word : own) {
      if (speakers.empty()) word->speaker = kUnknownSpeaker;
      const double end = std::min(word->end, time_of(*word).end);
      if (end > word->start && !is_in_any(*word, speakers))
        missed.push_back({word->start, end, word->speaker, channel});
    }
  }
  for (Segment& segment : std::exchange(segments, {})) {
    const auto differs = [](const Word& a, const Word& b) { return a.speaker != b.speaker; };
    for (auto last = std::ranges::adjacent_find(segment.words, differs);
         last != segment.words.end(); last = std::ranges::adjacent_find(segment.words, differs)) {
      segments.push_back(split_off(segment, last - segment.words.begin() + 1));
    }
    segments.push_back(std::move(segment));
  }
  for (Segment& segment : segments)
    segment.speaker = segment.words.empty() ? kUnknownSpeaker : segment.words.front().speaker;
  std::ranges::stable_sort(segments, {}, &Segment::start);
  return missed;
}

}  // namespace pinna::speakers
