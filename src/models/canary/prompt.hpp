#pragma once

#include "search/alphabet.hpp"
#include "search/autoregressive/rules.hpp"
#include "text/vocabulary.hpp"

namespace pinna::canary {

/// Canary's tokens. Its prompt has a slot for each setting, and the model can fill in the spoken
/// language's slot itself.
class Prompt final : public search::DecoderRules {
 public:
  static constexpr std::int64_t kLength = 9;

  explicit Prompt(const text::Vocabulary& vocabulary);

  [[nodiscard]] std::vector<std::int32_t> opening(
      const search::WindowRequest& /*request*/) const override {
    return opening_;
  }
  [[nodiscard]] std::vector<std::int32_t> prefix(const search::WindowRequest& request,
                                                 const search::Ask& ask) const override;
  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return std::string(alphabet.spelling(token));
  }
  [[nodiscard]] bool is_text(std::int32_t token) const override {
    return token >= text.begin || token == alphabet.unknown;
  }
  void restore_letters(std::span<search::Token> tokens, std::string_view language) const override;

  search::Alphabet alphabet;

 private:
  std::vector<std::int32_t> opening_;
  std::vector<std::int32_t> settings_;
};

}  // namespace pinna::canary
