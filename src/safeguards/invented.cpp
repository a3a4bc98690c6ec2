#include "safeguards/invented.hpp"

#include <algorithm>
#include <cmath>

#include "safeguards/missed_speech.hpp"
#include "text/plain_words.hpp"

namespace pinna::safeguards {
namespace {

using search::Interval;
using search::kSpeechSlack;

// In seconds. Whatever the model's confidence, a segment is kept if it overlaps clear speech, or
// has this much of it within this distance. Whisper is unsure of most isolated words.
constexpr double kAmpleSpeech = 1.5;
// In seconds. Less speech than this is proportionally weaker evidence.
constexpr double kWordLength = 0.5;
// The log-probability is normalised to this many bytes, since a token may be a letter or a word.
constexpr double kWordBytes = 4;
// The minimum product of the VAD's and the model's probabilities for a segment to be kept.
constexpr double kMinConfidence = 0.08;
// The most seconds of speech in a lone word, and the least probability that it is speech.
constexpr double kLongestWord = 1;
constexpr double kMinLoneWordProbability = 0.4;

// The evidence that a segment's words were really spoken.
struct Evidence {
  bool is_ample = false;
  double detector = 0;
  double model = 0;
  double seconds = 0;  // The duration of speech detected without the second opinion.

  [[nodiscard]] bool is_insufficient() const {
    return !is_ample && detector * model < kMinConfidence;
  }
};

Interval padded_interval(const search::TimedTokens& segment) {
  return {segment.start - kSpeechSlack, segment.end + kSpeechSlack};
}

// Whisper gives high token probabilities to a stock phrase once it has begun, so these count too.
double speech_probability(const search::WindowResult& result) {
  return (1 - result.no_speech) * result.likeliest_probability;
}

// Whether the VAD and Whisper both found just one word. Its tokens' probabilities then say little,
// because with no context they are split among spellings such as "6", "six" and "Six".
bool is_lone_word(std::span<const search::Speech> speech, const search::Spelling& spelling,
                  const search::WindowResult& result) {
  const bool has_detector = result.no_speech > 0;
  if (!has_detector || speech.size() != 1 || speech.front().is_doubtful) return false;
  const double seconds = speech.front().end - speech.front().start;
  return seconds >= search::kShortestSpeech && seconds <= kLongestWord &&
         speech_probability(result) >= kMinLoneWordProbability && result.segments.size() == 1 &&
         overlap(speech.front(), padded_interval(result.segments.front())) > 0 &&
         text::plain_words(search::spell(result.segments, spelling)).size() == 1;
}

Evidence evidence_for(const search::TimedTokens& segment, std::span<const search::Speech> speech,
                      const search::Spelling& spelling, const search::WindowResult& result) {
  const Interval time = padded_interval(segment);
  Evidence evidence;
  double clear = 0;
  double seconds = 0;
  for (const search::Speech& run : speech) {
    if (run.is_clear()) clear += overlap(run, {time.start - kAmpleSpeech, time.end + kAmpleSpeech});
    if (run.is_clear() && overlap(run, time) > 0) evidence.is_ample = true;
    if (!run.is_doubtful) evidence.seconds += overlap(run, time);
    seconds += overlap(run, time);
    evidence.detector += overlap(run, time) * run.probability;
  }
  evidence.is_ample |= clear >= kAmpleSpeech;
  evidence.detector /= std::max(seconds, kWordLength);
  double logprob = 0;
  for (const search::Token& token : segment.tokens) logprob += token.logprob;
  logprob *= kWordBytes / static_cast<double>(search::spell({&segment, 1}, spelling).size() + 1);
  evidence.model = std::exp(logprob) * speech_probability(result);
  return evidence;
}

void drop_if(search::WindowResult& result, const auto& is_dropped) {
  std::erase_if(result.segments, is_dropped);
  for (search::Hypothesis& hypothesis : result.hypotheses)
    std::erase_if(hypothesis.segments, is_dropped);
  if (result.segments.empty()) result.hypotheses.clear();
}

}  // namespace

std::vector<search::Speech> drop_hallucinations(std::span<const search::Speech> speech,
                                                const search::Spelling& spelling,
                                                search::WindowResult& result) {
  std::vector<search::Speech> owed(speech.begin(), speech.end());
  if (is_lone_word(speech, spelling, result)) return owed;
  for (const search::TimedTokens& segment : result.segments) {
    const Evidence evidence = evidence_for(segment, speech, spelling, result);
    if (!evidence.is_insufficient() || evidence.model < kMinConfidence ||
        evidence.seconds < kWordLength) {
      continue;
    }
    for (search::Speech& run : owed) {
      if (overlap(run, padded_interval(segment)) > 0) run.probability = 1;
    }
  }
  drop_if(result, [&](const search::TimedTokens& segment) {
    return evidence_for(segment, speech, spelling, result).is_insufficient();
  });
  return owed;
}

void drop_doubtful(std::span<const search::Speech> speech, search::WindowResult& result) {
  drop_if(result, [&](const search::TimedTokens& segment) {
    const std::vector<search::Speech> runs = speech_within(speech, padded_interval(segment));
    return !runs.empty() && !search::has_sure_speech(runs);
  });
}

}  // namespace pinna::safeguards
