#include "inference/capabilities.hpp"

#include "base/error.hpp"

namespace pinna::inference {

// docs/performance.md says how the language models' weights were chosen.
Capabilities::Capabilities(std::string family, Decoding kind, WindowLimits limits)
    : name(std::move(family)), decoding(kind), windows(limits) {
  if (kind == Decoding::attention) {
    options = {"prompt"};
    widest_beam = 16;
    usual_beam = 5;
    usual_lm_weights = {.weight = 0.1, .word_bonus = 0.5};
  } else if (kind == Decoding::ctc) {
    options = {"beam_threshold", "lexicon"};
    widest_beam = 1000;
    usual_beam = 100;
    usual_lm_weights = {.weight = 0.4, .word_bonus = 2};
  } else {
    options = {"beam_threshold"};
    widest_beam = 64;
    usual_beam = 8;
    usual_lm_weights = {.weight = 0.1, .word_bonus = 0.5};
  }
}

void Capabilities::require(const OptionInfo& option, const OptionValue& value) const {
  if (option.only_for.empty() || options.contains(option.name)) return;
  const std::string choice =
      option.type == OptionType::choice ? " = " + std::get<std::string>(value) : "";
  fail(ErrorCode::invalid_argument, name, " does not take the option ", option.name, choice,
       ", which is for ", option.only_for);
}

}  // namespace pinna::inference
