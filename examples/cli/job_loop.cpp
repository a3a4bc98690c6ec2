#include "job_loop.hpp"

#include <deque>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "run_progress.hpp"

namespace cli {
namespace {

constexpr std::chrono::milliseconds kRedraw{250};

struct Pending {
  std::optional<pinna::Job> job = {};
  std::optional<pinna::Error> fault = {};
};

bool report(Console& console, const std::string& name, std::size_t input, const Pending& pending,
            const JobSteps& steps) {
  try {
    if (pending.fault) throw pinna::Error(*pending.fault);
    if (!pending.job) return true;
    const pinna::Transcript transcript = pending.job->get();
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
  return text.str();
}

bool run_jobs(const Arguments& arguments, Console& console, const pinna::Transcriber& transcriber,
              const JobSteps& steps) {
  RunProgress progress(arguments.inputs);
  const auto submit = [&](std::size_t input) -> Pending {
    if (arguments.inputs[input].fault) return {.fault = arguments.inputs[input].fault};
    try {
      return {steps.submit(
          input, [&progress, input](const pinna::Progress& now) { progress.update(input, now); })};
    } catch (const pinna::Error& error) {
      if (error.code() == pinna::ErrorCode::invalid_argument) throw;
      return {.fault = error};
    }
  };

  // Enough to fill the batches, without holding the results of a whole corpus.
  const std::size_t ahead = 64 + (16 * static_cast<std::size_t>(arguments.model.batch_size));
  const std::size_t count = arguments.inputs.size();
  std::deque<Pending> queue;
  bool succeeded = true;
  for (std::size_t input = 0; input < count; ++input, queue.pop_front()) {
    while (queue.size() < std::min(ahead, count - input)) {
      queue.push_back(submit(input + queue.size()));
    }
    const auto& job = queue.front().job;
    while (job && !job->wait_for(kRedraw)) progress.draw(console);
    succeeded &= report(console, arguments.inputs[input].name, input, queue.front(), steps);
    progress.finish(input);
    progress.draw(console);
  }
  if (arguments.timings) console.say(describe_timings(transcriber.statistics()));
  return succeeded;
}

}  // namespace cli
