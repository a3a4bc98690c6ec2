#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <pinna/pinna.hpp>
#include <vector>

#include "arguments.hpp"
#include "console.hpp"

namespace cli {

/// Where results go: to standard output, in the order of the inputs, or to files. Thread-safe.
class Output {
 public:
  /// Creates the output folder, so that a fault there shows before any work is done.
  Output(const Arguments& arguments, Console& console);

  /// Where txt is printed, prints a segment as soon as all inputs before its own are written.
  void hear(std::size_t input, const pinna::Segment& segment);

  /// One of these for each input, in order.
  void write(std::size_t input, const pinna::Transcript& transcript);
  void write(std::size_t input, const pinna::Error& error);

 private:
  [[nodiscard]] bool streams() const;
  void save(std::size_t input, const pinna::Transcript& transcript) const;
  void stream(const pinna::Segment& segment);
  void finish(std::size_t input, std::string text);
  void print(std::string_view text, const char* closing);

  const Arguments& arguments_;
  Console& console_;
  std::vector<std::filesystem::path> names_;
  std::mutex mutex_;
  std::size_t current_ = 0;
  std::optional<pinna::Segment> previous_;  // Of the current input.
  std::map<std::size_t, std::vector<pinna::Segment>> held_;
};

}  // namespace cli
