#include "loader/families.hpp"

#include <array>

#include "base/yaml.hpp"
#include "hub/funasr_files.hpp"
#include "hub/resolve.hpp"
#include "models/gpt2/gpt2.hpp"
#include "models/parakeet/parakeet.hpp"
#include "models/sensevoice/sensevoice.hpp"
#include "models/speakers/speaker_models.hpp"
#include "models/wav2vec2/wav2vec2.hpp"
#include "models/whisper/whisper.hpp"

namespace pinna {
namespace {

namespace fs = std::filesystem;

template <class Model>
struct Entry {
  std::string_view type;
  std::unique_ptr<Model> (*open)(const fs::path&);
};

constexpr std::array<Entry<runner::Family>, 5> kFamilies{{
    {"whisper", whisper::open},
    {"wav2vec2", wav2vec2::open},
    {"parakeet_ctc", parakeet::open_ctc},
    {"parakeet_tdt", parakeet::open_tdt},
    {"SenseVoiceSmall", sensevoice::open},
}};

constexpr std::array<Entry<runner::LanguageModel>, 1> kLanguageModels{{{"gpt2", gpt2::open}}};

const char* type_key(const fs::path& folder) {
  return hub::is_funasr(folder) ? "model" : "model_type";
}

std::string type_of(const fs::path& folder) {
  return loader::read_config(folder).get<std::string>(type_key(folder), "");
}

template <class Table>
const auto& find_in(const Table& table, const fs::path& folder) {
  const std::string type = type_of(folder);
  std::vector<std::string_view> known;
  for (const auto& entry : table) {
    if (entry.type == type) return entry;
    known.push_back(entry.type);
  }
  loader::read_config(folder).reject(
      type_key(folder), concat("is \"", type, "\"; the known architectures are: ", join(known)));
}

fs::path resolve(const std::string& name, const hub::Observer& observer) {
  return with_errors(
      [&] { return hub::resolve(name, hub::Settings::from_environment(), observer); });
}

fs::path campplus_file(const std::string& name, const DownloadCallback& on_download) {
  return hub::resolve_file(
      name, {"campplus_cn_en_common.pt", "campplus_cn_common.bin", "campplus_voxceleb.bin"},
      hub::Settings::from_environment(), on_download);
}

fs::path pyannet_file(const std::string& name, const DownloadCallback& on_download) {
  return hub::resolve_file(name, {"pytorch_model.bin"}, hub::Settings::from_environment(),
                           on_download);
}

}  // namespace

bool loader::is_ngram_file(const std::string& lm) {
  std::error_code unknown;
  if (fs::exists(lm, unknown)) return !fs::is_directory(lm, unknown);
  return lm.ends_with(".arpa") || lm.ends_with(".gz") || lm.ends_with(".lm") ||
         lm.ends_with(".bin");
}

JsonFile loader::read_config(const fs::path& folder) {
  return hub::is_funasr(folder) ? read_yaml(folder / hub::kFunasrConfig)
                                : JsonFile(folder / "config.json");
}

fs::path loader::pull_speech_model(const std::string& name, const DownloadCallback& on_download,
                                   bool only_decodes) {
  return resolve(name, {.on_download = on_download,
                        .check_config = [](const fs::path& folder) { find_in(kFamilies, folder); },
                        .wants_weights =
                            [&](const fs::path& folder) {
                              return !only_decodes ||
                                     !open_model(folder)->capabilities().gives_emissions();
                            },
                        .check_description = open_model});
}

std::unique_ptr<runner::Family> loader::open_model(const fs::path& folder) {
  return find_in(kFamilies, folder).open(folder);
}

std::unique_ptr<runner::LanguageModel> loader::open_language_model(
    const std::string& name, const DownloadCallback& on_download) {
  const fs::path found = resolve(
      name, {on_download, [](const fs::path& folder) { find_in(kLanguageModels, folder); }});
  return find_in(kLanguageModels, found).open(found);
}

runner::SpeakerModel loader::open_speaker_model(const std::string& name,
                                                const DownloadCallback& on_download) {
  return name.empty() ? speakers::open_resemblyzer()
                      : speakers::open_campplus(campplus_file(name, on_download));
}

std::optional<runner::SpeakerModel> loader::open_segmentation_model(
    const std::string& name, const DownloadCallback& on_download) {
  if (name.empty()) return std::nullopt;
  return speakers::open_pyannet(pyannet_file(name, on_download));
}

fs::path pull(const std::string& model, const DownloadCallback& on_download) {
  // The speaker models have no config that tells of them.
  for (const auto& [sign, file] :
       {std::pair("campplus", &campplus_file), std::pair("/segmentation", &pyannet_file)}) {
    if (model.find(sign) == std::string::npos || fs::exists(model)) continue;
    return with_errors([&] { return file(model, on_download).parent_path(); });
  }
  const auto is_speech_model = [](const fs::path& folder) {
    return std::ranges::count(kLanguageModels, type_of(folder),
                              &Entry<runner::LanguageModel>::type) == 0;
  };
  return resolve(model, {.on_download = on_download,
                         .check_config =
                             [&](const fs::path& folder) {
                               if (is_speech_model(folder)) find_in(kFamilies, folder);
                             },
                         .check_description =
                             [&](const fs::path& folder) {
                               if (is_speech_model(folder)) loader::open_model(folder);
                             }});
}

}  // namespace pinna
