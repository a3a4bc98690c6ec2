#pragma once

#include <functional>
#include <string>
#include <vector>

namespace pinna::test {

struct Finished {
  int status = 0;  ///< Negative for a signal.
  std::string out;
  std::string err;
};

/// `meanwhile` gets the number of the process.
Finished run_program(std::vector<std::string> words, const std::string& input = "/dev/null",
                     const std::function<void(int)>& meanwhile = {});

/// Runs the ffmpeg command, and returns its standard output. Throws if it fails.
std::string ffmpeg(std::vector<std::string> words);

std::vector<std::string> split(const std::string& text, char separator = ' ');

}  // namespace pinna::test
