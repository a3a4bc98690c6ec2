#include "cli/engine_arguments.hpp"

#include <sstream>

#include "cli/config_file.hpp"
#include "cli/options.hpp"

namespace cli {
namespace {

// "--beam-size" for beam_size, and "--no-vad" for a switch that is on by default.
std::string flag_of(const pinna::OptionInfo& option, const pinna::OptionValue& default_value) {
  std::string flag =
      (default_value == pinna::OptionValue(true) ? "--no-" : "--") + std::string(option.name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

template <class Value>
std::string shown(const pinna::OptionValue& value) {
  std::ostringstream text;
  if (const Value* held = std::get_if<Value>(&value)) text << *held;
  return text.str();
}

using Setter = std::function<void(pinna::OptionValue)>;

CLI::Option* add_typed(CLI::App& app, const pinna::OptionInfo& option,
                       const pinna::OptionValue& default_value, const Setter& set) {
  using enum pinna::OptionType;
  const std::string names = (option.letter != 0 ? std::string{'-', option.letter, ','} : "") +
                            flag_of(option, default_value);
  std::string help(option.help);
  if (default_value == pinna::OptionValue(true)) {
    help.front() = static_cast<char>(std::tolower(help.front()));
    help.insert(0, "Without ");
  }
  if (option.type == list) help += ", one a line";
  if (!option.only_for.empty()) help += " (for " + std::string(option.only_for) + ')';
  switch (option.type) {
    case flag:
      return app.add_flag_function(
          names, [=](std::int64_t count) { set((count > 0) != std::get<bool>(default_value)); },
          help);
    case integer:
      return app.add_option_function<std::int64_t>(names, set, help)
          ->default_str(shown<std::int64_t>(default_value));
    case number:
      return app.add_option_function<double>(names, set, help)
          ->default_str(shown<double>(default_value));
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
          ->check(existing_file())
          ->type_name("FILE");
    case choice:
    case text:
      break;
  }
  return app.add_option_function<std::string>(names, set, help)
      ->default_str(shown<std::string>(default_value))
      ->type_name(option.type == choice ? join(option.choices, "|") : "TEXT");
}

template <class Options>
void add_row(CLI::App& app, const pinna::Option<Options>& option, Options& options) {
  const pinna::OptionValue default_value = option.get(options);
  add_typed(app, option, default_value,
            [&option, &options, flag = flag_of(option, default_value)](pinna::OptionValue value) {
              try {
                option.set(options, std::move(value));
                option.check(options);
              } catch (const pinna::Error& error) {
                throw CLI::ValidationError(flag, error.what());
              }
            });
}

void add_list_of_weights(CLI::App& app, const pinna::OptionInfo& option,
                         std::vector<double>& values) {
  app.add_option(flag_of(option, {}), values, std::string(option.help))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("FLOAT")
      ->default_str("");
}

void add_model_names(CLI::App& app, const pinna::OptionInfo& option, EngineArguments& arguments) {
  app.add_option("-m,--model", arguments.model_names,
                 std::string(option.help) + "; once for each model, the default first")
      ->allow_extra_args(false)
      ->default_str(arguments.model.model);
}

void add_speaker_samples(CLI::App& app, EngineArguments& arguments) {
  const auto take = [&arguments](const std::vector<std::string>& samples) {
    for (const std::string& sample : samples) {
      const std::size_t sign = sample.find('=');
      const std::string fault = sign == 0 || sign == std::string::npos || sign + 1 == sample.size()
                                    ? sample + " is not NAME=FILE"
                                    : CLI::ExistingPath(sample.substr(sign + 1));
      if (!fault.empty()) throw CLI::ValidationError("--speaker-sample", fault);
      arguments.speaker_samples.emplace_back(sample.substr(0, sign), sample.substr(sign + 1));
    }
  };
  app.add_option_function<std::vector<std::string>>(
         "--speaker-sample", take,
         "Call this voice by its name; once for each speaker; implies --speakers auto")
      ->allow_extra_args(false)
      ->type_name("NAME=FILE");
}

bool names_speaker_models(const pinna::ModelOptions& model) {
  return !model.speaker_model.empty() || !model.segmentation_model.empty() ||
         !model.speaker_device.empty();
}

}  // namespace

void EngineArguments::add_options(CLI::App& app, pinna::Use use, pinna::SweepGrid* grid) {
  app.set_version_flag("--version", "pinna " + std::string(pinna::version()));
  app.set_config("--config", "", "A JSON object of these options; the command line wins")
      ->type_name("FILE");
  app.config_formatter(make_json_config(app));
  app.option_defaults()->always_capture_default()->group("Model");
  for (const auto& option : pinna::model_option_table()) {
    if (use == pinna::Use::serve && option.name == "model") {
      add_model_names(app, option, *this);
    } else if (option.applies_to(use)) {
      add_row(app, option, model);
    }
  }
  app.option_defaults()->group("Transcription");
  for (const auto& option : pinna::transcribe_option_table()) {
    if (grid != nullptr && (option.name == "lm_weight" || option.name == "word_bonus")) {
      add_list_of_weights(app, option,
                          option.name == "lm_weight" ? grid->lm_weights : grid->word_bonuses);
    } else if (option.applies_to(use)) {
      add_row(app, option, transcription);
    }
  }
  // The library takes an empty value for no speakers, but here it is a slip, such as an unset
  // variable.
  if (CLI::Option* count = app.get_option_no_throw("--speakers")) {
    count->check([](const std::string& value) {
      return value.empty() ? "it must be auto, a number, or a range such as 2-5" : "";
    });
  }
  using enum pinna::Use;
  if (use == transcribe || use == live || use == speakers) add_speaker_samples(app, *this);
}

void EngineArguments::settle_speakers(bool needed) {
  if (transcription.speakers.empty() &&
      (needed || !speaker_samples.empty() || names_speaker_models(model)))
    transcription.speakers = "auto";
  preload_speaker_models();
}

void EngineArguments::preload_speaker_models() {
  if (transcription.speakers.empty() && !names_speaker_models(model)) return;
  model.preload.insert(model.preload.end(),
                       {pinna::Part::speaker_model, pinna::Part::segmentation_model});
}

pinna::TranscribeOptions EngineArguments::with_known_speakers(
    pinna::Transcriber& transcriber) const {
  pinna::TranscribeOptions options = transcription;
  for (const auto& [name, file] : speaker_samples) {
    options.known_speakers.push_back(transcriber.learn_speaker(name, file));
  }
  return options;
}

}  // namespace cli
