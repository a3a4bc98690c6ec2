#pragma once

#include "assembly/window_transcript.hpp"
#include "base/file.hpp"
#include "corpus/settings.hpp"

namespace pinna::corpus {

struct SavedWindow {
  assembly::WindowTranscript result;
  std::string precision;
};

/// The stamp of a row's recording when it was transcribed, or when it was last found unchanged.
struct Stamp {
  std::uint64_t key = 0;
  std::uint64_t audio = 0;
};

/// The folder OUTPUT.state, which holds an output's lock, settings and stamps, and the saved
/// windows of unfinished rows. docs/corpus.md describes the files.
class StateFolder {
 public:
  static constexpr int kVersion = 2;

  /// Creates and locks the folder. Throws `io` if another job holds the lock, and
  /// `invalid_argument` if the output cannot be a regular file.
  explicit StateFolder(const std::filesystem::path& output);

  /// The output's path with symlinks resolved, so that one file has one lock.
  [[nodiscard]] const std::filesystem::path& output() const { return output_; }
  /// The file that keeps the old lines of rows whose recordings have changed.
  [[nodiscard]] std::filesystem::path replaced_lines() const { return folder_ / "replaced.jsonl"; }
  /// A cleared path for writing a file's replacement. It is fixed, so kills leave at most one.
  [[nodiscard]] std::filesystem::path fresh_temporary() const;

  /// Reads the settings without locking. Throws `io` for an unsupported version.
  static std::optional<Settings> stored_settings(const std::filesystem::path& output);
  /// Returns the folder in which the recordings were last found, or "" if it is unknown.
  static std::string stored_origin(const std::filesystem::path& output);
  void store(const Settings& settings, const std::string& origin) const;
  void forget_settings() const;

  /// Returns the latest stamp of each key, sorted by key.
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
