#include "search/timing/estimate.hpp"

#include <algorithm>
#include <numeric>

#include "search/timing/words.hpp"
#include "text/punctuation.hpp"
#include "text/unicode.hpp"

namespace pinna::search {
namespace {

// How long a word takes to say, in letters.
double length_in_letters(std::string_view word) {
  constexpr char32_t kFirstSyllable = 0x2E80;
  double letters = 0;
  for (const char32_t character : text::letters_of(word))
    letters += character >= kFirstSyllable ? 3 : (text::is_number(character) ? 5 : 1);
  const bool is_spaced = !text::is_unspaced(text::first_character(word).value);
  return letters + (letters > 0 && is_spaced ? 2 : 0);
}

// In nats, for a pause after this word.
double cost_of_pause(std::string_view word) {
  const text::Closing closing = text::closing_of(word);
  if (closing == text::Closing::sentence) return 0;
  return closing == text::Closing::clause ? 0.5 : 3;
}

double seconds_in(std::span<const Interval> utterances) {
  double sum = 0;
  for (const auto& [start, end] : utterances) sum += end - start;
  return sum;
}

void keep_start(std::vector<Interval>& utterances, double seconds) {
  for (Interval& utterance : utterances) {
    utterance.end = std::min(utterance.end, utterance.start + seconds);
    seconds -= utterance.end - utterance.start;
  }
  std::erase_if(utterances, [](const Interval& each) { return each.end <= each.start; });
}

// In nats, for putting a word that was heard at about this time in this utterance.
double cost_of_distance(double heard, Interval utterance) {
  constexpr double kSpread = 1;  // In seconds.
  const double distance =
      std::abs(heard - std::clamp(heard, utterance.start, utterance.end)) / kSpread;
  return std::min(distance * distance / 2, distance);
}

// Returns the first word of each utterance, and then the number of words. `before` is the length of
// all words before each one. An utterance that is only noise gets no words. `heard` is empty, or
// has each word's rough time.
std::vector<std::size_t> share_words(std::span<const text::SpelledWord> words,
                                     std::span<const double> before,
                                     std::span<const Interval> utterances,
                                     std::span<const double> heard) {
  constexpr double kVariance = 0.08;  // Of an utterance's length, for each second of it.
  constexpr double kEdges = 0.3;
  constexpr double kWordless = 10;  // In nats, for each second of an utterance with no words.
  const double pace = seconds_in(utterances) / before.back();
  const std::size_t places = before.size();
  std::vector<double> pauses(places);
  for (std::size_t i = 1; i + 1 < places; ++i) pauses[i] = cost_of_pause(words[i - 1].text);
  std::vector<double> costs{0};
  costs.resize(places, HUGE_VAL);
  std::vector<std::size_t> came_from(utterances.size() * places);
  for (std::size_t u = 0; u < utterances.size(); ++u) {
    const double seconds = utterances[u].end - utterances[u].start;
    std::vector<double> strayed(places);  // Summed over all words before each one.
    for (std::size_t i = 0; i < heard.size(); ++i)
      strayed[i + 1] = strayed[i] + cost_of_distance(heard[i], utterances[u]);
    for (std::size_t end = places; end-- > 0;) {
      double best = HUGE_VAL;
      for (std::size_t first = 0; first <= end; ++first) {
        const double error = seconds - (pace * (before[end] - before[first]));
        const double cost = costs[first] + (first < end ? pauses[end] : kWordless * seconds) +
                            strayed[end] - strayed[first] +
                            (error * error / (2 * kVariance * (seconds + kEdges)));
        if (cost < best) std::tie(best, came_from[(u * places) + end]) = std::pair(cost, first);
      }
      costs[end] = best;
    }
  }
  std::vector<std::size_t> firsts(utterances.size() + 1, words.size());
  for (std::size_t u = utterances.size(); u-- > 0;)
    firsts[u] = came_from[(u * places) + firsts[u + 1]];
  return firsts;
}

std::vector<double> lengths_before(std::span<const text::SpelledWord> words) {
  std::vector<double> before{0};
  for (const auto& word : words) before.push_back(before.back() + length_in_letters(word.text));
  return before;
}

void spread_over(std::span<const Interval> utterances, std::span<Token> tokens,
                 std::span<const text::SpelledWord> words, std::span<const double> heard) {
  const std::vector<double> before = lengths_before(words);
  std::vector<Interval> times(words.size());
  if (before.back() > 0 && !utterances.empty()) {
    const std::vector<std::size_t> firsts = share_words(words, before, utterances, heard);
    for (std::size_t u = 0; u < utterances.size(); ++u) {
      const double length = std::max(before[firsts[u + 1]] - before[firsts[u]], 1.0);
      const auto at = [&](std::size_t word) {
        return std::lerp(utterances[u].start, utterances[u].end,
                         (before[word] - before[firsts[u]]) / length);
      };
      for (std::size_t i = firsts[u]; i < firsts[u + 1]; ++i) times[i] = {at(i), at(i + 1)};
    }
  }
  time_by_words(tokens, words, times);
}

}  // namespace

void estimate_times(std::span<Token> tokens, const Spelling& spelling,
                    std::span<const Speech> speech, double duration, bool is_cut_short) {
  // In seconds.
  constexpr double kUsualLetter = 0.06;
  constexpr double kSlowestLetter = 0.2;
  constexpr double kSlack = 1;
  const std::vector<text::SpelledWord> words = words_of(spelling, tokens);
  std::vector<Interval> utterances = utterances_of(speech);
  keep_start(utterances, kSlack + ((is_cut_short ? kUsualLetter : kSlowestLetter) *
                                   lengths_before(words).back()));
  if (speech.empty()) utterances = {{0, duration}};
  spread_over(utterances, tokens, words, {});
}

void even_out_times(std::span<Token> tokens, const Spelling& spelling,
                    std::span<const Speech> speech, double duration) {
  constexpr double kReach = 1.5;  // In seconds: how far from a token's rough time it may be spoken.
  std::vector<Speech> reached;
  for (const Token& token : tokens) {
    if (!is_spoken(spelling(token.id))) continue;
    reached.push_back({{std::max(token.time.start - kReach, 0.0),
                        std::min(token.time.start + kReach, duration)}});
  }
  const std::vector<Interval> stretches = utterances_of(reached);
  std::vector<Interval> utterances;
  for (const Interval& stretch : stretches)
    std::ranges::copy(utterances_of(speech_within(speech, stretch)),
                      std::back_inserter(utterances));
  const std::vector<text::SpelledWord> words = words_of(spelling, tokens);
  std::vector<double> heard;
  heard.reserve(words.size());
  for (const auto& word : words) heard.push_back(tokens[word.first].time.start);
  spread_over(utterances.empty() ? stretches : utterances, tokens, words, heard);
}

}  // namespace pinna::search
