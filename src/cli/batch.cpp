#include <algorithm>
#include <csignal>
#include <iomanip>
#include <sstream>

#include "cli/engine_arguments.hpp"
#include "cli/interrupt.hpp"
#include "cli/job_loop.hpp"
#include "cli/manifest_options.hpp"
#include "cli/options.hpp"
#include "cli/output_arguments.hpp"
#include "cli/row_subtitles.hpp"
#include "cli/run_progress.hpp"
#include "cli/subcommand.hpp"

namespace cli {
namespace {

std::string describe(const pinna::BatchProgress& now) {
  std::ostringstream text;
  text << now.done;
  if (now.total) text << " of " << *now.total;
  text << " done, ";
  if (now.incomplete > 0) text << now.incomplete << " of them incomplete, ";
  text << now.failed << " failed, " << std::fixed << std::setprecision(2)
       << now.audio_seconds / 3600 << " h of audio";
  if (now.audio_seconds > 0) {
    text << ", RTF " << std::defaultfloat << now.elapsed_seconds / now.audio_seconds;
  }
  if (now.seconds_left && !now.finished) text << ", " << clock_time(*now.seconds_left) << " left";
  return text.str();
}

Status status_of(const pinna::BatchProgress& end) {
  if (!end.finished || end.failed > 0) return Status::failed;
  return end.incomplete > 0 ? Status::incomplete : Status::complete;
}

auto progress_display(Console& console) {
  constexpr double kFirstLine = 10;
  constexpr double kLineEvery = 60;
  return [&console, next_line = kFirstLine](const pinna::BatchProgress& now) mutable {
    if (console.draws()) {
      const auto rows = static_cast<double>(now.total.value_or(0));
      const double earlier = rows > 0 ? static_cast<double>(now.earlier) / rows : 0;
      const double share =
          now.seconds_left ? now.elapsed_seconds / (now.elapsed_seconds + *now.seconds_left) : 0;
      console.draw_bar(earlier + ((1 - earlier) * share), describe(now));
    } else if (now.elapsed_seconds > next_line) {
      console.note(describe(now));
      next_line = now.elapsed_seconds + kLineEvery;
    }
  };
}

// A scheduler may show each process all GPUs, or only its own.
void pick_device(pinna::ModelOptions& model, int local_rank) {
  if (model.device != "auto" || !model.encoder_device.empty() || !model.decoder_device.empty()) {
    return;
  }
  const auto devices = pinna::list_devices();
  if (devices.size() > 1)
    model.device = devices[1 + (local_rank % (devices.size() - 1))].device.name();
}

void add_results_file(CLI::App& app, std::filesystem::path& file) {
  add_path(app, "-o,--output", file, "FILE", "The results, a line of JSON for each row")
      ->required();
}

class BatchCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    app.add_option(
           "MANIFEST", batch_.manifest,
           "JSON Lines, CSV, TSV, a list of paths, a folder, or Kaldi's wav.scp or data folder")
        ->required()
        ->configurable(false);
    engine_.add_options(app, pinna::Use::transcribe);
    app.option_defaults()->group("Job");
    add_results_file(app, batch_.output);
    app.add_option_function<std::string>(
           "--shard", [this](const std::string& text) { parse_shard(text); },
           "One share of the rows, counted from 0; auto asks Slurm or torchrun, and numbers the "
           "output")
        ->type_name("I/N");
    add_path(app, "--audio-root", batch_.reading.audio_root, "DIR", "Where relative paths start");
    add_start_end(app, batch_.reading);
    auto* folder = add_path(app, "--subtitle-dir", subtitles_.folder, "DIR",
                            "Also write subtitles for each row here");
    add_choice(app, "--subtitle-format", subtitles_.format,
               {pinna::Format::srt, pinna::Format::vtt}, "The format of those subtitles")
        ->needs(folder);
    for (CLI::Option* limit : add_subtitle_limits(app, subtitles_.limits)) limit->needs(folder);
    app.add_flag("--overwrite", subtitles_.overwrites, "Replace other subtitles that are there")
        ->needs(folder);
    app.add_flag("--retry-failed", batch_.retry_failed,
                 "Try the failed and the incomplete rows again");
    add_timings(app, shows_timings_);
  }

  // A signal ends the process once all finished work is saved.
  Status run(const CLI::App& /*app*/, Console& console) override {
    std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
    engine_.settle_speakers();
    if (finds_shard_) take_rank(console);
    batch_.on_progress = progress_display(console);
    if (!subtitles_.folder.empty()) {
      engine_.transcription.word_timestamps = true;
      write_row_subtitles(subtitles_, batch_);
    }
    pinna::BatchJob job(batch_);
    pinna::Transcriber transcriber = load_model(engine_.model, console);
    const pinna::TranscribeOptions options = engine_.with_known_speakers(transcriber);
    const StopOnSignal signals(job);
    pinna::BatchProgress end;
    try {
      end = job.run(transcriber, options);
    } catch (const pinna::Error& error) {
      // After a signal the process ends with this scope, before the error could reach main.
      if (signals.was_signalled()) console.say(std::string("error: ") + error.what());
      throw;
    }
    if (shows_timings_) console.say(describe_timings(transcriber.statistics()));
    const std::string earlier =
        end.earlier > 0 ? "; " + std::to_string(end.earlier) + " rows are from earlier runs" : "";
    console.note((end.finished ? "finished in " : "stopped after ") +
                 clock_time(end.elapsed_seconds) + ": " + describe(end) + earlier);
    if (!end.finished) {
      console.say("the same command goes on from here");
    } else if (status_of(end) != Status::complete) {
      console.say(std::to_string(end.failed) + " rows have failed and " +
                  std::to_string(end.incomplete) +
                  " are incomplete; --retry-failed tries them again");
    }
    return status_of(end);
  }

 private:
  void parse_shard(const std::string& text) {
    finds_shard_ = text == "auto";
    if (finds_shard_) return;
    auto& [index, count] = batch_.shard;
    std::istringstream stream(text);
    char slash = 0;
    if (!(stream >> index >> slash >> count) || slash != '/' || !stream.eof() || index < 0 ||
        index >= count) {
      throw CLI::ValidationError("--shard", text + " is not auto, or I/N with I from 0 to N - 1");
    }
  }

  void take_rank(Console& console) {
    const auto [shard, local] = pinna::rank_from_environment();
    batch_.shard = shard;
    if (shard.count > 1) batch_.output = pinna::shard_output(batch_.output, shard);
    if (local) pick_device(engine_.model, *local);
    console.note("shard " + std::to_string(shard.index) + '/' + std::to_string(shard.count) +
                 " goes to " + batch_.output.string());
  }

  EngineArguments engine_;
  pinna::BatchOptions batch_;
  RowSubtitles subtitles_;
  bool finds_shard_ = false;  // From the environment.
  bool shows_timings_ = false;
};

class MergeCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("RESULTS", shards_, "The outputs of pinna batch --shard")->required();
    add_path(app, "--manifest", manifest_, "FILE", "The manifest that they were made from")
        ->required();
    add_results_file(app, output_);
  }

  Status run(const CLI::App& /*app*/, Console& console) override {
    const auto merged = pinna::merge_shards(manifest_, shards_, output_);
    if (!console.is_quiet() || status_of(merged) != Status::complete) {
      console.say("every row is there once: " + std::to_string(merged.done) + " done, " +
                  (merged.incomplete > 0
                       ? std::to_string(merged.incomplete) + " of them incomplete, "
                       : "") +
                  std::to_string(merged.failed) + " failed");
    }
    return status_of(merged);
  }

 private:
  std::vector<std::filesystem::path> shards_;
  std::filesystem::path manifest_;
  std::filesystem::path output_;
};

}  // namespace

std::unique_ptr<Subcommand> make_batch() {
  return std::make_unique<BatchCommand>();
}

std::unique_ptr<Subcommand> make_merge() {
  return std::make_unique<MergeCommand>();
}

}  // namespace cli
