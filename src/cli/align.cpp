#include "cli/align.hpp"

#include <algorithm>

#include "cli/job_loop.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/speakers.hpp"

namespace cli {
namespace {

// Only JSON can mark a segment.
bool shows_marks(const Arguments& arguments) {
  return std::ranges::all_of(arguments.formats, [](pinna::Format format) {
    return format == pinna::Format::json || format == pinna::Format::jsonl;
  });
}

}  // namespace

void describe_align(CLI::App& app, Arguments& arguments) {
  arguments.command = Command::align;
  arguments.transcription.word_timestamps = true;
  app.name("pinna align")->description("Puts times to a text that you already have.");
  app.get_option("INPUT")->expected(1)->allow_extra_args(false)->description(
      "An audio or video file, or -");
  app.add_option("--text", arguments.script, "What is said in it")
      ->required()
      ->check(CLI::Validator(CLI::ExistingFile).description(""))
      ->type_name("FILE");
  remove_speaker_options(app);
  remove_options(app, {"--nbest", "--task", "--word-timestamps", "--skip-existing"});
}

Status align(const Arguments& arguments, Console& console) {
  if (arguments.inputs.size() > 1)
    throw pinna::Error(pinna::ErrorCode::invalid_argument, "pinna align takes one recording");
  const std::string script = pinna::read_text(arguments.script);
  std::ignore = pinna::align({}, script);  // A fault in the text shows before the model loads.
  Output output(arguments, console);
  output.check_keeps(arguments.script);
  pinna::Transcriber transcriber(arguments.model);
  const auto submit = [&](std::size_t number, JobSteps::OnProgress on_progress) {
    pinna::TranscribeOptions options = arguments.transcription;
    options.on_progress = std::move(on_progress);
    return transcriber.submit(arguments.inputs[number].audio(), std::move(options));
  };
  const auto finish = [&](std::size_t number, const pinna::Transcript& heard) {
    pinna::Transcript aligned = pinna::align(heard, script);
    for (const std::string& warning : std::span(aligned.warnings).subspan(heard.warnings.size()))
      console.say("warning: " + warning);
    if (!shows_marks(arguments))
      std::erase_if(aligned.segments, [](const auto& each) { return !each.tags.empty(); });
    for (const pinna::Segment& segment : aligned.segments) output.hear(segment);
    output.write(number, aligned);
  };
  const auto fail = [&](std::size_t number, const pinna::Error& error) {
    output.write(number, error);
  };
  return run_jobs(arguments, console, transcriber,
                  {submit, [](const auto& /*heard*/) {}, finish, fail});
}

}  // namespace cli
