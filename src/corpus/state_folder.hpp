#pragma once

#include "base/file.hpp"
#include "corpus/settings.hpp"
#include "engine/heard_window.hpp"

namespace pinna::corpus {

struct SavedWindow {
  engine::HeardWindow heard;
  std::string precision;
};

/// The stamp that a row's recording had when it was transcribed, or last found to be the same.
struct Stamp {
  std::uint64_t key = 0;
  std::uint64_t audio = 0;
};

/// OUTPUT.state: the lock on an output, its settings, its stamps, and the windows of unfinished
/// rows. docs/corpus.md describes the files.
class StateFolder {
 public:
  static constexpr int kVersion = 2;

  /// Throws `io` if another job has the output, or it can be no plain file.
  explicit StateFolder(const std::filesystem::path& output);

  /// With links resolved, so that one file has one lock.
  [[nodiscard]] const std::filesystem::path& output() const { return output_; }
  /// Where the lines of rows whose recordings have changed are kept.
  [[nodiscard]] std::filesystem::path replaced_lines() const { return folder_ / "replaced.jsonl"; }
  /// Where a new version of a file is made. A kill leaves no more than this one behind.
  [[nodiscard]] std::filesystem::path fresh_temporary() const;

  /// Takes no lock. Throws for another version's.
  static std::optional<Settings> stored_settings(const std::filesystem::path& output);
  /// The folder that the recordings were last found in. Empty where it is not known.
  static std::string stored_origin(const std::filesystem::path& output);
  void store(const Settings& settings, const std::string& origin) const;
  void forget_settings() const;

  /// The last of each key, in the order of the keys.
  [[nodiscard]] std::vector<Stamp> stamps() const { return stamps_of(output_); }
  static std::vector<Stamp> stamps_of(const std::filesystem::path& output);
  void add_stamps(std::span<const Stamp> stamps) const;
  void forget_stamps() const;

  [[nodiscard]] bool has_windows() const;
  [[nodiscard]] std::vector<SavedWindow> windows(std::uint64_t key) const;
  void save(std::uint64_t key, const SavedWindow& window) const;
  void forget(std::uint64_t key) const;
  void forget_windows() const;

 private:
  [[nodiscard]] std::filesystem::path windows_file(std::uint64_t key) const;

  std::filesystem::path output_;
  std::filesystem::path folder_;
  File lock_;
};

}  // namespace pinna::corpus
