#include "options.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "config_file.hpp"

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

std::vector<pinna::Format> parse_formats(const std::string& list) {
  using enum pinna::Format;
  std::vector<pinna::Format> formats;
  for (const std::string& name : CLI::detail::split(list, ',')) {
    constexpr std::array kAll{txt, json, jsonl, srt, vtt, tsv, ctm};
    const auto* found = std::ranges::find(kAll, CLI::detail::trim_copy(name),
                                          [](auto format) { return to_string(format); });
    if (found == kAll.end()) throw CLI::ValidationError("--format", name + " is no format");
    if (std::ranges::count(formats, *found) == 0) formats.push_back(*found);
  }
  return formats;
}

void add_model_options(CLI::App& app, pinna::ModelOptions& model) {
  using enum pinna::Precision;
  app.option_defaults()->group("Model");
  app.add_option("-m,--model", model.model,
                 "A Hugging Face name or a folder: Whisper, wav2vec2, Parakeet or SenseVoice");
  app.add_option("--device", model.device,
                 "auto, cpu, cuda:1, or a list for a replica on each: cuda:0,cuda:1");
  app.add_option("--encoder-device", model.encoder_device, "One device for the encoder");
  app.add_option("--decoder-device", model.decoder_device, "One device for the decoder");
  add_size(app, "--memory-limit", model.memory_limit,
           "The most memory to use on each device, such as 2G or 600M");
  add_choice(app, "--precision", model.precision, {automatic, f32, f16, bf16, int8},
             "auto is int8 on a CPU and f16 on CUDA");
  app.add_option("--lm", model.lm, "A language model: an ARPA file, or a GPT-2's name or folder");
  app.add_option("--lm-device", model.lm_device, "One device for a GPT-2");
  app.add_flag("--staged", model.staged,
               "Encode, unload and then decode, where the parts do not fit together");
  app.add_flag("--graphs", model.graphs, "Replay Whisper's decoder steps as CUDA graphs");
  app.add_option("--batch-size", model.batch_size, "The most windows of 30 s in a batch")
      ->check(CLI::Range(1, 1024).description(""));
  app.add_option("--threads", model.threads, "Compute threads; 0 uses the cores that are allowed")
      ->check(CLI::Range(0, 1024).description(""));
}

void add_transcription_options(CLI::App& app, pinna::TranscribeOptions& options) {
  using enum pinna::Task;
  app.option_defaults()->group("Transcription");
  app.add_option("-l,--language", options.language,
                 "A code such as de, auto to detect it, or a list to detect it among: de,en");
  app.add_flag("--language-per-window", options.language_per_window,
               "Detect the language anew every 30 s");
  add_choice(app, "--task", options.task, {transcribe, translate}, "translate gives English");
  app.add_flag_callback(
      "--no-timestamps", [&options] { options.timestamps = false; },
      "One segment a window, for models tuned without timestamps");
  app.add_flag("--word-timestamps", options.word_timestamps,
               "Time each word; srt, vtt and ctm always do");
  app.add_option("--beam-size", options.beam_size,
                 "1 is greedy; 0 takes a beam where other options need one");
  app.add_option("--beam-threshold", options.beam_threshold,
                 "For CTC: how far a prefix may fall behind, in nats")
      ->default_str("12");
  app.add_option("--nbest", options.nbest,
                 "List this many readings of each window in json and jsonl");
  app.add_option_function<std::string>(
         "--lexicon",
         [&options](const std::string& file) { options.lexicon = pinna::read_lexicon(file); },
         "For CTC: the only words to write, one a line")
      ->check(CLI::Validator(CLI::ExistingFile).description(""))
      ->type_name("FILE");
  app.add_flag_callback(
      "--no-itn", [&options] { options.itn = false; },
      "For SenseVoice: no punctuation, and numbers spelled out");
  app.add_option("--prompt", options.prompt, "Text that sets the style and spelling");
  app.add_option_function<std::string>(
         "--hotwords",
         [&options](const std::string& file) { options.hotwords = pinna::read_hotwords(file); },
         "Words or phrases to favour, one a line")
      ->check(CLI::Validator(CLI::ExistingFile).description(""))
      ->type_name("FILE");
  app.add_option("--hotword-boost", options.hotword_boost, "How strongly they are favoured");
  app.add_flag_callback(
      "--no-vad", [&options] { options.vad = false; },
      "Give the model all the audio, not only the speech");
  app.add_option("--vad-threshold", options.vad_threshold, "A lower one takes more for speech");
  app.add_flag_callback(
      "--no-safeguards", [&options] { options.safeguards = false; },
      "No checks for invented text, loops or lost speech");
  app.add_option("--channel", options.channel, "The one to hear, from 1; 0 mixes them");
  app.add_flag("--split-channels", options.split_channels, "Hear each channel apart, and label it");
}

void add_weight_options(CLI::App& app, pinna::SweepGrid& grid) {
  app.option_defaults()->group("Transcription");
  const auto add = [&](const char* name, std::vector<double>& values, const char* description) {
    app.add_option(name, values, description)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("FLOAT")
        ->default_str("");
  };
  add("--lm-weight", grid.lm_weights, "What the language model counts for");
  add("--word-bonus", grid.word_bonuses, "Added for each word, with a language model");
}

}  // namespace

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
  add_model_options(app, arguments.model);
  add_transcription_options(app, arguments.transcription);
  add_weight_options(app, arguments.grid);
}

void add_output_options(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Output");
  app.add_option_function<std::string>(
         "-f,--format",
         [&arguments](const std::string& list) { arguments.formats = parse_formats(list); },
         "txt, json, jsonl, srt, vtt, tsv, ctm, or a list: srt,vtt")
      ->type_name("FORMAT")
      ->default_str("txt");
  app.add_option("-o,--output-dir", arguments.output_dir,
                 "Write a file for each input and format here")
      ->type_name("DIR")
      ->default_str("");
  app.add_option("--max-line-width", arguments.subtitles.max_line_width,
                 "Of a subtitle, in characters");
  app.add_option("--max-lines", arguments.subtitles.max_lines, "In a subtitle");
  app.add_option("--max-cue-seconds", arguments.subtitles.max_cue_seconds,
                 "The longest that a subtitle is shown");
}

void add_reporting_options(CLI::App& app, Arguments& arguments) {
  app.add_flag("--timings", arguments.timings, "Print the time of each stage to standard error");
  auto* quiet = app.add_flag("-q,--quiet", arguments.quiet,
                             "Print only errors and warnings to standard error");
  app.add_flag("-v,--verbose", arguments.verbose, "Print details to standard error")
      ->excludes(quiet);
}

}  // namespace cli
