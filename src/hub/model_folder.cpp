#include "hub/model_folder.hpp"

#include "hub/adapter.hpp"

namespace pinna::hub {
namespace {

namespace fs = std::filesystem;

// Adds `folder`, and its parent only if it is a training checkpoint. Other parents are unrelated.
void add_with_its_run(const fs::path& folder, std::vector<fs::path>& folders) {
  folders.push_back(folder);
  std::error_code absent;
  const fs::path real = canonical(folder, absent);
  if (absent) return;
  if (real.filename().string().starts_with("checkpoint-") || exists(real / "trainer_state.json")) {
    folders.push_back(real.parent_path());
  }
}

}  // namespace

ModelFolder::ModelFolder(const fs::path& folder)
    : path_(folder), weights_(folder), has_adapter_(is_adapter(folder)) {}

ModelFolder::ModelFolder(const fs::path& adapter, const fs::path& base)
    : path_(adapter), weights_(base), has_adapter_(true) {}

fs::path ModelFolder::file(const std::string& name) const {
  return (exists(path_ / name) ? path_ : weights_) / name;
}

std::vector<fs::path> ModelFolder::processor_folders() const {
  std::vector<fs::path> folders;
  add_with_its_run(path_, folders);
  if (weights_ != path_) add_with_its_run(weights_, folders);
  return folders;
}

fs::path ModelFolder::tokenizer() const {
  for (const fs::path& folder : processor_folders()) {
    if (has_tokenizer(folder)) return folder;
  }
  return path_;
}

bool has_tokenizer(const fs::path& folder) {
  return exists(folder / "tokenizer.json") || exists(folder / "vocab.json");
}

}  // namespace pinna::hub
