#pragma once

#include "runner/speaker_models.hpp"

namespace pinna::speakers {

/// Resemblyzer's voice encoder, whose weights are built in.
runner::SpeakerModel open_resemblyzer();

// The next two take a weights file, and throw `bad_model` if it holds another architecture.

runner::SpeakerModel open_campplus(const std::filesystem::path& file);
/// pyannote's PyanNet, as in segmentation-3.0.
runner::SpeakerModel open_pyannet(const std::filesystem::path& file);

}  // namespace pinna::speakers
