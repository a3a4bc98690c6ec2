#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "cli/align.hpp"
#include "cli/corpus_options.hpp"
#include "cli/detect.hpp"
#include "cli/live.hpp"
#include "cli/models.hpp"
#include "cli/options.hpp"
#include "cli/serve.hpp"
#include "cli/slips.hpp"
#include "cli/speakers.hpp"

namespace cli {
namespace {

constexpr const char* kOpening = R"(Pinna turns speech into text.

Examples:
  pinna talk.mp3
  pinna --model base --format jsonl *.flac > results.jsonl
  pinna talk.mp3 -o talk.srt
  pinna --format srt,vtt --output-dir subtitles lectures/
  pinna --language de --task translate --output-dir texts interview.m4a)";

constexpr const char* kFooter = R"(Other commands:
  pinna batch MANIFEST -o FILE   transcribe a corpus, resumably and in shards
  pinna merge RESULTS... -o FILE join the shards' results
  pinna eval RESULTS             give error rates against a --reference
  pinna speakers INPUT...        find who spoke when, with no speech model
  pinna live [INPUT]             caption a microphone or a pipe while it speaks
  pinna align INPUT --text FILE  put times to a text that you have
  pinna detect INPUT...          give the language, and the spans of speech
  pinna serve                    serve OpenAI's audio API, and a page to try it
  pinna encode INPUT... -o DIR   run only the encoder, and store its output
  pinna decode DIR               transcribe from that, or find a language model's best weights
  pinna pull MODEL               download a model and print its folder
  pinna models [remove NAME]     list the known and cached models, or delete one
  pinna devices [--check]        list the devices and their free memory, or test them

The exit status is 0 when every result is complete, 1 when an input or the run failed, 2 for a
wrong call, and 3 when some audio could not be read.)";

[[noreturn]] void refuse(const std::string& cause) {
  throw pinna::Error(pinna::ErrorCode::invalid_argument, cause);
}

std::optional<pinna::Format> format_of(const std::filesystem::path& file) try {
  return pinna::format_named(CLI::detail::to_lower(file.extension().string()).erase(0, 1));
} catch (const pinna::Error&) {
  return std::nullopt;
}

void settle_output_file(const CLI::App& app, Arguments& arguments) {
  const std::string name = arguments.output_file;
  if (!arguments.output_dir.empty()) refuse("--output-file and --output-dir exclude each other");
  if (arguments.inputs.size() > 1 || arguments.formats.size() > 1) {
    refuse("a file takes one input in one format; several need --output-dir");
  }
  const bool format_given = app.count("--format") > 0;
  if (const auto format = format_of(name)) {
    if (format_given && format != arguments.formats.front()) {
      arguments.warnings.push_back("the extension of " + name +
                                   " decides its format, not --format");
    }
    arguments.formats = {*format};
  } else if (!format_given) {
    refuse("the extension of " + name + " is none of " + kFormatNames + "; give --format");
  }
}

void settle_output(const CLI::App& app, Arguments& arguments) {
  if (const std::filesystem::path& name = arguments.output; !name.empty() && name != "-") {
    if (!arguments.output_dir.empty() || !arguments.output_file.empty()) {
      refuse("-o takes the place of --output-dir and --output-file");
    }
    std::error_code unknown;
    const bool is_file = format_of(name) && !is_directory(name, unknown);
    (is_file ? arguments.output_file : arguments.output_dir) = name;
  }
  if (!arguments.output_file.empty()) settle_output_file(app, arguments);
  if ((arguments.skips_existing || arguments.overwrites) && arguments.output_dir.empty() &&
      arguments.output_file.empty())
    refuse("--overwrite and --skip-existing need -o, --output-dir or --output-file");
  using enum pinna::Format;
  const auto wants = [&](pinna::Format format) {
    return std::ranges::count(arguments.formats, format) > 0;
  };
  if (arguments.output_dir.empty() && arguments.formats.size() > 1) {
    refuse("several formats need --output-dir");
  }
  if (arguments.output_dir.empty() && arguments.inputs.size() > 1 &&
      (wants(srt) || wants(vtt) || wants(tsv))) {
    refuse("a file of this format holds one input, so several need --output-dir");
  }
  if (arguments.command == Command::speakers) {
    if (std::ranges::all_of(arguments.formats, [](auto format) {
          return format == rttm || format == json || format == jsonl;
        }))
      return;
    refuse("pinna speakers writes only rttm, json and jsonl");
  }
  for (const std::string limit : {"--max-line-width", "--max-lines", "--max-cue-seconds"}) {
    if (app.count(limit) > 0 && !wants(srt) && !wants(vtt)) {
      refuse(limit + " is for srt and vtt only");
    }
  }
  if (arguments.transcription.nbest > 0 && !wants(json) && !wants(jsonl)) {
    refuse("--nbest is for json and jsonl only");
  }
  std::ignore = render(srt, "", pinna::Transcript(), arguments.subtitles);  // Checks the limits.
  arguments.transcription.word_timestamps |=
      std::ranges::any_of(arguments.formats, pinna::uses_words);
}

// Only a sweep takes lists.
void settle_weights(const CLI::App& app, Arguments& arguments) {
  if (!arguments.reference.empty()) return;
  const auto single = [&](const std::string& name, const std::vector<double>& values) {
    if (app.count(name) == 0) return std::optional<double>();
    if (values.size() != 1) refuse(name + " takes a list only in pinna decode with --reference");
    return std::optional(values.front());
  };
  arguments.transcription.lm_weight = single("--lm-weight", arguments.grid.lm_weights);
  arguments.transcription.word_bonus = single("--word-bonus", arguments.grid.word_bonuses);
}

void add_common_options(CLI::App& app, Arguments& arguments, std::vector<std::string>& inputs) {
  const bool decodes = arguments.command == Command::decode;
  app.add_option("INPUT", inputs,
                 decodes ? "Folders or files from pinna encode"
                         : "Audio or video files, folders of them, or - for standard input")
      ->required()
      ->configurable(false);
  add_engine_options(app, arguments);
  add_output_options(app, arguments);
  add_reporting_options(app, arguments);
}

void describe_transcribe(CLI::App& app, Arguments& arguments, std::vector<std::string>& inputs) {
  app.description(kOpening);
  app.get_formatter()->enable_description_formatting(false);
  app.usage("pinna [transcribe] [OPTIONS] INPUT...");
  app.footer(kFooter);
  add_common_options(app, arguments, inputs);
  app.option_defaults()->group("Transcription");
  app.add_option("--offset", arguments.offset, "Start so many seconds into each file")
      ->type_name("SECONDS")
      ->default_str("");
  app.add_option("--duration", arguments.duration, "Take only so many seconds")
      ->type_name("SECONDS")
      ->default_str("");
}

void describe_encode(CLI::App& app, Arguments& arguments, std::vector<std::string>& inputs) {
  arguments.command = Command::encode;
  arguments.model.preload = {pinna::Part::encoder};
  app.name("pinna encode")
      ->description("Stores the encoder's output for each input, and skips those that are done.");
  add_common_options(app, arguments, inputs);
  keep_engine_options(app, [](const pinna::OptionInfo& option) {
    const bool is_for_model = find_option(pinna::model_option_table(), option.name) != nullptr;
    return option.affects == pinna::Affects::encoder ||
           (is_for_model && option.affects == pinna::Affects::execution);
  });
  remove_options(
      app, {"--decoder-device", "--lm-device", "--speaker-device", "--segmentation-device",
            "--speaker-sample", "--staged", "--graphs", "--no-graphs", "--format", "--output",
            "--output-dir", "--overwrite", "--output-file", "--skip-existing", "--max-line-width",
            "--max-lines", "--max-cue-seconds"});
  app.add_option("-o,--output-dir", arguments.output_dir, "Write a file for each input here")
      ->required()
      ->type_name("DIR")
      ->default_str("");
}

void describe_speakers(CLI::App& app, Arguments& arguments, std::vector<std::string>& inputs) {
  arguments.command = Command::speakers;
  arguments.model.model = pinna::kNoSpeechModel;
  arguments.formats = {pinna::Format::rttm};
  app.name("pinna speakers")->description("Finds who spoke when, with no speech model.");
  add_common_options(app, arguments, inputs);
  keep_engine_options(app, &pinna::OptionInfo::bears_on_speakers);
  remove_options(app, {"--max-line-width", "--max-lines", "--max-cue-seconds"});
  app.get_option("--format")->description("rttm, json or jsonl")->default_str("rttm");
}

void describe_decode(CLI::App& app, Arguments& arguments, std::vector<std::string>& inputs) {
  arguments.command = Command::decode;
  arguments.model.model.clear();
  arguments.model.preload = {pinna::Part::decoder, pinna::Part::language_model};
  app.name("pinna decode")
      ->description(
          "Transcribes what pinna encode stored. The model is by default the one that did.");
  add_common_options(app, arguments, inputs);
  app.add_option(
         "--reference", arguments.reference,
         "A manifest with text: print the error rate for lists of --lm-weight and --word-bonus")
      ->check(CLI::Validator(CLI::ExistingFile).description(""))
      ->type_name("FILE")
      ->default_str("")
      ->excludes("--format", "--output", "--output-dir", "--output-file", "--nbest", "--timings");
}

// The first word that is neither an option of a transcription nor the value of one.
std::vector<std::string>::iterator first_operand(std::vector<std::string>& words) {
  Arguments unused;
  std::vector<std::string> inputs;
  CLI::App app;
  const auto takes_value = [&](const std::string& name) {
    if (app.get_option_no_throw("INPUT") == nullptr) describe_transcribe(app, unused, inputs);
    const CLI::Option* option = app.get_option_no_throw(name);
    return option != nullptr && option->get_items_expected_max() > 0;
  };
  // In "-qm", the value of the last letter follows. In "-mtiny" it does not.
  const auto awaits_value = [&](const std::string& word) {
    if (word.starts_with("--")) return takes_value(word);
    return std::find_if(word.begin() + 1, word.end(),
                        [&](char letter) { return takes_value({'-', letter}); }) == word.end() - 1;
  };
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (word->size() < 2 || word->front() != '-') return word;
    if (awaits_value(*word) && word + 1 != words.end()) ++word;
  }
  return words.end();
}

void print_for_completion(const CLI::App& app, std::vector<std::string> words) {
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
  }
  std::cout << CLI::detail::join(words, "\n") << '\n';
}

}  // namespace

std::optional<Arguments> parse_arguments(std::vector<std::string> words) {
  Arguments arguments;
  std::vector<std::string> inputs;
  std::vector<std::string> commands;
  const bool lists_options = words.size() > 1 && words.front() == "--list-options";
  if (lists_options) words.erase(words.begin());
  const auto first = first_operand(words);
  const auto take = [&](const char* command) {
    commands.emplace_back(command);
    const bool found = first != words.end() && *first == command;
    if (found) words.erase(first);
    return found;
  };
  CLI::App app("", "pinna");
  app.get_formatter()->enable_footer_formatting(false);
  if (take("pull")) {
    arguments.command = Command::pull;
    app.name("pinna pull")
        ->description("Downloads a model if it is not cached, and prints its folder.");
    app.add_option("MODEL", arguments.model.model,
                   "A Hugging Face name, with any @REVISION, or a short one such as turbo")
        ->required();
  } else if (take("devices")) {
    arguments.command = Command::devices;
    app.name("pinna devices")->description("Lists the devices that --device takes.");
    auto* check = app.add_flag("--check", arguments.checks_devices,
                               "Test each kind of layer on each device against the CPU");
    app.add_option("--device", arguments.model.device, "Test only this one")
        ->type_name("DEVICE")
        ->needs(check);
  } else if (take("batch")) {
    describe_batch(app, arguments);
  } else if (take("merge")) {
    describe_merge(app, arguments);
  } else if (take("eval")) {
    describe_eval(app, arguments);
  } else if (take("serve")) {
    describe_serve(app, arguments);
  } else if (take("encode")) {
    describe_encode(app, arguments, inputs);
  } else if (take("decode")) {
    describe_decode(app, arguments, inputs);
  } else if (take("speakers")) {
    describe_speakers(app, arguments, inputs);
  } else if (take("align")) {
    add_common_options(app, arguments, inputs);
    describe_align(app, arguments);
  } else if (take("detect")) {
    add_common_options(app, arguments, inputs);
    describe_detect(app, arguments);
  } else if (take("models")) {
    describe_models(app, arguments);
  } else if (take("live")) {
    describe_live(app, arguments);
  } else {
    if (!take("transcribe") && first != words.end() && !lists_options)
      check_not_a_command(*first, commands);
    describe_transcribe(app, arguments, inputs);
  }
  if (app.get_option_no_throw("--quiet") == nullptr) add_logging_options(app, arguments);
  if (lists_options) {
    if (arguments.command != Command::transcribe) commands.clear();
    print_for_completion(app, std::move(commands));
    return std::nullopt;
  }

  std::ranges::reverse(words);  // As CLI11 wants them.
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    // CLI11 reports a missing input before an unknown option.
    const auto unknown = app.remaining();
    const std::string cause =
        unknown.empty() ? error.what() : "unknown option or argument " + unknown.front();
    const std::string hint = unknown.empty() ? "" : suggest_option(app, unknown.front());
    refuse(cause +
           (hint.empty() && !cause.ends_with('?') ? "; see " + app.get_name() + " --help" : hint));
  }
  if (std::ranges::count(inputs, "-") > 1) refuse("standard input (-) can be read only once");
  if ((arguments.offset || arguments.duration) && std::ranges::count(inputs, "-") > 0)
    refuse("--offset and --duration take files, not standard input");
  const bool decodes = arguments.command == Command::decode;
  arguments.inputs = decodes ? find_encoded(inputs, arguments.model.model)
                             : find_inputs(inputs, arguments.warnings);
  if (const auto& fault = decodes ? arguments.inputs.front().fault : std::nullopt;
      fault && arguments.model.model.empty()) {
    throw pinna::Error(*fault);
  }
  if (decodes || arguments.command == Command::transcribe || arguments.command == Command::align) {
    settle_weights(app, arguments);
    settle_output(app, arguments);
  }
  if (arguments.command == Command::batch || arguments.command == Command::serve ||
      arguments.command == Command::live) {
    settle_weights(app, arguments);
  }
  if (arguments.command == Command::speakers) settle_output(app, arguments);
  settle_speakers(arguments);
  return arguments;
}

}  // namespace cli
