#include "search/readings.hpp"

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

void spell_readings(Hypothesis& heard, const Spelling& spelling) {
  std::set<std::string> seen;
  for (Reading& reading : std::exchange(heard.readings, {})) {
    reading.text = spell(reading.segments, spelling);
    reading.words = text::plain_words(reading.text).size();
    if (seen.insert(reading.text).second) heard.readings.push_back(std::move(reading));
  }
}

void rank_readings(Hypothesis& heard, LmWeights weights) {
  if (heard.readings.empty()) return;
  for (Reading& reading : heard.readings) {
    reading.score = reading.acoustic + weights.of(reading.language, reading.words);
    check_finite(reading.score);
  }
  std::ranges::stable_sort(heard.readings, std::greater(), &Reading::score);
  heard.segments = heard.readings.front().segments;
}

}  // namespace pinna::search
