#include "inference/capabilities.hpp"

#include "base/error.hpp"

namespace pinna::inference {

void Capabilities::require(const OptionInfo& option, const OptionValue& value) const {
  if (option.only_for.empty() || options.contains(option.name)) return;
  const std::string choice =
      option.type == OptionType::choice ? " = " + std::get<std::string>(value) : "";
  fail(ErrorCode::invalid_argument, name, " does not take the option ", option.name, choice,
       ", which is for ", option.only_for);
}

void Capabilities::require_translation(std::string_view spoken, std::string_view target) const {
  if (target.empty() || target == "en" || spoken == "en" || spoken == target) return;
  fail(ErrorCode::invalid_argument, name, " translates from English and into it, but not from ",
       spoken, " into ", target);
}

}  // namespace pinna::inference
