#pragma once

#include <filesystem>
#include <optional>
#include <pinna/audio.hpp>
#include <pinna/error.hpp>
#include <string>
#include <vector>

namespace cli {

inline constexpr const char* kEncodedExtension = ".safetensors";

struct Input {
  std::string name;                        ///< A path, or "-" for standard input.
  std::filesystem::path stem;              ///< What its output is called, if no other input's is.
  std::optional<pinna::Error> fault = {};  ///< Of a folder that gave no files, say.
  std::filesystem::path encoded =
      {};  ///< The file to decode; `name` is then that of its recording.

  [[nodiscard]] pinna::Audio audio() const;
};

/// Replaces each folder by the audio and video files below it, in the order of their names.
/// What else it holds is told of in `warnings`.
std::vector<Input> find_inputs(const std::vector<std::string>& names,
                               std::vector<std::string>& warnings);

/// Like `find_inputs`, for files of the encode stage. `model` becomes that of the first.
std::vector<Input> find_encoded(const std::vector<std::string>& names, std::string& model);

}  // namespace cli
