#include "hub/cache.hpp"

#include <fstream>

#include "base/file.hpp"
#include "hub/adapter.hpp"
#include "hub/funasr_files.hpp"
#include "hub/model_folder.hpp"
#include "pinna/formats.hpp"

namespace pinna::hub {

namespace fs = std::filesystem;

namespace {

// It has no feature extractor.
bool is_language_model(const JsonFile& config) {
  const auto classes = config.get<std::vector<std::string>>("architectures", {});
  return config.get<std::string>("model_type", "") == "gpt2" ||
         (!classes.empty() && classes.front().ends_with("ForCausalLM"));
}

}  // namespace

bool is_hash(const std::string& text, std::size_t length) {
  return text.size() == length && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

CacheEntry::CacheEntry(const fs::path& cache, const std::string& model) {
  std::string name = "models--" + model;
  if (const auto slash = name.find('/'); slash != std::string::npos) name.replace(slash, 1, "--");
  folder_ = cache / name;
}

fs::path CacheEntry::blob(const std::string& hash) const {
  return folder_ / "blobs" / hash;
}

fs::path CacheEntry::lock(const std::string& hash) const {
  return folder_.parent_path() / ".locks" / folder_.filename() / (hash + ".lock");
}

fs::path CacheEntry::snapshot(const std::string& commit) const {
  return folder_ / "snapshots" / commit;
}

std::optional<fs::path> CacheEntry::snapshot_of(const std::string& revision) const {
  std::string commit = revision;
  if (!is_hash(commit, 40)) std::ifstream(folder_ / "refs" / revision) >> commit;
  return is_hash(commit, 40) ? std::optional(snapshot(commit)) : std::nullopt;
}

// Another client may have fetched only some of the files.
std::optional<fs::path> CacheEntry::snapshot_with_metadata(const std::string& revision) const {
  const auto found = snapshot_of(revision);
  if (!found) return std::nullopt;
  const fs::path& folder = *found;
  const auto has = [&](const std::string& file) { return exists(folder / file); };
  if (is_adapter(folder)) return folder;
  if (is_funasr(folder)) {
    const FunasrFiles files(folder);
    return has(files.tokenizer) && has(files.feature_statistics) ? std::optional(folder)
                                                                 : std::nullopt;
  }
  const bool complete = has("config.json") && has_tokenizer(folder) &&
                        (has("preprocessor_config.json") || has("processor_config.json") ||
                         is_language_model(JsonFile(folder / "config.json")));
  return complete ? std::optional(folder) : std::nullopt;
}

std::vector<std::string> CacheEntry::missing_optional_files(const fs::path& snapshot) const {
  const auto type = JsonFile::optional(snapshot / "config.json").get<std::string>("model_type", "");
  std::vector<std::string> files;
  if (type == "whisper") files = {"generation_config.json"};
  if (type == "wav2vec2" &&
      !JsonFile::optional(snapshot / "tokenizer_config.json").has("pad_token")) {
    files = {"tokenizer_config.json", "special_tokens_map.json"};
  }
  if (is_adapter(snapshot)) files.assign(kOptionalFiles.begin(), kOptionalFiles.end());
  std::erase_if(files, [&](const std::string& file) {
    return exists(snapshot / file) || exists(folder_ / ".no_exist" / snapshot.filename() / file);
  });
  return files;
}

bool CacheEntry::link(const std::string& commit, const std::string& file,
                      const std::string& hash) const {
  const fs::path path = snapshot(commit) / file;
  std::error_code ignored;  // Another process may have made the same link meanwhile.
  create_symlink(fs::path("../../blobs") / hash, path, ignored);
  return exists(path);
}

void CacheEntry::note_absent(const std::string& commit, const std::string& file) const {
  std::error_code ignored;  // On failure, the hub is just asked again next time.
  create_directories(folder_ / ".no_exist" / commit, ignored);
  std::ofstream(folder_ / ".no_exist" / commit / file).flush();
}

void CacheEntry::set_commit(const std::string& revision, const std::string& commit) const {
  if (revision == commit) return;
  create_directories((folder_ / "refs" / revision).parent_path());
  write_atomically(folder_ / "refs" / revision, commit);
}

}  // namespace pinna::hub
