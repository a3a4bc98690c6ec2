#pragma once

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"

namespace cli {

/// Each adds a group of options that write into `arguments`. The first has the model's, the
/// transcription's and --config.
void add_engine_options(CLI::App& app, Arguments& arguments);
void add_output_options(CLI::App& app, Arguments& arguments);
void add_reporting_options(CLI::App& app, Arguments& arguments);
/// Those among the last that every command takes.
void add_logging_options(CLI::App& app, Arguments& arguments);

/// For a command that takes only some of those.
void remove_options(CLI::App& app, std::initializer_list<const char*> names);
void keep_engine_options(CLI::App& app, const std::function<bool(const pinna::OptionInfo&)>& keeps);

inline constexpr const char* kFormatNames = "txt, json, jsonl, srt, vtt, tsv, ctm, rttm";

/// "--beam-size" for beam_size, and "--no-vad" for a switch that is usually on.
std::string flag_of(const pinna::OptionInfo& option, const pinna::OptionValue& usual);

CLI::Option* add_size(CLI::App& app, const std::string& name, std::size_t& target,
                      const std::string& description);

template <class Enum>
void add_choice(CLI::App& app, const std::string& name, Enum& target,
                const std::vector<Enum>& values, const std::string& description) {
  std::vector<std::string> names(values.size());
  std::ranges::transform(values, names.begin(), [](Enum value) { return to_string(value); });
  const auto choose = [&target, values, names](const std::string& chosen) {
    target = values.at(std::ranges::find(names, chosen) - names.begin());
  };
  app.add_option_function<std::string>(name, choose, description)
      ->check(CLI::IsMember(names).description(""))
      ->type_name(CLI::detail::join(names, "|"))
      ->default_str(std::string(to_string(target)));
}

}  // namespace cli
