#pragma once

#include <CLI/CLI.hpp>
#include <pinna/pinna.hpp>

namespace cli {

/// The options of the model and of the transcription, which come from the library's tables.
struct EngineArguments {
  /// Adds --config, and the options that apply to `use`. The members' present values are the
  /// defaults. With `grid`, the language model's two weights take lists, which go there.
  void add_options(CLI::App& app, pinna::Use use, pinna::SweepGrid* grid = nullptr);

  /// Turns speaker labels on if `needed`, or if a speaker option implies them. Also calls
  /// `preload_speaker_models`.
  void settle_speakers(bool needed = false);
  /// Has the speaker models loaded at the start, if any option is about them.
  void preload_speaker_models();

  /// The transcription options, with the voices of the speaker samples.
  [[nodiscard]] pinna::TranscribeOptions with_known_speakers(pinna::Transcriber& transcriber) const;

  pinna::ModelOptions model;
  std::vector<std::string> model_names;  ///< The server's, which take the place of `model.model`.
  pinna::TranscribeOptions transcription;
  std::vector<std::pair<std::string, std::filesystem::path>> speaker_samples;  ///< By name.
};

}  // namespace cli
