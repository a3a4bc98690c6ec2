#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace pinna::hub {

/// Fetched where the model has them, and before the weights: a snapshot counts as complete once it
/// has those.
inline constexpr std::array kOptionalFiles{"generation_config.json", "preprocessor_config.json",
                                           "processor_config.json",  "tokenizer_config.json",
                                           "tokenizer.json",         "vocab.json",
                                           "added_tokens.json",      "special_tokens_map.json"};

/// Whether `text` is `length` lower-case hexadecimal digits.
bool is_hash(const std::string& text, std::size_t length);

/// One model's place in Hugging Face's cache: content in blobs/, named by hash; links to it in
/// snapshots/<commit>/; each revision's commit in refs/; and what a commit is known to lack in
/// .no_exist/.
class CacheEntry {
 public:
  CacheEntry(const std::filesystem::path& cache, const std::string& model);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path blob(const std::string& hash) const;
  [[nodiscard]] std::filesystem::path lock(const std::string& hash) const;
  [[nodiscard]] std::filesystem::path snapshot(const std::string& commit) const;

  /// A revision's snapshot, whatever it holds.
  [[nodiscard]] std::optional<std::filesystem::path> snapshot_of(const std::string& revision) const;
  /// A revision's snapshot, if it has every file that a model needs, weights aside.
  [[nodiscard]] std::optional<std::filesystem::path> described_snapshot(
      const std::string& revision) const;
  /// The files that would change how a snapshot's model runs, and which nobody has asked the hub
  /// for.
  [[nodiscard]] std::vector<std::string> unasked_files(const std::filesystem::path& snapshot) const;

  /// False where the file system has no symbolic links.
  [[nodiscard]] bool link(const std::string& commit, const std::string& file,
                          const std::string& hash) const;
  void note_absent(const std::string& commit, const std::string& file) const;
  void set_commit(const std::string& revision, const std::string& commit) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace pinna::hub
