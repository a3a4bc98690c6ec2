#include "hub/cache.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>

#include "base/file.hpp"
#include "hub/funasr_files.hpp"
#include "pinna/formats.hpp"

namespace pinna::hub {
namespace {

namespace fs = std::filesystem;

bool is_name_part(std::string_view part) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  return !part.empty() && part.size() <= 96 && std::ranges::all_of(part, allowed) &&
         part.front() != '.' && part.find("--") == std::string_view::npos;
}

}  // namespace

bool is_model_name(const std::string& name) {
  const auto slash = name.find('/');
  return is_name_part(name.substr(0, slash)) &&
         (slash == std::string::npos || is_name_part(name.substr(slash + 1)));
}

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

std::optional<fs::path> CacheEntry::described_snapshot() const {
  std::string commit;
  std::ifstream(folder_ / "refs/main") >> commit;
  if (!is_hash(commit, 40)) return std::nullopt;
  // Another client may have fetched only some of the files.
  const fs::path folder = snapshot(commit);
  const auto has = [&](const std::string& file) { return exists(folder / file); };
  if (is_funasr(folder)) {
    const FunasrFiles files(folder);
    return has(files.tokenizer) && has(files.feature_statistics) ? std::optional(folder)
                                                                 : std::nullopt;
  }
  const bool complete =
      has("config.json") && (has("tokenizer.json") || has("vocab.json")) &&
      (has("preprocessor_config.json") || has("processor_config.json") ||
       JsonFile(folder / "config.json").get<std::string>("model_type", "") == "gpt2");
  return complete ? std::optional(folder) : std::nullopt;
}

void CacheEntry::link(const std::string& commit, const std::string& file,
                      const std::string& hash) const {
  create_directories(snapshot(commit));
  const fs::path path = snapshot(commit) / file;
  if (exists(path)) return;
  std::error_code error;
  create_symlink(fs::path("../../blobs") / hash, path, error);
  // Another process may have made the same link meanwhile.
  if (error && !exists(path)) throw fs::filesystem_error("cannot link", path, error);
}

void CacheEntry::set_current(const std::string& commit) const {
  create_directories(folder_ / "refs");
  write_atomically(folder_ / "refs/main", commit);
}

}  // namespace pinna::hub
