#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace cli {

/// A transcript's file. While that holds only a part of its recording, a hidden note beside it says
/// so, because most formats cannot.
class OutputFile {
 public:
  enum class State {
    absent,
    present,
    partial,         ///< It is still as it was written.
    edited_partial,  ///< It has been changed since.
  };

  explicit OutputFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] State state() const;
  void write(const std::string& text, bool is_whole) const;

 private:
  std::filesystem::path path_;
  std::filesystem::path note_;
};

/// A hash that is the same in every build.
std::string digest_of(const std::string& text);

/// Nothing if the file cannot be read.
std::optional<std::string> content_of(const std::filesystem::path& file);

}  // namespace cli
