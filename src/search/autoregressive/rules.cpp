#include "search/autoregressive/rules.hpp"

#include "search/bias_account.hpp"

namespace pinna::search {
namespace {

class TextGrammar final : public Grammar {
 public:
  explicit TextGrammar(const DecoderRules& rules) : rules_(rules) {}

  [[nodiscard]] Query query_after(std::span<const Token> /*tokens*/) const override {
    return {.ranges = {rules_.text, rules_.controls}, .banned = rules_.suppressed};
  }
  [[nodiscard]] Continuations continuations(const Query& query,
                                            const Answer& answer) const override {
    const auto& [text, controls] = answer.ranges;
    Continuations both{best_and_watched(query, answer),
                       log_add(text.log_sum_exp, controls.log_sum_exp)};
    both.candidates.insert(both.candidates.end(), controls.best.begin(), controls.best.end());
    return both;
  }
  [[nodiscard]] bool is_end(std::int32_t token) const override { return rules_.is_end(token); }

 private:
  const DecoderRules& rules_;
};

}  // namespace

std::unique_ptr<Grammar> DecoderRules::grammar(const WindowRequest& /*request*/) const {
  return std::make_unique<TextGrammar>(*this);
}

std::string DecoderRules::language_code(std::int32_t token) const {
  const std::size_t place = std::ranges::find(languages, token) - languages.begin();
  return place < language_codes.size() ? language_codes[place] : "";
}

std::int32_t DecoderRules::language_token(std::string_view code) const {
  return languages.at(std::ranges::find(language_codes, code) - language_codes.begin());
}

}  // namespace pinna::search
