#pragma once

#include <memory>

#include "base/json_file.hpp"
#include "runner/aligner.hpp"
#include "runner/family.hpp"
#include "runner/language_model.hpp"
#include "runner/speaker_models.hpp"

namespace pinna::loader {

/// Whether `ModelOptions::lm` names an n-gram model's file, rather than a neural model.
bool is_ngram_file(const std::string& lm);

/// config.json, or FunASR's config.yaml.
JsonFile read_config(const hub::ModelFolder& folder);

/// Like `pull`, for a speech model. With `only_decodes`, the weights are not downloaded if the
/// model can decode without them.
hub::ModelFolder pull_speech_model(const std::string& name, const DownloadCallback& on_download,
                                   bool only_decodes);

/// Reads a model folder, except for the weights.
std::unique_ptr<runner::Family> open_model(const hub::ModelFolder& folder);

/// Opens a neural language model, and downloads it first if necessary.
std::unique_ptr<runner::LanguageModel> open_language_model(const std::string& name,
                                                           const DownloadCallback& on_download);

/// Opens the aligner that `options` name for `family`, or returns null if they name none.
std::unique_ptr<runner::Aligner> open_aligner(const ModelOptions& options,
                                              const runner::Family& family);

/// Both download the model if necessary. With an empty name, the first returns the built-in speaker
/// model, and the second returns nullopt.
runner::SpeakerModel open_speaker_model(const std::string& name,
                                        const DownloadCallback& on_download);
std::optional<runner::SpeakerModel> open_segmentation_model(const std::string& name,
                                                            const DownloadCallback& on_download);

}  // namespace pinna::loader
