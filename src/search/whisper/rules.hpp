#pragma once

#include <map>

#include "search/autoregressive/rules.hpp"

namespace pinna::search {

/// The layout of a Whisper vocabulary: text, the end token, control tokens, timestamps, and then
/// whatever fine-tuning has added.
struct WhisperRules final : DecoderRules {
  explicit WhisperRules(std::int32_t end_token = 0);

  [[nodiscard]] std::vector<std::int32_t> opening(const WindowRequest& /*request*/) const override {
    return {start};
  }
  [[nodiscard]] std::vector<std::int32_t> prefix(const WindowRequest& request,
                                                 const Ask& ask) const override;
  [[nodiscard]] std::string spelling(std::int32_t token) const override;
  [[nodiscard]] std::unique_ptr<Grammar> grammar(const WindowRequest& request) const override;
  [[nodiscard]] bool is_text(std::int32_t token) const override {
    return text.contains(token) || added_words.contains(token);
  }
  [[nodiscard]] std::int32_t end() const { return controls.begin; }

  std::int32_t start = 0;
  std::int32_t translate = 0;
  std::int32_t transcribe = 0;
  std::int32_t previous = 0;  ///< Opens a prompt.
  std::int32_t no_timestamps = 0;
  std::int32_t latest_first_timestamp = 50;
  std::vector<std::int32_t> suppressed_at_first;    ///< Includes `suppressed`.
  std::vector<std::string> tokens;                  ///< In byte-level BPE notation.
  std::map<std::int32_t, std::string> added_words;  ///< With their spellings.
  bool translates = false;  ///< Fine-tuned to translate, whatever task is requested.
};

}  // namespace pinna::search
