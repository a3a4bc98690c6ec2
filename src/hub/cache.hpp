#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace pinna::hub {

/// Files that are fetched if the model has them. They come before the weights, because a snapshot
/// with weights counts as complete.
inline constexpr std::array kOptionalFiles{"generation_config.json", "preprocessor_config.json",
                                           "processor_config.json",  "tokenizer_config.json",
                                           "tokenizer.json",         "vocab.json",
                                           "added_tokens.json",      "special_tokens_map.json"};

/// Whether `text` is `length` lower-case hexadecimal digits.
bool is_hash(const std::string& text, std::size_t length);

/// One model's folder in the Hugging Face cache. blobs/ holds content named by hash,
/// snapshots/<commit>/ links to the blobs, refs/ holds each revision's commit, and .no_exist/ marks
/// the files that a commit is known to lack.
class CacheEntry {
 public:
  CacheEntry(const std::filesystem::path& cache, const std::string& model);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path blob(const std::string& hash) const;
  [[nodiscard]] std::filesystem::path lock(const std::string& hash) const;
  [[nodiscard]] std::filesystem::path snapshot(const std::string& commit) const;

  /// A revision's snapshot folder, even if it is incomplete.
  [[nodiscard]] std::optional<std::filesystem::path> snapshot_of(const std::string& revision) const;
  /// A revision's snapshot, if it has every file that a model needs, weights aside.
  [[nodiscard]] std::optional<std::filesystem::path> snapshot_with_metadata(
      const std::string& revision) const;
  /// Missing files that would change how the model runs, and that the hub is not known to lack.
  [[nodiscard]] std::vector<std::string> missing_optional_files(
      const std::filesystem::path& snapshot) const;

  /// Links a snapshot's file to its blob. Returns false if the file system has no symbolic links.
  [[nodiscard]] bool link(const std::string& commit, const std::string& file,
                          const std::string& hash) const;
  void note_absent(const std::string& commit, const std::string& file) const;
  void set_commit(const std::string& revision, const std::string& commit) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace pinna::hub
