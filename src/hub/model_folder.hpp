#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pinna::hub {

/// Locates a model's files. A training checkpoint falls back to its run's folder for the tokenizer
/// and feature settings, and an adapter falls back to its base model for any file that it lacks.
class ModelFolder {
 public:
  ModelFolder() = default;
  /// A folder that holds its own weights, with or without an adapter.
  ModelFolder(const std::filesystem::path& folder);
  ModelFolder(const std::filesystem::path& adapter, const std::filesystem::path& base);

  /// The folder that the user asked for, which is the adapter's if there is one.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::filesystem::path& weights() const { return weights_; }
  [[nodiscard]] bool has_adapter() const { return has_adapter_; }

  /// The path of a model file such as config.json, whether or not it exists.
  [[nodiscard]] std::filesystem::path file(const std::string& name) const;
  /// The folders to search for the tokenizer and feature settings, in order.
  [[nodiscard]] std::vector<std::filesystem::path> processor_folders() const;
  /// The tokenizer's folder. All of its files must come from this one folder.
  [[nodiscard]] std::filesystem::path tokenizer() const;

 private:
  std::filesystem::path path_;
  std::filesystem::path weights_;
  bool has_adapter_ = false;
};

bool has_tokenizer(const std::filesystem::path& folder);

}  // namespace pinna::hub
