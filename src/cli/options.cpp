#include "cli/options.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cli/config_file.hpp"

namespace cli {
namespace {

// CLI11's own sizes take no fractions, and its other units keep only six digits.
std::size_t parse_size(const std::string& option, const std::string& size) {
  static const std::map<std::string, double> units{
      {"", 1},        {"k", 0x1p10},   {"kb", 0x1p10}, {"kib", 0x1p10}, {"m", 0x1p20},
      {"mb", 0x1p20}, {"mib", 0x1p20}, {"g", 0x1p30},  {"gb", 0x1p30},  {"gib", 0x1p30}};
  char* rest = nullptr;
  const double number = std::strtod(size.c_str(), &rest);
  const auto unit = units.find(CLI::detail::to_lower(CLI::detail::trim_copy(rest)));
  const double bytes = unit == units.end() ? 0 : number * unit->second;
  if (std::isnan(bytes) || bytes < 1 || bytes > 0x1p60) {
    throw CLI::ValidationError(option, size + " is not a size such as 2G or 600M");
  }
  return static_cast<std::size_t>(bytes);
}

std::vector<pinna::Format> parse_formats(const std::string& list) try {
  using enum pinna::Format;
  if (list == "all") return {txt, json, srt, vtt, tsv};  // As in Whisper's own command.
  std::vector<pinna::Format> formats;
  for (const std::string& name : CLI::detail::split(list, ',')) {
    const auto format = pinna::format_named(CLI::detail::trim_copy(name));
    if (std::ranges::count(formats, format) == 0) formats.push_back(format);
  }
  return formats;
} catch (const pinna::Error& error) {
  throw CLI::ValidationError("--format", error.what());
}

template <class Value>
std::string shown(const pinna::OptionValue& value) {
  const Value* held = std::get_if<Value>(&value);
  return held != nullptr ? CLI::detail::to_string(*held) : "";
}

using Setter = std::function<void(pinna::OptionValue)>;

// `usual` is the option's default.
CLI::Option* add_typed(CLI::App& app, const pinna::OptionInfo& option,
                       const pinna::OptionValue& usual, const Setter& set) {
  using enum pinna::OptionType;
  const std::string names =
      (option.letter != 0 ? std::string{'-', option.letter, ','} : "") + flag_of(option, usual);
  std::string help(option.help);
  if (usual == pinna::OptionValue(true)) {
    help.front() = static_cast<char>(std::tolower(help.front()));
    help.insert(0, "Without ");
  }
  if (option.type == list) help += ", one a line";
  if (!option.only_for.empty()) help += " (for " + std::string(option.only_for) + ')';
  switch (option.type) {
    case flag:
      return app.add_flag_function(
          names, [=](std::int64_t count) { set((count > 0) != std::get<bool>(usual)); }, help);
    case integer:
      return app.add_option_function<std::int64_t>(names, set, help)
          ->default_str(shown<std::int64_t>(usual));
    case number:
      return app.add_option_function<double>(names, set, help)->default_str(shown<double>(usual));
    case bytes:
      return app
          .add_option_function<std::string>(
              names,
              [=](const std::string& size) {
                set(static_cast<std::int64_t>(parse_size(names, size)));
              },
              help)
          ->type_name("SIZE");
    case list:
      return app
          .add_option_function<std::string>(
              names, [set, read = option.read_list](const std::string& file) { set(read(file)); },
              help)
          ->check(CLI::Validator(CLI::ExistingFile).description(""))
          ->type_name("FILE");
    case choice:
    case text:
      break;
  }
  return app.add_option_function<std::string>(names, set, help)
      ->default_str(shown<std::string>(usual))
      ->type_name(option.type == choice ? CLI::detail::join(option.choices, "|") : "TEXT");
}

template <class Options>
void add_table(CLI::App& app, const char* group, std::span<const pinna::Option<Options>> table,
               Options& options) {
  app.option_defaults()->group(group);
  for (const pinna::Option<Options>& option : table) {
    const pinna::OptionValue usual = option.get(options);
    add_typed(app, option, usual,
              [&option, &options, flag = flag_of(option, usual)](pinna::OptionValue value) {
                try {
                  option.set(options, std::move(value));
                  option.check(options);
                } catch (const pinna::Error& error) {
                  throw CLI::ValidationError(flag, error.what());
                }
              });
  }
}

// For a sweep, these take lists.
void widen_to_list(CLI::App& app, const char* name, std::vector<double>& values) {
  CLI::Option* single = app.get_option(name);
  const std::string description = single->get_description();
  app.remove_option(single);
  app.add_option(name, values, description)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("FLOAT")
      ->default_str("");
}

void add_speaker_samples(CLI::App& app, Arguments& arguments) {
  const auto take = [&arguments](const std::vector<std::string>& samples) {
    for (const std::string& sample : samples) {
      const std::size_t sign = sample.find('=');
      const std::string fault = sign == 0 || sign == std::string::npos
                                    ? sample + " is not NAME=FILE"
                                    : CLI::ExistingPath(sample.substr(sign + 1));
      if (!fault.empty()) throw CLI::ValidationError("--speaker-sample", fault);
      arguments.speaker_samples.emplace_back(sample.substr(0, sign), sample.substr(sign + 1));
    }
  };
  app.add_option_function<std::vector<std::string>>(
         "--speaker-sample", take, "Call this voice by its name; once for each speaker")
      ->allow_extra_args(false)
      ->type_name("NAME=FILE");
}

}  // namespace

std::string flag_of(const pinna::OptionInfo& option, const pinna::OptionValue& usual) {
  std::string flag =
      (usual == pinna::OptionValue(true) ? "--no-" : "--") + std::string(option.name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

CLI::Option* add_size(CLI::App& app, const std::string& name, std::size_t& target,
                      const std::string& description) {
  const auto read = [name, &target](const std::string& size) { target = parse_size(name, size); };
  return app.add_option_function<std::string>(name, read, description)->type_name("SIZE");
}

void add_engine_options(CLI::App& app, Arguments& arguments) {
  app.set_version_flag("--version", "pinna " + std::string(pinna::version()));
  app.set_config("--config", "", "A JSON object of these options; the command line wins")
      ->type_name("FILE");
  app.config_formatter(make_json_config(app));
  app.option_defaults()->always_capture_default();
  add_table(app, "Model", pinna::model_option_table(), arguments.model);
  add_table(app, "Transcription", pinna::transcribe_option_table(), arguments.transcription);
  widen_to_list(app, "--lm-weight", arguments.grid.lm_weights);
  widen_to_list(app, "--word-bonus", arguments.grid.word_bonuses);
  add_speaker_samples(app, arguments);
}

void remove_options(CLI::App& app, std::initializer_list<const char*> names) {
  for (const char* name : names) app.remove_option(app.get_option(name));
}

void keep_engine_options(CLI::App& app,
                         const std::function<bool(const pinna::OptionInfo&)>& keeps) {
  const auto sift = [&](const auto table) {
    for (const auto& option : table) {
      if (!keeps(option)) app.remove_option(app.get_option(flag_of(option, option.get({}))));
    }
  };
  sift(pinna::model_option_table());
  sift(pinna::transcribe_option_table());
}

void add_output_options(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Output");
  app.add_option_function<std::string>(
         "-f,--format",
         [&arguments](const std::string& list) { arguments.formats = parse_formats(list); },
         std::string(kFormatNames) + ", a list such as srt,vtt, or all")
      ->type_name("FORMAT")
      ->default_str("txt");
  app.add_option("-o,--output", arguments.output,
                 "A file if it has a format's extension, and otherwise a folder")
      ->type_name("NAME")
      ->default_str("");
  app.add_option("--output-dir", arguments.output_dir,
                 "Write a file for each input and format here")
      ->type_name("DIR")
      ->default_str("");
  app.add_option("--output-file", arguments.output_file,
                 "Write one input's result here, in the format of its extension")
      ->type_name("FILE")
      ->default_str("");
  auto* overwrite =
      app.add_flag("--overwrite", arguments.overwrites, "Replace output files that exist");
  app.add_flag("--skip-existing", arguments.skips_existing,
               "Keep those files, and skip an input that has them all")
      ->excludes(overwrite);
  app.add_option("--max-line-width", arguments.subtitles.max_line_width,
                 "Of a subtitle, in characters");
  app.add_option("--max-lines", arguments.subtitles.max_lines, "In a subtitle");
  app.add_option("--max-cue-seconds", arguments.subtitles.max_cue_seconds,
                 "The longest that a subtitle is shown");
}

void add_reporting_options(CLI::App& app, Arguments& arguments) {
  app.add_flag("--timings", arguments.timings, "Print the time of each stage to standard error");
  add_logging_options(app, arguments);
}

void add_logging_options(CLI::App& app, Arguments& arguments) {
  auto* quiet = app.add_flag("-q,--quiet", arguments.quiet,
                             "Print only errors and warnings to standard error");
  app.add_flag("-v,--verbose", arguments.verbose, "Print details to standard error")
      ->excludes(quiet);
}

}  // namespace cli
