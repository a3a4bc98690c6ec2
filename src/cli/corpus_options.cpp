#include "cli/corpus_options.hpp"

#include <sstream>

#include "cli/options.hpp"

namespace cli {
namespace {

void read_shard(const std::string& text, Arguments& arguments) {
  arguments.finds_shard = text == "auto";
  if (arguments.finds_shard) return;
  auto& [index, count] = arguments.batch.shard;
  std::istringstream stream(text);
  char slash = 0;
  if (!(stream >> index >> slash >> count) || slash != '/' || !stream.eof() || index < 0 ||
      index >= count) {
    throw CLI::ValidationError("--shard", text + " is not auto, or I/N with I from 0 to N - 1");
  }
}

void add_results_file(CLI::App& app, Arguments& arguments) {
  app.add_option("-o,--output", arguments.batch.output, "The results, a line of JSON for each row")
      ->required()
      ->type_name("FILE")
      ->default_str("");
}

void add_start_end(CLI::App& app, pinna::ManifestOptions& reading) {
  auto* always = app.add_flag_callback(
      "--use-start-end", [&reading] { reading.use_start_end = true; },
      "Take a row's start and end even where its file seems to be cut already");
  app.add_flag_callback(
         "--no-start-end", [&reading] { reading.use_start_end = false; },
         "Only copy a row's start and end, and its times that name a unit")
      ->excludes(always);
}

}  // namespace

void describe_batch(CLI::App& app, Arguments& arguments) {
  arguments.command = Command::batch;
  app.name("pinna batch")
      ->description("Transcribes a corpus. The same command goes on after any interruption.");
  app.add_option(
         "MANIFEST", arguments.batch.manifest,
         "JSON Lines, CSV, TSV, a list of paths, a folder, or Kaldi's wav.scp or data folder")
      ->required()
      ->configurable(false);
  add_engine_options(app, arguments);
  app.option_defaults()->group("Job");
  add_results_file(app, arguments);
  app.add_option_function<std::string>(
         "--shard", [&arguments](const std::string& text) { read_shard(text, arguments); },
         "One share of the rows, counted from 0; auto asks Slurm or torchrun, and numbers the "
         "output")
      ->type_name("I/N");
  app.add_option("--audio-root", arguments.batch.reading.audio_root, "Where relative paths start")
      ->type_name("DIR")
      ->default_str("");
  add_start_end(app, arguments.batch.reading);
  auto* folder = app.add_option("--subtitle-dir", arguments.output_dir,
                                "Also write subtitles for each row here")
                     ->type_name("DIR")
                     ->default_str("");
  arguments.formats = {pinna::Format::srt};
  add_choice(app, "--subtitle-format", arguments.formats.front(),
             {pinna::Format::srt, pinna::Format::vtt}, "Of those");
  app.get_option("--subtitle-format")->needs(folder);
  app.add_flag("--overwrite", arguments.overwrites, "Replace other subtitles that are there")
      ->needs(folder);
  app.add_flag("--retry-failed", arguments.batch.retry_failed,
               "Try the failed and the incomplete rows again");
  add_reporting_options(app, arguments);
}

void describe_merge(CLI::App& app, Arguments& arguments) {
  arguments.command = Command::merge;
  app.name("pinna merge")->description("Joins the results of shards, if every row is there once.");
  app.add_option("RESULTS", arguments.results, "The outputs of pinna batch --shard")->required();
  app.add_option("--manifest", arguments.batch.manifest, "The one that they were made from")
      ->required()
      ->type_name("FILE");
  add_results_file(app, arguments);
}

void describe_eval(CLI::App& app, Arguments& arguments) {
  using enum pinna::Normalizer;
  using enum pinna::Format;
  arguments.command = Command::eval;
  app.name("pinna eval")->description("Gives word and character error rates, and the worst rows.");
  app.add_option("RESULTS", arguments.results, "JSON Lines from pinna batch or --format jsonl")
      ->required()
      ->expected(1)
      ->allow_extra_args(false);
  app.add_option("--reference", arguments.reference, "A manifest with the text of each row")
      ->required()
      ->type_name("FILE");
  add_choice(
      app, "--normalizer", arguments.evaluation.normalizer, {none, basic, english},
      "basic drops case and punctuation; english also unifies numbers, titles and contractions");
  add_start_end(app, arguments.evaluation.reading);
  app.add_flag_callback(
      "--speakers", [&arguments] { arguments.collar = arguments.collar.value_or(kDefaultCollar); },
      "Give the diarization error rate, as also happens where either file is RTTM");
  app.add_option("--collar", arguments.collar,
                 "For that, the seconds left unscored on each side of a true boundary")
      ->type_name("SECONDS")
      ->default_str("0.25");
  app.add_option("--by", arguments.evaluation.by,
                 "Break the figures down by this field, such as language")
      ->type_name("FIELD");
  app.add_option("--worst", arguments.evaluation.worst, "How many rows to show as aligned text")
      ->check(CLI::Range(0, 10000).description(""))
      ->capture_default_str();
  add_choice(app, "-f,--format", arguments.formats.front(), {txt, json, jsonl}, "Of the report");
}

}  // namespace cli
