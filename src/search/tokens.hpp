#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace pinna::search {

/// A time span in seconds, from the start of the window unless stated otherwise.
struct Interval {
  double start = 0;
  double end = 0;
};

/// A run of speech, with the voice detector's mean probability.
struct Speech : Interval {
  double probability = 1;
  bool is_doubtful = false;  ///< Found only by the voice detector's second opinion.

  /// Music can pass for speech, but with a lower probability.
  [[nodiscard]] bool is_clear() const { return probability >= 0.85; }
};

/// In seconds. Models place the edge of a word up to this much outside the detected speech.
inline constexpr double kSpeechSlack = 0.15;

/// In seconds. Less audio than this holds no word, and is not worth a window of its own.
inline constexpr double kShortestSpeech = 0.2;

/// Whether any of the speech was found without the voice detector's second opinion.
inline bool has_sure_speech(std::span<const Speech> speech) {
  return !std::ranges::all_of(speech, &Speech::is_doubtful);
}

inline double overlap(Interval a, Interval b) {
  return std::max(0.0, std::min(a.end, b.end) - std::max(a.start, b.start));
}

/// The speech that lies within `time`, with `shift` added to its times.
inline std::vector<Speech> speech_within(std::span<const Speech> speech, Interval time,
                                         double shift = 0) {
  std::vector<Speech> within;
  for (const Speech& run : speech) {
    if (overlap(run, time) <= 0) continue;
    within.push_back(
        {{std::max(run.start, time.start) + shift, std::min(run.end, time.end) + shift},
         run.probability,
         run.is_doubtful});
  }
  return within;
}

struct Token {
  std::int32_t id = 0;
  float logprob = 0;
  Interval time = {};  ///< Set if word timestamps are needed.
};

inline float log_add(float a, float b) {
  if (a < b) std::swap(a, b);
  return std::isinf(b) ? a : a + std::log1p(std::exp(b - a));
}

inline void check_finite(double logprob) {
  if (!std::isfinite(logprob)) {
    fail(ErrorCode::internal,
         "the model's output is not finite; if its precision is f16, try bf16 or f32");
  }
}

/// The tokens of one segment.
struct TimedTokens {
  double start = 0;
  double end = 0;
  std::vector<Token> tokens;
};

inline void join_segments(std::vector<TimedTokens>& segments) {
  for (; segments.size() > 1; segments.erase(segments.begin() + 1)) {
    segments[0].end = segments[1].end;
    segments[0].tokens.insert(segments[0].tokens.end(), segments[1].tokens.begin(),
                              segments[1].tokens.end());
  }
}

/// One candidate transcription of a window. The log-probabilities are in nats.
struct Hypothesis {
  std::vector<TimedTokens> segments;
  double acoustic = 0;  ///< Includes the hotword bonus.
  double language = 0;
  std::string text = {};
  std::size_t words = 0;
  double score = 0;
};

/// The probability at which a detected language overrides the one given or detected so far.
inline constexpr double kSureLanguage = 0.9;

/// The result of decoding one window.
struct WindowResult {
  std::vector<TimedTokens> segments;
  /// Set if the model stopped early: the audio from this time on needs a window of its own.
  std::optional<double> resume_at = {};
  std::string language = {};
  std::map<std::string, std::string> tags = {};  ///< Other model outputs, such as an emotion.
  /// The n-best list, if requested. The first entry has the same `segments` as the result.
  std::vector<Hypothesis> hypotheses = {};
  double temperature = 0;
  double no_speech = 0;
  std::vector<Interval> missed = {};  ///< Detected speech that was not transcribed.
  double language_probability = 0;    ///< Set if language detection ran.
  /// The likeliest of all the model's languages, whatever the options. Empty if not reported.
  std::string likeliest_language = {};
  double likeliest_probability = 1;
  /// Nothing was decoded: the language is uncertain, and the previous window should decide it.
  bool is_deferred = false;
  /// Work that needs no device, such as timing the words. It may refer to the window.
  std::function<void(WindowResult&)> remaining_work = {};

  /// Must come before any use of the segments. Any thread may call it.
  void complete() {
    if (remaining_work) std::exchange(remaining_work, {})(*this);
  }
};

}  // namespace pinna::search
