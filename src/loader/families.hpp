#pragma once

#include <memory>

#include "base/json_file.hpp"
#include "runner/family.hpp"
#include "runner/language_model.hpp"
#include "runner/speaker_models.hpp"

namespace pinna::loader {

/// Whether `ModelOptions::lm` names an n-gram model's file, rather than a neural model.
bool is_ngram_file(const std::string& lm);

/// config.json, or FunASR's config.yaml.
JsonFile read_config(const hub::ModelFolder& folder);

/// Like `pull`, for a speech model. With `only_decodes`, one that decodes without weights gets
/// none.
hub::ModelFolder pull_speech_model(const std::string& name, const DownloadCallback& on_download,
                                   bool only_decodes);

/// Reads a model folder, all but the weights themselves.
std::unique_ptr<runner::Family> open_model(const hub::ModelFolder& folder);

/// Downloads it if need be.
std::unique_ptr<runner::LanguageModel> open_language_model(const std::string& name,
                                                           const DownloadCallback& on_download);

/// Likewise. With no name, the first is the built-in one, and the second is nothing.
runner::SpeakerModel open_speaker_model(const std::string& name,
                                        const DownloadCallback& on_download);
std::optional<runner::SpeakerModel> open_segmentation_model(const std::string& name,
                                                            const DownloadCallback& on_download);

}  // namespace pinna::loader
