#pragma once

#include <filesystem>
#include <optional>
#include <pinna/pinna.hpp>
#include <vector>

#include "arguments.hpp"
#include "console.hpp"

namespace cli {

/// Where results go: to standard output, in the order of the inputs, or to files.
class Output {
 public:
  /// Creates and tries the output folder, so that a fault there shows before any work is done.
  Output(const Arguments& arguments, Console& console);

  /// Throws if an output would replace this file.
  void check_keeps(const std::filesystem::path& file) const;
  /// Whether --skip-existing leaves nothing to write for it.
  [[nodiscard]] bool is_done(std::size_t input) const;

  /// Where txt is printed, prints the next segment of the input that is to be written next.
  void hear(const pinna::Segment& segment);

  /// One of these for each input.
  void write(std::size_t input, const pinna::Transcript& transcript);
  void write(std::size_t input, const pinna::Error& error);

 private:
  [[nodiscard]] std::filesystem::path file_of(std::size_t input, pinna::Format format) const;
  void check_is_not_input(std::size_t input, const std::filesystem::path& file) const;
  [[nodiscard]] bool saves() const;
  [[nodiscard]] bool streams() const;
  void save(std::size_t input, const pinna::Transcript& transcript) const;
  void finish(std::size_t input, std::string text);
  void print(std::string_view text, const char* closing);

  const Arguments& arguments_;
  Console& console_;
  std::vector<std::filesystem::path> names_;
  std::optional<pinna::Segment> previous_;  // Of the current input.
};

}  // namespace cli
