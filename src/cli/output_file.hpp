#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace cli {

/// A transcript's output file. A partial transcript gets a hidden marker file beside it, because
/// most formats cannot say that they are incomplete.
class OutputFile {
 public:
  enum class State {
    absent,
    present,
    partial,         ///< Partial, and unchanged since it was written.
    edited_partial,  ///< Partial, and modified since it was written.
  };

  explicit OutputFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] State state() const;
  void write(const std::string& text, bool is_whole) const;

 private:
  std::filesystem::path path_;
  std::filesystem::path marker_;
};

/// A hash that is the same in every build.
std::string digest_of(const std::string& text);

/// Returns nullopt if the file cannot be read.
std::optional<std::string> content_of(const std::filesystem::path& file);

}  // namespace cli
