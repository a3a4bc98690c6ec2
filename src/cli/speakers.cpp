#include "cli/speakers.hpp"

#include <algorithm>

#include "cli/options.hpp"

namespace cli {

void remove_speaker_options(CLI::App& app) {
  remove_options(app, {"--speakers", "--speaker-sample", "--speaker-model", "--speaker-device",
                       "--segmentation-model", "--segmentation-device", "--split-channels"});
}

void settle_speakers(Arguments& arguments) {
  std::string& speakers = arguments.transcription.speakers;
  pinna::ModelOptions& model = arguments.model;
  const bool has_models = !model.speaker_model.empty() || !model.segmentation_model.empty() ||
                          !model.speaker_device.empty();
  // A server's requests choose for themselves.
  const bool is_implied = !arguments.speaker_samples.empty() ||
                          (has_models && arguments.command != Command::serve) ||
                          std::ranges::count(arguments.formats, pinna::Format::rttm) > 0 ||
                          arguments.command == Command::speakers;
  if (speakers.empty() && is_implied) speakers = "auto";
  if (speakers.empty() && !has_models) return;
  model.preload.insert(model.preload.end(),
                       {pinna::Part::speaker_model, pinna::Part::segmentation_model});
}

pinna::TranscribeOptions with_known_speakers(const Arguments& arguments,
                                             pinna::Transcriber& transcriber) {
  pinna::TranscribeOptions options = arguments.transcription;
  for (const auto& [name, file] : arguments.speaker_samples) {
    options.known_speakers.push_back(transcriber.learn_speaker(name, file));
  }
  return options;
}

}  // namespace cli
