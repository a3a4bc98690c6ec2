#pragma once

#include "audio/source.hpp"
#include "base/json_file.hpp"
#include "hub/model_folder.hpp"

namespace pinna::runner {

/// The feature extractor's settings in a Hugging Face folder, or empty if there are none.
/// transformers 5 nests them in the processor's config. They must be for the class `extractor`.
inline JsonFile feature_settings(const hub::ModelFolder& model, const char* extractor) {
  const auto nearest = [&] {
    for (const std::filesystem::path& folder : model.processor_folders()) {
      const auto processor = JsonFile::optional(folder / "processor_config.json");
      for (const char* key : {"feature_extractor", "audio_processor"}) {
        if (processor.has(key)) return processor.section(key);
      }
      const std::filesystem::path own = folder / "preprocessor_config.json";
      if (exists(own)) return JsonFile(own);
    }
    return JsonFile::optional(model.path() / "preprocessor_config.json");
  };
  JsonFile file = nearest();
  file.require("feature_extractor_type", extractor);
  file.require("sampling_rate", audio::kSampleRate);
  return file;
}

}  // namespace pinna::runner
