#include "transcribe.hpp"

#include <unistd.h>

#include <deque>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "output.hpp"
#include "run_progress.hpp"

namespace cli {
namespace {

constexpr std::chrono::milliseconds kRedraw{250};

std::string describe(const pinna::Statistics& statistics) {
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

class Run {
 public:
  Run(const Arguments& arguments, Console& console)
      : arguments_(arguments),
        console_(console),
        output_(arguments, console),
        transcriber_(arguments.model),
        progress_(arguments.inputs) {}

  bool all() {
    // Enough to fill the batches, without holding the results of a whole corpus.
    const std::size_t ahead = 64 + (16 * static_cast<std::size_t>(arguments_.model.batch_size));
    const std::size_t count = arguments_.inputs.size();
    std::deque<std::optional<pinna::Job>> jobs;
    bool succeeded = true;
    for (std::size_t input = 0; input < count; ++input) {
      while (jobs.size() < std::min(ahead, count - input)) {
        jobs.push_back(submit(input + jobs.size()));
      }
      const auto& job = jobs.front();
      while (job && !job->wait_for(kRedraw)) progress_.draw(console_);
      succeeded &= report(input, job);
      progress_.finish(input);
      progress_.draw(console_);
      jobs.pop_front();
    }
    if (arguments_.timings) console_.say(describe(transcriber_.statistics()));
    return succeeded;
  }

 private:
  std::optional<pinna::Job> submit(std::size_t input) {
    if (arguments_.inputs[input].fault) return std::nullopt;
    pinna::TranscribeOptions options = arguments_.transcription;
    options.on_segment = [this, input](const pinna::Segment& segment) {
      output_.hear(input, segment);
    };
    options.on_progress = [this, input](const pinna::Progress& progress) {
      progress_.update(input, progress);
    };
    const std::string& name = arguments_.inputs[input].name;
    return transcriber_.submit(
        name == "-" ? pinna::Audio(pinna::FileDescriptor{STDIN_FILENO}) : name, std::move(options));
  }

  bool report(std::size_t input, const std::optional<pinna::Job>& job) {
    const std::string& name = arguments_.inputs[input].name;
    try {
      if (const auto& fault = arguments_.inputs[input].fault) throw pinna::Error(*fault);
      const pinna::Transcript transcript = job ? job->get() : pinna::Transcript();
      for (const auto& warning : transcript.warnings) {
        console_.say("warning: " + name + ": " += warning);
      }
      output_.write(input, transcript);
      return true;
    } catch (const pinna::Error& error) {
      if (!std::cout) throw;  // Nothing more can be delivered.
      const bool names_input =
          error.code() == pinna::ErrorCode::io || error.code() == pinna::ErrorCode::bad_audio;
      console_.say("error: " + (names_input ? "" : name + ": ") + error.what());
      output_.write(input, error);
      return false;
    }
  }

  const Arguments& arguments_;
  Console& console_;
  Output output_;
  pinna::Transcriber transcriber_;
  RunProgress progress_;
};

}  // namespace

bool transcribe(const Arguments& arguments, Console& console) {
  return Run(arguments, console).all();
}

}  // namespace cli
