#include "cli/batch.hpp"

#include <algorithm>
#include <csignal>
#include <iomanip>
#include <sstream>

#include "cli/interrupt.hpp"
#include "cli/job_loop.hpp"
#include "cli/row_subtitles.hpp"
#include "cli/run_progress.hpp"
#include "cli/speakers.hpp"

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

auto progress_display(Console& console, bool quiet) {
  constexpr double kFirstLine = 10;
  constexpr double kLineEvery = 60;
  return [&console, quiet, next_line = kFirstLine](const pinna::BatchProgress& now) mutable {
    if (console.draws()) {
      const auto rows = static_cast<double>(now.total.value_or(0));
      const double earlier = rows > 0 ? static_cast<double>(now.earlier) / rows : 0;
      const double share =
          now.seconds_left ? now.elapsed_seconds / (now.elapsed_seconds + *now.seconds_left) : 0;
      console.draw_bar(earlier + ((1 - earlier) * share), describe(now));
    } else if (!quiet && now.elapsed_seconds > next_line) {
      console.say(describe(now));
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

void take_rank(Arguments& arguments, Console& console) {
  const auto [shard, local] = pinna::rank_from_environment();
  pinna::BatchOptions& options = arguments.batch;
  options.shard = shard;
  if (shard.count > 1) options.output = pinna::shard_output(options.output, shard);
  if (local) pick_device(arguments.model, *local);
  if (!arguments.quiet) {
    console.say("shard " + std::to_string(shard.index) + '/' + std::to_string(shard.count) +
                " goes to " + options.output.string());
  }
}

}  // namespace

Status batch(Arguments arguments, Console& console) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
  if (arguments.finds_shard) take_rank(arguments, console);
  arguments.batch.on_progress = progress_display(console, arguments.quiet);
  if (!arguments.output_dir.empty()) write_row_subtitles(arguments);
  pinna::BatchJob job(arguments.batch);
  pinna::Transcriber transcriber(arguments.model);
  const pinna::TranscribeOptions options = with_known_speakers(arguments, transcriber);
  const StopOnSignal signals(job);
  pinna::BatchProgress end;
  try {
    end = job.run(transcriber, options);
  } catch (const pinna::Error& error) {
    // After a signal the process ends with this scope, before the error could reach main.
    if (signals.has_come()) console.say(std::string("error: ") + error.what());
    throw;
  }
  if (arguments.timings) console.say(describe_timings(transcriber.statistics()));
  if (!arguments.quiet) {
    const std::string earlier =
        end.earlier > 0 ? "; " + std::to_string(end.earlier) + " rows are from earlier runs" : "";
    console.say((end.finished ? "finished in " : "stopped after ") +
                clock_time(end.elapsed_seconds) + ": " + describe(end) + earlier);
  }
  if (!end.finished) {
    console.say("the same command goes on from here");
  } else if (status_of(end) != Status::complete) {
    console.say(std::to_string(end.failed) + " rows have failed and " +
                std::to_string(end.incomplete) +
                " are incomplete; --retry-failed tries them again");
  }
  return status_of(end);
}

Status merge(const Arguments& arguments, Console& console) {
  const auto merged =
      pinna::merge_shards(arguments.batch.manifest, arguments.results, arguments.batch.output);
  if (!arguments.quiet || status_of(merged) != Status::complete) {
    console.say(
        "every row is there once: " + std::to_string(merged.done) + " done, " +
        (merged.incomplete > 0 ? std::to_string(merged.incomplete) + " of them incomplete, " : "") +
        std::to_string(merged.failed) + " failed");
  }
  return status_of(merged);
}

}  // namespace cli
