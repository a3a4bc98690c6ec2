#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace pinna::hub {

/// Whether `name` has the form "model" or "owner/model".
bool is_model_name(const std::string& name);

/// Whether `text` is `length` lower-case hexadecimal digits.
bool is_hash(const std::string& text, std::size_t length);

/// One model's place in Hugging Face's cache: content in blobs/, named by hash; links to it in
/// snapshots/<commit>/; and the current commit in refs/main.
class CacheEntry {
 public:
  CacheEntry(const std::filesystem::path& cache, const std::string& model);

  [[nodiscard]] std::filesystem::path blob(const std::string& hash) const;
  [[nodiscard]] std::filesystem::path lock(const std::string& hash) const;
  [[nodiscard]] std::filesystem::path snapshot(const std::string& commit) const;

  /// The current snapshot, if it has every file that a model needs, weights aside.
  [[nodiscard]] std::optional<std::filesystem::path> described_snapshot() const;

  void link(const std::string& commit, const std::string& file, const std::string& hash) const;
  void set_current(const std::string& commit) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace pinna::hub
