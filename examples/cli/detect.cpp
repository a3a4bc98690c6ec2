#include "detect.hpp"

#include <iomanip>
#include <set>

#include "options.hpp"
#include "server/openai_json.hpp"

namespace cli {
namespace {

double rounded(double value) {
  return std::round(value * 1000) / 1000;
}

std::string as_json(const std::string& name, const pinna::Detection& found) {
  using server::Json;
  Json json{{"file", name},
            {"duration", rounded(found.duration)},
            {"language", found.language.empty() ? Json() : Json(found.language)}};
  if (found.language_probability)
    json["language_probability"] = rounded(*found.language_probability);
  json["speech"] = Json::array();
  for (const auto& [start, end] : found.speech)
    json["speech"].push_back({{"start", rounded(start)}, {"end", rounded(end)}});
  return server::dump(json) + '\n';
}

std::string as_text(const std::string& name, const pinna::Detection& found) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(2) << pinna::printable(name) << ": ";
  text << (found.speech.empty() ? "no speech" : "language ");
  if (!found.speech.empty()) text << (found.language.empty() ? "unknown" : found.language);
  if (found.language_probability) text << ", with probability " << *found.language_probability;
  for (const auto& [start, end] : found.speech) text << "\n  " << start << " - " << end;
  return text.str() + '\n';
}

}  // namespace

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
  remove_options(
      app, {"--speaker-sample", "--format", "--output-dir", "--output-file", "--skip-existing",
            "--max-line-width", "--max-lines", "--max-cue-seconds", "--timings"});
  add_choice(app, "-f,--format", arguments.formats.front(), {txt, jsonl}, "Of the report");
}

bool detect(const Arguments& arguments, Console& console) {
  pinna::Transcriber transcriber(arguments.model);
  transcriber.check(arguments.transcription);
  const bool is_json = arguments.formats.front() == pinna::Format::jsonl;
  bool succeeded = true;
  for (const Input& input : arguments.inputs) {
    std::string report;
    try {
      if (input.fault) throw pinna::Error(*input.fault);
      report = (is_json ? as_json : as_text)(
          input.name, transcriber.detect(input.audio(), arguments.transcription));
    } catch (const pinna::Error& error) {
      console.say(std::string("error: ") + error.what());
      if (is_json) report = render(pinna::Format::jsonl, input.name, error);
      succeeded = false;
    }
    console.print(report);
  }
  return succeeded;
}

}  // namespace cli
