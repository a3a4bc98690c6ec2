#include "hub/names.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "base/json_file.hpp"
#include "hub/checkpoint.hpp"
#include "hub/funasr_files.hpp"
#include "pinna/hub.hpp"
#include "pinna/messages.hpp"

namespace pinna {
namespace hub {
namespace {

namespace fs = std::filesystem;

// Longer names come before their substrings, because a substring search takes the first match.
constexpr auto kShortNames = std::to_array<ShortName>({
    {"canary", "nvidia/canary-1b-v2"},
    {"qwen3-asr-0.6b", "Qwen/Qwen3-ASR-0.6B-hf"},
    {"qwen3-asr", "Qwen/Qwen3-ASR-1.7B-hf"},
    {"parakeet-ctc", "nvidia/parakeet-ctc-0.6b"},
    {"parakeet", "nvidia/parakeet-tdt-0.6b-v3"},
    {"distil-large-v3", "distil-whisper/distil-large-v3"},
    {"large-v3-turbo", "openai/whisper-large-v3-turbo"},
    {"turbo", "openai/whisper-large-v3-turbo"},
    {"large-v1", "openai/whisper-large"},
    {"large-v2", "openai/whisper-large-v2"},
    {"large-v3", "openai/whisper-large-v3"},
    {"large", "openai/whisper-large-v3"},
    {"medium.en", "openai/whisper-medium.en"},
    {"medium", "openai/whisper-medium"},
    {"small.en", "openai/whisper-small.en"},
    {"small", "openai/whisper-small"},
    {"base.en", "openai/whisper-base.en"},
    {"base", "openai/whisper-base"},
    {"tiny.en", "openai/whisper-tiny.en"},
    {"tiny", "openai/whisper-tiny"},
});

bool is_name_part(std::string_view part) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  return !part.empty() && part.size() <= 96 && std::ranges::all_of(part, allowed) &&
         part.front() != '.' && part.find("--") == std::string_view::npos;
}

// Whether `name` is at most `most` valid parts between slashes. They become cache folder names.
bool is_name(std::string_view name, int most) {
  const auto slash = name.find('/');
  return most > 0 && is_name_part(name.substr(0, slash)) &&
         (slash == std::string_view::npos || is_name(name.substr(slash + 1), most - 1));
}

std::string foreign_file_format(const fs::path& file) {
  std::string magic(4, '\0');
  std::ifstream(file, std::ios::binary).read(magic.data(), std::ssize(magic));
  if (magic == "lmgg" || magic == "GGUF") return "GGML";
  if (file.extension() == ".nemo") return "NeMo";
  if (file.extension() == ".onnx") return "ONNX";
  return {};
}

std::string foreign_format(const fs::path& path) {
  if (!is_directory(path)) {
    if (!is_regular_file(path)) return {};
    if (path.filename() == "model.bin") return foreign_format(absolute(path).parent_path());
    return path.extension() == ".pt" && path.stem() != "model" ? "OpenAI's own"
                                                               : foreign_file_format(path);
  }
  if (exists(path / "config.json")) {
    const JsonFile config(path / "config.json");
    const bool is_converted =
        config.has("lang_ids") || config.has("suppress_ids") || exists(path / "model.bin");
    return is_converted && !config.has("model_type") ? "CTranslate2" : "";
  }
  if (is_funasr(path) || is_adapter(path)) return {};
  for (const auto& entry : fs::directory_iterator(path)) {
    if (!entry.is_regular_file()) continue;
    if (std::string format = foreign_file_format(entry); !format.empty()) return format;
  }
  return {};
}

}  // namespace

bool is_repo_ref(const std::string& given) {
  const auto at = given.find('@');
  return is_name(given.substr(0, at), 2) &&
         (at == std::string::npos || is_name(given.substr(at + 1), 4));
}

bool means_folder(const std::string& given) {
  const fs::path folder = given;
  if (!is_directory(folder)) return false;
  if (!is_repo_ref(given) || has_tokenizer(folder)) return true;
  const auto is_of_a_model = [](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    return name == "config.json" || name == kFunasrConfig || name == kAdapterConfig ||
           name.starts_with("checkpoint-") || std::ranges::count(kWeightSources, name) > 0;
  };
  return std::ranges::any_of(fs::directory_iterator(folder), is_of_a_model);
}

RepoRef::RepoRef(const std::string& given) : model(given.substr(0, given.find('@'))) {
  if (model.size() < given.size()) revision = given.substr(model.size() + 1);
  if (!is_repo_ref(given)) {
    fail(ErrorCode::bad_model, '"', given,
         "\" is neither a folder nor a Hugging Face name such as openai/whisper-small");
  }
  const auto* known = std::ranges::find_if(kShortNames, [&](const ShortName& each) {
    return model == each.name || model == each.model.substr(each.model.find('/') + 1);
  });
  if (known != kShortNames.end()) model = known->model;
}

std::string suggest_model(const std::string& given, const fs::path& cache) {
  std::vector<std::string> known;
  for (const auto& [name, model] : kShortNames) {
    known.emplace_back(name);
    known.emplace_back(model);
    known.emplace_back(model.substr(model.find('/') + 1));
  }
  if (std::ranges::count(known, given) > 0) return {};
  std::ranges::move(cached_models(cache), std::back_inserter(known));
  return did_you_mean(given, known);
}

std::span<const ShortName> short_names() {
  return kShortNames;
}

std::vector<std::string> cached_models(const fs::path& cache) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(cache, absent)) {
    std::string name = entry.path().filename();
    if (!name.starts_with("models--") || !exists(entry.path() / "refs", absent)) continue;
    name.erase(0, std::string_view("models--").size());
    if (const auto gap = name.find("--"); gap != std::string::npos) name.replace(gap, 2, "/");
    names.push_back(std::move(name));
  }
  return names;
}

void refuse_foreign(const std::string& name, std::string_view format) {
  const std::string own = (fs::path(name) / "").parent_path().filename();
  const auto* original = std::ranges::find_if(
      kShortNames, [&](const ShortName& each) { return own.find(each.name) != std::string::npos; });
  const std::string_view usual = format == "NeMo" ? "parakeet" : "small";
  if (original == kShortNames.end())
    original = std::ranges::find(kShortNames, usual, &ShortName::name);
  fail(ErrorCode::bad_model, name, " is in ", format, " format, but Pinna loads checkpoints as ",
       "transformers saves them; use one such as ", original->model);
}

void check_not_foreign(const fs::path& path, const std::string& name) {
  if (const std::string format = foreign_format(path); !format.empty())
    refuse_foreign(name, format);
}

}  // namespace hub

std::string full_model_name(const std::string& model) {
  const hub::RepoRef address(model);
  return address.revision == "main" ? address.model : concat(address.model, '@', address.revision);
}

}  // namespace pinna
