#pragma once

#include "base/json_file.hpp"
#include "models/whisper/config.hpp"
#include "text/vocabulary.hpp"

namespace pinna::whisper {

/// Reads what fine-tuning may have changed: the languages, the one to use, the task and added
/// words. `generation` is config.json too where there is no file of its own.
void read_tuning(const JsonFile& file, const JsonFile& generation,
                 const text::Vocabulary& vocabulary, Config& config);

}  // namespace pinna::whisper
