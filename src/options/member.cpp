#include "options/member.hpp"

#include <array>
#include <iomanip>

namespace pinna::options {

std::size_t find_choice(const OptionInfo& option, std::string_view name) {
  using Alias = std::pair<std::string_view, std::string_view>;
  constexpr auto kAliases = std::to_array<Alias>({{"float32", "f32"},
                                                  {"fp32", "f32"},
                                                  {"float16", "f16"},
                                                  {"fp16", "f16"},
                                                  {"bfloat16", "bf16"}});
  const auto* alias = std::ranges::find(kAliases, name, &Alias::first);
  const auto found =
      std::ranges::find(option.choices, alias != kAliases.end() ? alias->second : name);
  if (found != option.choices.end()) return found - option.choices.begin();
  fail(ErrorCode::invalid_argument, option.name, " is \"", name,
       "\", but must be one of: ", join(option.choices));
}

void check_option_range(const OptionInfo& option, double measure, std::string_view unit) {
  const auto& [least, most, excludes_least, excludes_most] = option.range;
  if ((excludes_least ? measure > least : measure >= least) &&
      (excludes_most ? measure < most : measure <= most)) {
    return;
  }
  const auto refuse = [&](const auto&... parts) {
    fail(ErrorCode::invalid_argument, std::setprecision(10), option.name, parts...);
  };
  if (!unit.empty()) refuse(" has ", measure, ' ', unit, "; the limit is ", most);
  if (!excludes_least && !excludes_most) {
    refuse(" is ", measure, ", but must be from ", least, " to ", most);
  }
  refuse(" is ", measure, ", but must be ", excludes_least ? "above " : "at least ", least, " and ",
         excludes_most ? "below " : "at most ", most);
}

}  // namespace pinna::options
