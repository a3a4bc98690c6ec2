#include "job_loop.hpp"

#include <iomanip>
#include <iostream>
#include <sstream>

#include "run_progress.hpp"

namespace cli {
namespace {

constexpr std::chrono::milliseconds kRedraw{250};

bool report(Console& console, RunProgress& progress, const std::string& name,
            const pinna::NumberedJob& next, const JobSteps& steps) {
  const auto& [input, job] = next;
  try {
    while (true) {
      while (!job.wait_for_segment(kRedraw)) progress.draw(console);
      const auto segment = job.next_segment();
      if (!segment) break;
      steps.hear(*segment);
      progress.draw(console);
    }
    const pinna::Transcript transcript = job.get();
    for (const auto& warning : transcript.warnings) {
      console.say("warning: " + name + ": " += warning);
    }
    steps.finish(input, transcript);
    return true;
  } catch (const pinna::Error& error) {
    if (!std::cout) throw;  // Nothing more can be delivered.
    const bool names_input =
        error.code() == pinna::ErrorCode::io || error.code() == pinna::ErrorCode::bad_audio;
    console.say("error: " + (names_input ? "" : name + ": ") + error.what());
    steps.fail(input, error);
    return false;
  }
}

}  // namespace

std::string describe_timings(const pinna::Statistics& statistics) {
  std::size_t windows = 0;
  std::size_t steps = 0;
  for (const auto& replica : statistics.replicas) {
    windows += replica.windows;
    for (const auto& [size, count] : replica.batch_sizes) steps += count;
  }
  const auto& [loading, reading, detecting, encoding, decoding] = statistics.seconds;
  std::ostringstream text;
  text << std::fixed << std::setprecision(2) << "loading " << loading << " s, encoding " << encoding
       << " s (" << windows << " windows), decoding " << decoding << " s (" << steps
       << " steps); beside them, reading " << reading << " s, detecting speech " << detecting
       << " s";
  if (statistics.speaker_seconds > 0) text << "; speakers " << statistics.speaker_seconds << " s";
  return text.str();
}

bool run_jobs(const Arguments& arguments, Console& console, pinna::Transcriber& transcriber,
              const JobSteps& steps) {
  RunProgress progress(arguments.inputs);
  std::size_t count = 0;
  const auto submit_next = [&]() -> std::optional<pinna::Job> {
    if (count == arguments.inputs.size()) return std::nullopt;
    const std::size_t input = count++;
    if (const auto& fault = arguments.inputs[input].fault) return pinna::Job(*fault);
    try {
      return steps.submit(
          input, [&progress, input](const pinna::Progress& now) { progress.update(input, now); });
    } catch (const pinna::Error& error) {
      if (error.code() == pinna::ErrorCode::invalid_argument) throw;
      return pinna::Job(error);
    }
  };

  using enum pinna::JobOrder;
  pinna::JobSequence jobs = transcriber.transcribe_all(
      submit_next, {.order = arguments.output_dir.empty() ? submitted : ended});
  bool succeeded = true;
  while (true) {
    while (!jobs.wait_for(kRedraw)) progress.draw(console);
    const auto next = jobs.next();
    if (!next) break;
    succeeded &= report(console, progress, arguments.inputs[next->index].name, *next, steps);
    progress.finish(next->index);
    progress.draw(console);
  }
  if (arguments.timings) console.say(describe_timings(transcriber.statistics()));
  return succeeded;
}

}  // namespace cli
