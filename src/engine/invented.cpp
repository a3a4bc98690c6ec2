#include "engine/invented.hpp"

#include <algorithm>
#include <cmath>

namespace pinna::engine {
namespace {

using search::Interval;
using search::kSpeechSlack;

// In seconds. With so much clear speech in or near a segment, it stays whatever the model
// thinks.
constexpr double kAmpleSpeech = 1.5;
// Less sound than this is weaker evidence, in proportion.
constexpr double kWordLength = 0.5;
// A text's probability is taken for so many bytes, since a token may be a letter or a word.
constexpr double kWordBytes = 4;
// Of the product of all the probabilities.
constexpr double kLeastTrust = 0.08;

bool is_invented(const search::TimedTokens& segment, std::span<const search::Speech> speech,
                 const search::Spelling& spelling, double trust_in_window) {
  const Interval time{segment.start - kSpeechSlack, segment.end + kSpeechSlack};
  double near = 0;
  double seconds = 0;
  double evidence = 0;
  for (const search::Speech& run : speech) {
    if (run.is_clear()) near += overlap(run, {time.start - kAmpleSpeech, time.end + kAmpleSpeech});
    seconds += overlap(run, time);
    evidence += overlap(run, time) * run.probability;
  }
  if (near >= kAmpleSpeech) return false;
  double logprob = 0;
  for (const search::Token& token : segment.tokens) logprob += token.logprob;
  logprob *= kWordBytes / static_cast<double>(search::spell({&segment, 1}, spelling).size() + 1);
  const double trust =
      evidence / std::max(seconds, kWordLength) * std::exp(logprob) * trust_in_window;
  return trust < kLeastTrust;
}

}  // namespace

// Whisper is sure of a stock phrase once it has begun, but hears neither speech nor a language.
void drop_invented(std::span<const search::Speech> speech, const search::Spelling& spelling,
                   search::Hypothesis& heard) {
  const double trust = (1 - heard.no_speech) * heard.likeliest_probability;
  const auto drop_from = [&](std::vector<search::TimedTokens>& segments) {
    std::erase_if(segments,
                  [&](const auto& each) { return is_invented(each, speech, spelling, trust); });
  };
  drop_from(heard.segments);
  for (search::Reading& reading : heard.readings) drop_from(reading.segments);
  if (heard.segments.empty()) heard.readings.clear();
}

}  // namespace pinna::engine
