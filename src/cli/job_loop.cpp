#include "cli/job_loop.hpp"

#include <iomanip>
#include <iostream>
#include <sstream>

#include "cli/run_progress.hpp"

namespace cli {
namespace {

constexpr std::chrono::milliseconds kRedraw{250};

Status report(Console& console, RunProgress& progress, const std::string& name, std::size_t input,
              const pinna::Job& job, const JobSteps& steps) {
  try {
    while (true) {
      while (!job.wait_for_segment(kRedraw)) progress.draw();
      const auto segment = job.next_segment();
      if (!segment) break;
      steps.show(*segment);
      progress.draw();
    }
    const pinna::Transcript transcript = job.get();
    for (const auto& warning : transcript.warnings) {
      console.warn(name + ": " += warning);
    }
    steps.finish(input, transcript);
    return transcript.complete ? Status::complete : Status::incomplete;
  } catch (const pinna::Error& error) {
    if (!std::cout) throw;  // Nothing more can be delivered.
    const bool names_input =
        error.code() == pinna::ErrorCode::io || error.code() == pinna::ErrorCode::bad_audio;
    console.say("error: " + (names_input ? "" : name + ": ") + error.what());
    steps.fail(input, error);
    return Status::failed;
  }
}

std::optional<double> work_of(const Input& input, const InputRange& range,
                              const pinna::Transcriber& transcriber) {
  if (input.fault) return 0;
  if (!input.encoded.empty()) {
    std::error_code unknown;
    const auto bytes = file_size(input.encoded, unknown);
    return unknown ? 0 : static_cast<double>(bytes);
  }
  const auto whole = pinna::stated_duration(input.name);
  if (!whole) return std::nullopt;
  const double rest = std::max(*whole - range.offset.value_or(0), 0.0);
  return transcriber.expected_work(std::min(rest, range.duration.value_or(rest)));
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

Status run_jobs(const std::vector<Input>& inputs, pinna::Transcriber& transcriber,
                const JobSteps& steps, const JobLoopOptions& options, Console& console) {
  std::vector<std::size_t> wanted;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (!steps.skips(input)) wanted.push_back(input);
  }
  RunProgress progress(console, wanted.size(), [&](std::size_t position) {
    return work_of(inputs[wanted[position]], options.range, transcriber);
  });
  std::size_t count = 0;
  const auto submit_next = [&]() -> std::optional<pinna::Job> {
    if (count == wanted.size()) return std::nullopt;
    const std::size_t position = count++;
    const std::size_t input = wanted[position];
    if (const auto& fault = inputs[input].fault) return pinna::Job(*fault);
    try {
      return steps.submit(input, [&progress, position](const pinna::Progress& now) {
        progress.update(position, now);
      });
    } catch (const pinna::Error& error) {
      if (error.code() == pinna::ErrorCode::invalid_argument) throw;
      return pinna::Job(error);
    }
  };

  pinna::JobSequence jobs = transcriber.transcribe_all(submit_next, {.order = options.order});
  Status status = Status::complete;
  while (true) {
    while (!jobs.wait_for(kRedraw)) progress.draw();
    const auto next = jobs.next();
    if (!next) break;
    const std::size_t input = wanted[next->index];
    status |= report(console, progress, inputs[input].name, input, next->job, steps);
    progress.finish(next->index);
    progress.draw();
  }
  if (options.shows_timings) console.say(describe_timings(transcriber.statistics()));
  return status;
}

}  // namespace cli
