#pragma once

#include "base/json_file.hpp"
#include "models/whisper/config.hpp"
#include "text/vocabulary.hpp"

namespace pinna::whisper {

/// Reads what fine-tuning may have changed: the language list, default language, task and added
/// tokens. `file` is config.json, as is `generation` if there is no generation_config.json.
void read_tuning(const JsonFile& file, const JsonFile& generation,
                 const text::Vocabulary& vocabulary, Config& config);

}  // namespace pinna::whisper
