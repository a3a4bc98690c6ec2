#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <optional>
#include <pinna/audio.hpp>
#include <pinna/error.hpp>
#include <string>
#include <vector>

#include "cli/console.hpp"

namespace cli {

inline constexpr const char* kEncodedExtension = ".safetensors";

struct Input {
  std::string name;                        ///< A path, or "-" for standard input.
  std::filesystem::path stem;              ///< What its output is called, if no other input's is.
  std::optional<pinna::Error> fault = {};  ///< Of a folder that gave no files, say.
  /// The encoded file or the transcript to read instead. `name` is then that of its recording.
  std::filesystem::path encoded = {};
  std::size_t result = 0;  ///< Its index among the transcripts in that file.

  [[nodiscard]] pinna::Audio audio() const;
};

/// A time range of each input, in seconds.
struct InputRange {
  [[nodiscard]] bool is_set() const { return offset || duration; }

  std::optional<double> offset;
  std::optional<double> duration;
};

/// Adds the required INPUT argument.
CLI::Option* add_inputs(
    CLI::App& app, std::vector<std::string>& names,
    const char* description = "Audio or video files, folders of them, or - for standard input");

/// Replaces each folder by the audio and video files below it, in the order of their names.
/// It warns of the other files there.
std::vector<Input> find_inputs(const std::vector<std::string>& names, Console& console);

/// Like `find_inputs`, for files of the encode stage. `model` becomes that of the first.
std::vector<Input> find_encoded(const std::vector<std::string>& names, std::string& model);

}  // namespace cli
