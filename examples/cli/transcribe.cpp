#include "transcribe.hpp"

#include "job_loop.hpp"
#include "output.hpp"
#include "speakers.hpp"

namespace cli {

bool transcribe(const Arguments& arguments, Console& console) {
  Output output(arguments, console);
  pinna::Transcriber transcriber(arguments.model);
  const pinna::TranscribeOptions asked = with_known_speakers(arguments, transcriber);
  const auto submit = [&](std::size_t number, JobSteps::OnProgress on_progress) {
    pinna::TranscribeOptions options = asked;
    options.on_progress = std::move(on_progress);
    const Input& input = arguments.inputs[number];
    if (arguments.command == Command::speakers)
      return transcriber.submit_speakers(input.audio(), std::move(options));
    return arguments.command == Command::decode
               ? transcriber.submit_decode(input.encoded, std::move(options))
               : transcriber.submit(input.audio(), std::move(options));
  };
  const auto write = [&](std::size_t number, const auto& outcome) {
    output.write(number, outcome);
  };
  const auto hear = [&](const pinna::Segment& segment) { output.hear(segment); };
  return run_jobs(arguments, console, transcriber, {submit, hear, write, write});
}

}  // namespace cli
