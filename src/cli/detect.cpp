#include "cli/detect.hpp"

#include <set>

#include "cli/options.hpp"

namespace cli {

void describe_detect(CLI::App& app, Arguments& arguments) {
  using enum pinna::Format;
  arguments.command = Command::detect;
  arguments.model.preload.clear();
  app.name("pinna detect")->description("Gives the language, and the spans of speech.");
  keep_engine_options(app, [](const pinna::OptionInfo& option) {
    static const std::set<std::string_view> kept{"model",   "device",     "precision",
                                                 "threads", "language",   "vad_threshold",
                                                 "channel", "audio_track"};
    return kept.contains(option.name);
  });
  remove_options(app, {"--speaker-sample", "--format", "--output", "--output-dir", "--overwrite",
                       "--output-file", "--skip-existing", "--max-line-width", "--max-lines",
                       "--max-cue-seconds", "--timings"});
  add_choice(app, "-f,--format", arguments.formats.front(), {txt, jsonl}, "Of the report");
}

Status detect(const Arguments& arguments, Console& console) {
  pinna::Transcriber transcriber(arguments.model);
  transcriber.check(arguments.transcription);
  const pinna::Format format = arguments.formats.front();
  Status status = Status::complete;
  for (const Input& input : arguments.inputs) {
    std::string report;
    try {
      if (input.fault) throw pinna::Error(*input.fault);
      const pinna::Detection found = transcriber.detect(input.audio(), arguments.transcription);
      if (!found.complete) status |= Status::incomplete;
      report = render_detection(format, input.name, found);
    } catch (const pinna::Error& error) {
      console.say(std::string("error: ") + error.what());
      if (format == pinna::Format::jsonl) report = render(format, input.name, error);
      status |= Status::failed;
    }
    console.print(report);
  }
  return status;
}

}  // namespace cli
