#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "search/autoregressive/grammar.hpp"
#include "search/bias.hpp"
#include "search/hypotheses.hpp"

namespace pinna::search {

/// One window to search. What it points to must outlive the search.
struct WindowRequest {
  /// The candidate language tokens. With several, the language is detected; empty allows all.
  std::vector<std::int32_t> languages = {};
  /// The language so far, which is kept unless another is detected with confidence.
  std::optional<std::int32_t> expected_language = {};
  /// If the language is uncertain, end the search at once: see `WindowResult::is_deferred`.
  bool may_defer = false;
  std::string_view target = {};  ///< The language to translate into, or empty.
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

/// What one pass over a window asks for.
struct Ask {
  std::optional<std::int32_t> language = {};  ///< One of `DecoderRules::languages`.
  std::span<const std::int32_t> prompt = {};  ///< The user's text.
  bool timestamps = false;
};

/// All that the search knows of an autoregressive model: its tokens, and how it is prompted.
struct DecoderRules {
  virtual ~DecoderRules() = default;

  /// The tokens after which the model names the language.
  [[nodiscard]] virtual std::vector<std::int32_t> opening(const WindowRequest& request) const = 0;
  /// The tokens after which it writes the text.
  [[nodiscard]] virtual std::vector<std::int32_t> prefix(const WindowRequest& request,
                                                         const Ask& ask) const = 0;
  [[nodiscard]] virtual std::string spelling(std::int32_t token) const = 0;

  /// By default, any token of `text` or `controls` may come next. Both arguments must outlive it.
  [[nodiscard]] virtual std::unique_ptr<Grammar> grammar(const WindowRequest& request) const;
  [[nodiscard]] virtual bool is_text(std::int32_t token) const { return text.contains(token); }
  /// Replaces the tokens that stand in for letters which the vocabulary lacks.
  virtual void restore_letters(std::span<Token> /*tokens*/, std::string_view /*language*/) const {}

  [[nodiscard]] bool is_end(std::int32_t token) const {
    return controls.contains(token) && !is_text(token);
  }
  [[nodiscard]] Spelling speller() const { return std::bind_front(&DecoderRules::spelling, this); }
  /// The code of a language token. If several languages share the token, returns the first.
  [[nodiscard]] std::string language_code(std::int32_t token) const;
  /// The token of one of `language_codes`.
  [[nodiscard]] std::int32_t language_token(std::string_view code) const;
  [[nodiscard]] double seconds(std::int32_t timestamp) const {
    return (timestamp - timestamps.begin) * frame_seconds;
  }

  TokenRange text;
  TokenRange controls;    ///< Those that are neither suppressed nor text end the text.
  TokenRange timestamps;  ///< Empty if the model writes none.
  std::vector<std::int32_t> suppressed;     ///< Sorted.
  std::vector<std::int32_t> languages;      ///< Empty for an English-only Whisper.
  std::vector<std::string> language_codes;  ///< One for each of `languages`.
  /// What the model says in place of a language if it hears no speech.
  std::optional<std::int32_t> no_speech;
  std::size_t positions = 0;        ///< The decoder's context length.
  std::size_t reference_limit = 0;  ///< The most tokens that the reference decoder generates.
  std::size_t frames = 0;           ///< The encoder's longest output.
  double frame_seconds = 0;
  bool aligns_well = false;  ///< Its alignment heads are known, so its alignment is reliable.
  /// Whisper errs about silence, and takes a prompt in English for a request to translate.
  bool is_suggestible = false;
};

}  // namespace pinna::search
