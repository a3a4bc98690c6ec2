// Makes a row of an option table from a member of an options struct.

#pragma once

#include <algorithm>
#include <optional>
#include <type_traits>
#include <utility>

#include "base/error.hpp"
#include "pinna/option_table.hpp"

namespace pinna::options {

/// Throws `invalid_argument` if `measure` is outside the option's range. `unit` is "bytes" or
/// "entries" for the size of a string or list, and empty for a number.
void check_option_range(const OptionInfo& option, double measure, std::string_view unit);

/// Returns the index of `name` among the option's choices. Throws `invalid_argument`.
std::size_t find_choice(const OptionInfo& option, std::string_view name);

template <class Enum>
std::vector<std::string_view> choices_of() {
  const auto last = [] {
    if constexpr (std::is_same_v<Enum, Task>) return Task::translate;
    if constexpr (std::is_same_v<Enum, Precision>) return Precision::int4;
  }();
  std::vector<std::string_view> names;
  for (int i = 0; i <= static_cast<int>(last); ++i)
    names.push_back(to_string(static_cast<Enum>(i)));
  return names;
}

template <class Field>
constexpr OptionType type_of() {
  if (std::is_same_v<Field, bool>) return OptionType::flag;
  if (std::is_same_v<Field, int>) return OptionType::integer;
  if (std::is_same_v<Field, std::size_t>) return OptionType::bytes;
  if (std::is_same_v<Field, std::string>) return OptionType::text;
  if (std::is_same_v<Field, std::vector<std::string>>) return OptionType::list;
  return std::is_enum_v<Field> ? OptionType::choice : OptionType::number;
}

template <class Field>
OptionValue to_value(const Field& field) {
  if constexpr (std::is_enum_v<Field>) {
    return std::string(to_string(field));
  } else if constexpr (std::is_same_v<Field, std::optional<double>>) {
    return field ? OptionValue(*field) : OptionValue();
  } else if constexpr (std::is_integral_v<Field> && !std::is_same_v<Field, bool>) {
    return static_cast<std::int64_t>(field);
  } else {
    return field;
  }
}

template <class Held>
Held take(const OptionInfo& option, OptionValue& value) {
  if (Held* held = std::get_if<Held>(&value)) return std::move(*held);
  fail(ErrorCode::invalid_argument, "the option ", option.name, " takes another type of value");
}

template <class Field>
Field from_value(const OptionInfo& option, OptionValue value) {
  if constexpr (std::is_enum_v<Field>) {
    const auto name = take<std::string>(option, value);
    return static_cast<Field>(find_choice(option, name));
  } else if constexpr (std::is_same_v<Field, std::optional<double>>) {
    return std::holds_alternative<std::monostate>(value) ? Field() : take<double>(option, value);
  } else if constexpr (std::is_integral_v<Field> && !std::is_same_v<Field, bool>) {
    const auto number = take<std::int64_t>(option, value);
    if (std::in_range<Field>(number)) return static_cast<Field>(number);
    fail(ErrorCode::invalid_argument, option.name, " is ", number, ", which is out of range");
  } else {
    return take<Field>(option, value);
  }
}

template <class Field>
void check_field(const OptionInfo& option, const Field& field) {
  if constexpr (std::is_same_v<Field, std::optional<double>>) {
    if (field) check_option_range(option, *field, "");
  } else if constexpr (std::is_arithmetic_v<Field>) {
    check_option_range(option, static_cast<double>(field), "");
  } else if constexpr (!std::is_enum_v<Field>) {
    check_option_range(option, static_cast<double>(field.size()),
                       std::is_same_v<Field, std::string> ? "bytes" : "entries");
  }
}

template <auto Member>
struct MemberOf;

template <class Options, class Field, Field Options::* Member>
struct MemberOf<Member> {
  static Option<Options> row(OptionInfo info) {
    info.type = type_of<Field>();
    if constexpr (std::is_enum_v<Field>) info.choices = choices_of<Field>();
    return {std::move(info),
            {[](const Options& all) { return to_value(all.*Member); },
             [](const OptionInfo& self, Options& all, OptionValue value) {
               all.*Member = from_value<Field>(self, std::move(value));
             },
             [](const Options& all) { return all.*Member == Options().*Member; },
             [](const OptionInfo& self, const Options& all) { check_field(self, all.*Member); }}};
  }
};

template <auto Member>
auto option(OptionInfo info) {
  return MemberOf<Member>::row(std::move(info));
}

}  // namespace pinna::options
