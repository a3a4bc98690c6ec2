#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pinna::hub {

/// Where a model's files are. A training run's checkpoint leaves its tokenizer and feature settings
/// to the run's folder, and an adapter leaves all that it lacks to its base model.
class ModelFolder {
 public:
  ModelFolder() = default;
  /// One that holds its own weights, with or without an adapter.
  ModelFolder(const std::filesystem::path& folder);
  ModelFolder(const std::filesystem::path& adapter, const std::filesystem::path& base);

  /// The one that was asked for.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::filesystem::path& weights() const { return weights_; }
  [[nodiscard]] bool has_adapter() const { return has_adapter_; }

  /// One of the model's own files, such as config.json, whether or not it exists.
  [[nodiscard]] std::filesystem::path file(const std::string& name) const;
  /// Where its tokenizer and feature settings may be, the nearest first.
  [[nodiscard]] std::vector<std::filesystem::path> processor_folders() const;
  /// The folder of the tokenizer, whose files belong together.
  [[nodiscard]] std::filesystem::path tokenizer() const;

 private:
  std::filesystem::path path_;
  std::filesystem::path weights_;
  bool has_adapter_ = false;
};

bool has_tokenizer(const std::filesystem::path& folder);

}  // namespace pinna::hub
