#include "cli/transcribe.hpp"

#include <algorithm>

#include "cli/job_loop.hpp"
#include "cli/output.hpp"
#include "cli/speakers.hpp"

namespace cli {

Status transcribe(const Arguments& arguments, Console& console) {
  Output output(arguments, console);
  std::vector<bool> is_done(arguments.inputs.size());
  for (std::size_t number = 0; number < is_done.size(); ++number) {
    is_done[number] = output.is_done(number);
  }
  const auto done = std::ranges::count(is_done, true);
  if (done > 0 && !arguments.quiet)
    console.say("skipping " + std::to_string(done) + " of the inputs, whose outputs exist");
  Status status = output.report_edited_parts();
  if (done == std::ssize(is_done)) return status;

  pinna::Transcriber transcriber(arguments.model);
  const pinna::TranscribeOptions asked = with_known_speakers(arguments, transcriber);
  const auto submit = [&](std::size_t number, JobSteps::OnProgress on_progress) {
    pinna::TranscribeOptions options = asked;
    options.on_progress = std::move(on_progress);
    const Input& input = arguments.inputs[number];
    if (arguments.command == Command::speakers)
      return transcriber.submit_speakers(input.audio(), std::move(options));
    if (arguments.offset || arguments.duration)
      return transcriber.submit_part(input.name, arguments.offset.value_or(0), arguments.duration,
                                     std::move(options));
    return arguments.command == Command::decode
               ? transcriber.submit_decode(input.encoded, std::move(options))
               : transcriber.submit(input.audio(), std::move(options));
  };
  const auto finish = [&](std::size_t number, const pinna::Transcript& transcript) {
    output.write(number, transcript);
  };
  const auto fail = [&](std::size_t number, const pinna::Error& error) {
    output.write(number, error);
  };
  const auto hear = [&](const pinna::Segment& segment) { output.hear(segment); };
  const auto skips = [&](std::size_t number) -> bool { return is_done[number]; };
  return status |= run_jobs(arguments, console, transcriber, {submit, hear, finish, fail, skips});
}

}  // namespace cli
