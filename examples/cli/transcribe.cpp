#include "transcribe.hpp"

#include "job_loop.hpp"
#include "output.hpp"
#include "speakers.hpp"

namespace cli {
namespace {

// Subtitles of a part must fit the whole file.
pinna::Transcript later_by(double offset, pinna::Transcript transcript) {
  const auto shift = [offset](auto& all) {
    for (auto& each : all) {
      each.start += offset;
      each.end += offset;
    }
  };
  transcript.duration += offset;
  shift(transcript.segments);
  shift(transcript.nbest);
  if (transcript.turns) shift(*transcript.turns);
  for (pinna::Segment& segment : transcript.segments) shift(segment.words);
  return transcript;
}

}  // namespace

bool transcribe(const Arguments& arguments, Console& console) {
  Output output(arguments, console);
  // The outputs' names depend on all the inputs, so those that are skipped keep their numbers
  // there.
  Arguments left = arguments;
  left.inputs.clear();
  std::vector<std::size_t> numbers;
  for (std::size_t number = 0; number < arguments.inputs.size(); ++number) {
    if (output.is_done(number)) continue;
    numbers.push_back(number);
    left.inputs.push_back(arguments.inputs[number]);
  }
  if (const std::size_t done = arguments.inputs.size() - numbers.size();
      done > 0 && !arguments.quiet)
    console.say("skipping " + std::to_string(done) + " of the inputs, whose outputs exist");
  if (numbers.empty()) return true;

  pinna::Transcriber transcriber(arguments.model);
  const pinna::TranscribeOptions asked = with_known_speakers(arguments, transcriber);
  const auto submit = [&](std::size_t number, JobSteps::OnProgress on_progress) {
    pinna::TranscribeOptions options = asked;
    options.on_progress = std::move(on_progress);
    const Input& input = left.inputs[number];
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
    output.write(numbers[number], later_by(arguments.offset.value_or(0), transcript));
  };
  const auto fail = [&](std::size_t number, const pinna::Error& error) {
    output.write(numbers[number], error);
  };
  const auto hear = [&](const pinna::Segment& segment) { output.hear(segment); };
  return run_jobs(left, console, transcriber, {submit, hear, finish, fail});
}

}  // namespace cli
