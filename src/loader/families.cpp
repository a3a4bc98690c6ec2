#include "loader/families.hpp"

#include <array>

#include "base/yaml.hpp"
#include "hub/funasr_files.hpp"
#include "hub/resolve.hpp"
#include "models/canary/canary.hpp"
#include "models/gpt2/gpt2.hpp"
#include "models/llama/llama.hpp"
#include "models/parakeet/parakeet.hpp"
#include "models/qwen3_asr/qwen3_asr.hpp"
#include "models/sensevoice/sensevoice.hpp"
#include "models/speakers/speaker_models.hpp"
#include "models/wav2vec2/wav2vec2.hpp"
#include "models/whisper/whisper.hpp"

namespace pinna {
namespace {

namespace fs = std::filesystem;

template <class Model, class Folder = hub::ModelFolder>
struct Entry {
  std::string_view type;
  std::unique_ptr<Model> (*open)(const Folder&);
};

constexpr std::array<Entry<runner::Family>, 7> kFamilies{{
    {"whisper", whisper::open},
    {"wav2vec2", wav2vec2::open},
    {"parakeet_ctc", parakeet::open_ctc},
    {"parakeet_tdt", parakeet::open_tdt},
    {"SenseVoiceSmall", sensevoice::open},
    {"canary", canary::open},
    {"qwen3_asr", qwen3_asr::open},
}};

constexpr std::array<Entry<runner::LanguageModel, fs::path>, 4> kLanguageModels{
    {{"gpt2", gpt2::open}, {"llama", llama::open}, {"qwen2", llama::open}, {"qwen3", llama::open}}};

// A speaker model is one of these files.
constexpr std::array kCampplusFiles{"campplus_cn_en_common.pt", "campplus_cn_common.bin",
                                    "campplus_voxceleb.bin"};
constexpr std::array kPyannetFiles{"pytorch_model.bin"};

const char* type_key(const hub::ModelFolder& folder) {
  return hub::is_funasr(folder.weights()) ? "model" : "model_type";
}

std::string type_of(const hub::ModelFolder& folder) {
  return loader::read_config(folder).get<std::string>(type_key(folder), "");
}

template <class Table>
const auto& find_in(const Table& table, const hub::ModelFolder& folder) {
  const std::string type = type_of(folder);
  std::vector<std::string_view> known;
  for (const auto& entry : table) {
    if (entry.type == type) return entry;
    known.push_back(entry.type);
  }
  loader::read_config(folder).reject(
      type_key(folder), concat("is \"", type, "\"; the known architectures are: ", join(known)));
}

template <class Table>
bool is_in(const Table& table, const hub::ModelFolder& folder) {
  return std::ranges::count(table, type_of(folder), &Table::value_type::type) > 0;
}

void check_language_model(const hub::ModelFolder& folder) {
  find_in(kLanguageModels, folder);
  if (!folder.has_adapter()) return;
  fail(ErrorCode::bad_model, folder.path().string(), " is an adapter, which a language model ",
       "cannot have; save the model after PEFT's merge_and_unload, and load that");
}

hub::ModelFolder resolve(const std::string& name, const hub::Observer& observer) {
  return with_errors(
      [&] { return hub::resolve(name, hub::Settings::from_environment(), observer); });
}

fs::path first_file(const std::string& name, std::span<const char* const> files,
                    const DownloadCallback& on_download) {
  return hub::resolve_file(name, {files.begin(), files.end()}, hub::Settings::from_environment(),
                           on_download);
}

// No config identifies a speaker model. Its name is only a hint, so its files are checked too.
std::optional<fs::path> pull_speaker_model(const std::string& name,
                                           const DownloadCallback& on_download) {
  std::span<const char* const> weights;
  if (name.find("/segmentation") != std::string::npos) weights = kPyannetFiles;
  if (name.find("campplus") != std::string::npos) weights = kCampplusFiles;
  if (weights.empty() || fs::exists(name)) return std::nullopt;
  std::vector<const char*> files{hub::kAdapterConfig, "config.json", "am.mvn"};
  files.insert(files.end(), weights.begin(), weights.end());
  const fs::path folder = first_file(name, files, on_download).parent_path();
  const bool is_another = hub::is_adapter(folder) || exists(folder / "am.mvn") ||
                          (exists(folder / "config.json") &&
                           (is_in(kFamilies, folder) || is_in(kLanguageModels, folder)));
  if (is_another) return std::nullopt;
  return first_file(name, weights, on_download).parent_path();
}

}  // namespace

bool loader::is_ngram_file(const std::string& lm) {
  std::error_code unknown;
  if (fs::exists(lm, unknown)) return !fs::is_directory(lm, unknown);
  return lm.ends_with(".arpa") || lm.ends_with(".gz") || lm.ends_with(".lm") ||
         lm.ends_with(".bin");
}

JsonFile loader::read_config(const hub::ModelFolder& folder) {
  return hub::is_funasr(folder.weights()) ? read_yaml(folder.weights() / hub::kFunasrConfig)
                                          : JsonFile(folder.file("config.json"));
}

hub::ModelFolder loader::pull_speech_model(const std::string& name,
                                           const DownloadCallback& on_download, bool only_decodes) {
  return resolve(
      name, {.on_download = on_download,
             .check_config = [](const hub::ModelFolder& folder) { find_in(kFamilies, folder); },
             .wants_weights =
                 [&](const hub::ModelFolder& folder) {
                   return !only_decodes || !open_model(folder)->capabilities().gives_emissions;
                 },
             .check_description = open_model});
}

std::unique_ptr<runner::Family> loader::open_model(const hub::ModelFolder& folder) {
  return find_in(kFamilies, folder).open(folder);
}

std::unique_ptr<runner::LanguageModel> loader::open_language_model(
    const std::string& name, const DownloadCallback& on_download) {
  const hub::ModelFolder found = resolve(name, {on_download, check_language_model});
  check_language_model(found);
  return find_in(kLanguageModels, found).open(found.path());
}

std::unique_ptr<runner::Aligner> loader::open_aligner(const ModelOptions& options,
                                                      const runner::Family& family) {
  if (options.aligner.empty()) return nullptr;
  family.capabilities().require(*find_option(model_option_table(), "aligner"));
  const hub::ModelFolder folder =
      resolve(options.aligner,
              {.on_download = options.on_download,
               .check_config = [](const hub::ModelFolder& found) { find_in(kFamilies, found); },
               .check_description =
                   [](const hub::ModelFolder& found) {
                     std::ignore = runner::Aligner(open_model(found));
                   }});
  auto aligner = std::make_unique<runner::Aligner>(open_model(folder));
  std::ignore = aligner->family().checkpoint();
  return aligner;
}

runner::SpeakerModel loader::open_speaker_model(const std::string& name,
                                                const DownloadCallback& on_download) {
  return name.empty() ? speakers::open_resemblyzer()
                      : speakers::open_campplus(first_file(name, kCampplusFiles, on_download));
}

std::optional<runner::SpeakerModel> loader::open_segmentation_model(
    const std::string& name, const DownloadCallback& on_download) {
  if (name.empty()) return std::nullopt;
  return speakers::open_pyannet(first_file(name, kPyannetFiles, on_download));
}

fs::path pull(const std::string& model, const DownloadCallback& on_download) {
  if (auto folder = with_errors([&] { return pull_speaker_model(model, on_download); })) {
    return std::move(*folder);
  }
  const auto check_config = [](const hub::ModelFolder& folder) {
    if (!is_in(kLanguageModels, folder)) find_in(kFamilies, folder);
  };
  const auto check_description = [](const hub::ModelFolder& folder) {
    if (!is_in(kLanguageModels, folder)) loader::open_model(folder);
  };
  return resolve(model, {.on_download = on_download,
                         .check_config = check_config,
                         .check_description = check_description})
      .path();
}

}  // namespace pinna
