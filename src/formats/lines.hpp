// Line breaking for subtitles.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/breaks.hpp"
#include "pinna/subtitles.hpp"

namespace pinna::formats {

/// Wraps a growing cue into the fewest lines, trading even lengths against good breaks. Each
/// unit that `starts_segment` starts a line.
class Wrapper {
 public:
  explicit Wrapper(const SubtitleOptions& limits)
      : width_(limits.max_line_width), max_lines_(limits.max_lines) {}

  /// Starts an empty cue that takes its text from `units`, after a label `indent` columns wide.
  void start(std::span<const Unit> units, int indent);
  /// Adds the next unit. Returns false if the cue then has too many lines, which one unit never
  /// has.
  bool grow();

  [[nodiscard]] double cost() const;
  /// The width of the label and the text, as if they were on one line.
  [[nodiscard]] int columns() const { return indent_ + wraps_.back().columns; }
  /// The first line is empty if the label leaves it no room for a word.
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  // The best way to wrap the first so many units.
  struct Wrap {
    int lines = 0;
    double cost = 0;
    std::size_t last_line = 0;  // The index of its first unit.
    int columns = 0;            // On one line, without the label.
    int filled = 0;             // The sum of the lines' widths.
  };

  int width_;
  int max_lines_;
  int indent_ = 0;
  std::span<const Unit> units_;
  std::vector<Wrap> wraps_;
  std::size_t open_from_ = 0;  // The first unit that can share a line with the last one.
};

}  // namespace pinna::formats
