#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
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
  std::size_t positions = 448;                           ///< The decoder's context length.
  std::vector<std::int32_t> suppressed = {};             ///< Sorted.
  std::vector<std::int32_t> suppressed_at_first = {};    ///< Includes `suppressed`.
  std::vector<std::string> language_codes = {};          ///< One for each of `languages`.
  std::size_t frames = 1500;                             ///< The encoder's output length.
  std::vector<std::string> tokens = {};                  ///< In byte-level BPE notation.
  std::map<std::int32_t, std::string> added_words = {};  ///< With their spellings.
  /// The checkpoint lists its alignment heads, so its alignment is reliable.
  bool aligns_well = false;
  bool translates = false;  ///< Fine-tuned to translate, whatever task is requested.

  [[nodiscard]] bool is_text(std::int32_t token) const {
    return token < end || added_words.contains(token);
  }

  [[nodiscard]] std::string spelling(std::int32_t token) const {
    const auto added = added_words.find(token);
    return added != added_words.end() ? added->second : text::byte_level_bytes(tokens[token]);
  }

  /// The code of a language token. If several languages share the token, returns the first.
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
  /// The candidate language tokens. With several, the language is detected; empty allows all.
  std::vector<std::int32_t> languages = {};
  /// The language so far, which is kept unless another is detected with confidence.
  std::optional<std::int32_t> expected_language = {};
  /// If the language is uncertain, end the search at once: see `WindowResult::is_deferred`.
  bool may_defer = false;
  bool translate = false;
  bool timestamps = true;
  /// The text will be aligned with the audio, and any speech that it omits transcribed again.
  bool is_aligned = false;
  bool safeguards = true;
  std::size_t beam_size = 1;
  bool is_beam_adaptive = false;
  bool hypotheses = false;
  std::span<const std::int32_t> prompt = {};
  const Bias* bias = nullptr;
  double duration = 30;
  std::span<const Speech> speech = {};  ///< The detected speech; empty if unknown.
  /// Called only for sampling, which few windows need.
  std::function<std::uint64_t()> seed = [] { return 0; };

  /// The seconds of speech after `time`, or all remaining seconds if the speech is unknown.
  [[nodiscard]] double speech_after(double time) const {
    if (speech.empty()) return std::max(0.0, duration - time);
    double sum = 0;
    for (const Interval& interval : speech) sum += overlap(interval, {time, interval.end});
    return sum;
  }
};

}  // namespace pinna::search
