#pragma once

#include <nlohmann/json.hpp>

#include "support/process.hpp"
#include "support/speech.hpp"

namespace pinna::test {

inline constexpr const char* kCommand = PINNA_BINARY_DIR "/bin/pinna";
/// The programs find it beside libpinna. A path here could hold no space.
inline constexpr const char* kPreloadSimulator = "LD_PRELOAD=libpinna_sim.so";

inline Finished command(std::vector<std::string> words, const std::string& input = "/dev/null") {
  words.insert(words.begin(), kCommand);
  return run_program(std::move(words), input);
}

/// The command with whisper-tiny.
inline Finished tiny(std::vector<std::string> words, const std::string& input = "/dev/null") {
  words.insert(words.begin(), {"--model", kWhisper});
  return command(std::move(words), input);
}

inline std::vector<nlohmann::json> json_lines(const std::string& text) {
  std::vector<nlohmann::json> rows;
  for (const auto& line : split(text, '\n')) rows.push_back(nlohmann::json::parse(line));
  return rows;
}

}  // namespace pinna::test
