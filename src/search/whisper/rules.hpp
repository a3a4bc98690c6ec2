#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "search/bias.hpp"
#include "search/query.hpp"
#include "search/tokens.hpp"
#include "text/byte_level.hpp"

namespace pinna::search {

inline constexpr double kSecondsPerTimestamp = 0.02;

/// The layout of a Whisper vocabulary: text, the end token, control tokens, timestamps, and then
/// whatever fine-tuning has added.
struct WhisperRules {
  std::int32_t end = 0;
  std::int32_t start = 0;
  std::vector<std::int32_t> languages = {};  ///< Empty for an English-only model.
  std::int32_t translate = 0;
  std::int32_t transcribe = 0;
  std::int32_t previous = 0;  ///< Opens a prompt.
  std::int32_t no_speech = 0;
  std::int32_t no_timestamps = 0;
  TokenRange timestamps = {};
  std::int32_t latest_first_timestamp = 50;
  std::size_t positions = 448;                           ///< Of the decoder.
  std::vector<std::int32_t> suppressed = {};             ///< Sorted.
  std::vector<std::int32_t> suppressed_at_first = {};    ///< Includes `suppressed`.
  std::vector<std::string> language_codes = {};          ///< One for each of `languages`.
  std::size_t frames = 1500;                             ///< Of the encoder's output.
  std::vector<std::string> tokens = {};                  ///< As the vocabulary writes them.
  std::map<std::int32_t, std::string> added_words = {};  ///< With their spellings.
  /// The checkpoint names the heads that follow the audio, so its alignment can be relied on.
  bool aligns_well = false;
  bool translates = false;  ///< Unasked, since it was tuned to.

  [[nodiscard]] bool is_text(std::int32_t token) const {
    return token < end || added_words.contains(token);
  }

  [[nodiscard]] std::string spelling(std::int32_t token) const {
    const auto added = added_words.find(token);
    return added != added_words.end() ? added->second : text::byte_level_bytes(tokens[token]);
  }

  /// Of the languages that share a token, the first.
  [[nodiscard]] std::string language_code(std::int32_t token) const {
    const std::size_t place = std::ranges::find(languages, token) - languages.begin();
    return place < language_codes.size() ? language_codes[place] : "";
  }

  [[nodiscard]] double seconds(std::int32_t timestamp) const {
    return (timestamp - timestamps.begin) * kSecondsPerTimestamp;
  }
};

/// One window to search. What it points to must outlive the search.
struct WhisperRequest {
  /// The tokens of those that it may be in: with several it is detected, and none allows all.
  std::vector<std::int32_t> languages = {};
  /// The language so far, which is kept unless the window is surely in another.
  std::optional<std::int32_t> expected_language = {};
  /// Where the window may be in another, the search ends at once: see `WindowResult::is_deferred`.
  bool may_defer = false;
  bool translate = false;
  bool timestamps = true;
  /// Its text will be aligned with the audio, and speech that it leaves out transcribed again.
  bool is_aligned = false;
  bool safeguards = true;
  std::size_t beam_size = 1;
  bool hypotheses = false;
  std::span<const std::int32_t> prompt = {};
  const Bias* bias = nullptr;
  double duration = 30;
  std::span<const Speech> speech = {};  ///< Empty where it is not known.
  std::uint64_t seed = 0;

  /// The seconds after `time` that hold speech, or may.
  [[nodiscard]] double speech_after(double time) const {
    if (speech.empty()) return std::max(0.0, duration - time);
    double sum = 0;
    for (const Interval& interval : speech) sum += overlap(interval, {time, interval.end});
    return sum;
  }
};

}  // namespace pinna::search
