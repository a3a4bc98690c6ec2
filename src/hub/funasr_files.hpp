#pragma once

#include <filesystem>
#include <string>

#include "base/json_file.hpp"

namespace pinna::hub {

/// A FunASR folder has this in place of config.json.
inline constexpr const char* kFunasrConfig = "config.yaml";
inline constexpr const char* kFunasrIndex = "configuration.json";

inline bool is_funasr(const std::filesystem::path& folder) {
  return !exists(folder / "config.json") && exists(folder / kFunasrConfig);
}

/// The names of a FunASR model's tokenizer and CMVN files, from `kFunasrIndex` or by default.
struct FunasrFiles {
  explicit FunasrFiles(const std::filesystem::path& folder) {
    const JsonFile paths = JsonFile::optional(folder / kFunasrIndex).section("file_path_metas");
    paths.require("config", kFunasrConfig);
    paths.require("init_param", "model.pt");
    const auto read = [&](const char* section, const char* key, std::string& name) {
      name = paths.section(section).get(key, name);
      if (name.empty() || name.starts_with('.') || name.find('/') != std::string::npos) {
        paths.reject(key, "must name a file in this folder");
      }
    };
    read("tokenizer_conf", "bpemodel", tokenizer);
    read("frontend_conf", "cmvn_file", feature_statistics);
  }

  std::string tokenizer = "chn_jpn_yue_eng_ko_spectok.bpe.model";
  std::string feature_statistics = "am.mvn";
};

}  // namespace pinna::hub
