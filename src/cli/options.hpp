// Small helpers for defining options.

#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <pinna/error.hpp>

namespace cli {

/// Ends a wrong call, with exit status 2.
[[noreturn]] inline void refuse(const std::string& cause) {
  throw pinna::Error(pinna::ErrorCode::invalid_argument, cause);
}

template <class Texts>
std::string join(const Texts& texts, std::string_view separator) {
  std::string joined;
  for (const auto& text : texts) (joined += &text == &*texts.begin() ? "" : separator) += text;
  return joined;
}

/// Drops the spaces around each field.
std::vector<std::string> split(const std::string& text, char separator);
std::string lower_case(std::string text);

/// Parses a size such as 2G or 600M. `option` is for the message.
std::size_t parse_size(const std::string& option, const std::string& size);

/// An option that names a file or a folder, and shows no default.
CLI::Option* add_path(CLI::App& app, const std::string& names, std::filesystem::path& target,
                      const std::string& type, const std::string& description);
CLI::Validator existing_file();
void add_timings(CLI::App& app, bool& target);

template <class Enum>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Enum& target,
                        const std::vector<Enum>& values, const std::string& description) {
  std::vector<std::string> names(values.size());
  std::ranges::transform(values, names.begin(), [](Enum value) { return to_string(value); });
  const auto choose = [&target, values, names](const std::string& chosen) {
    target = values.at(std::ranges::find(names, chosen) - names.begin());
  };
  return app.add_option_function<std::string>(name, choose, description)
      ->check(CLI::IsMember(names).description(""))
      ->type_name(join(names, "|"))
      ->default_str(std::string(to_string(target)));
}

}  // namespace cli
