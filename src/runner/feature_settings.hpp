#pragma once

#include <filesystem>

#include "audio/source.hpp"
#include "base/json_file.hpp"

namespace pinna::runner {

/// Those of a Hugging Face folder, which transformers 5 nests in the processor's. Empty if absent.
inline JsonFile feature_settings(const std::filesystem::path& folder) {
  auto file =
      exists(folder / "preprocessor_config.json")
          ? JsonFile(folder / "preprocessor_config.json")
          : JsonFile::optional(folder / "processor_config.json").section("feature_extractor");
  file.require("sampling_rate", audio::kSampleRate);
  return file;
}

}  // namespace pinna::runner
