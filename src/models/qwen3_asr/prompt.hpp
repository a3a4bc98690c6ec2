#pragma once

#include "models/qwen3_asr/config.hpp"
#include "search/autoregressive/rules.hpp"
#include "text/byte_pairs.hpp"
#include "text/vocabulary.hpp"

namespace pinna::qwen3_asr {

/// Qwen3-ASR's chat. The system's turn holds the context, and the user's the audio. The model
/// answers "language English<asr_text>" and the text, or "language None" if nobody speaks.
class Prompt final : public search::DecoderRules {
 public:
  Prompt(const std::filesystem::path& tokenizer, const Config& config);

  [[nodiscard]] std::vector<std::int32_t> opening(
      const search::WindowRequest& request) const override;
  [[nodiscard]] std::vector<std::int32_t> prefix(const search::WindowRequest& request,
                                                 const search::Ask& ask) const override;
  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return spellings_[token];
  }

  [[nodiscard]] std::vector<std::int32_t> encode(std::string_view words) const {
    return encoder_.encode(words);
  }

 private:
  using Tokens = std::vector<std::int32_t>;

  Prompt(const std::filesystem::path& tokenizer, const text::Vocabulary& vocabulary);

  std::vector<std::string> spellings_;
  text::BytePairEncoder encoder_;
  Tokens before_context_;
  Tokens before_audio_;
  Tokens before_language_;
  std::map<std::int32_t, Tokens> answers_;  // Up to the text, by a language's first token.
};

}  // namespace pinna::qwen3_asr
