#include "formats/lines.hpp"

#include <algorithm>

namespace pinna::formats {
namespace {

// The eye crosses a line break more easily than a change of cue.
constexpr double kLineBreakShare = 0.7;

// The squares of the lines' lengths add up to the least if the lengths are even.
double unevenness(double columns, int width) {
  return 2.5 * columns * columns / (width * width);
}

}  // namespace

void Wrapper::start(std::span<const Unit> units, int indent) {
  units_ = units;
  indent_ = indent;
  open_from_ = 0;
  const bool label_is_alone = indent > 0 && indent + units.front().width > width_ && max_lines_ > 1;
  wraps_.assign(1, {.lines = label_is_alone ? 1 : 0});
}

bool Wrapper::grow() {
  const std::size_t last = wraps_.size() - 1;
  const auto space_before = [&](std::size_t i) {
    return i > 0 && (units_[i].after_space || units_[i].starts_segment) ? 1 : 0;
  };
  const int columns = wraps_.back().columns + space_before(last) + units_[last].width;
  const auto line_from = [&](std::size_t first) {
    return columns - wraps_[first].columns - space_before(first) +
           (wraps_[first].lines == 0 ? indent_ : 0);
  };
  if (units_[last].starts_segment) open_from_ = last;
  while (open_from_ < last && line_from(open_from_) > width_) ++open_from_;

  const int lines_before = wraps_[open_from_].lines;
  if (lines_before == max_lines_) return false;
  Wrap best{lines_before + 1, 0, open_from_, columns};
  for (std::size_t first = open_from_; first <= last && wraps_[first].lines == lines_before;
       ++first) {
    const double cost = wraps_[first].cost + unevenness(line_from(first), width_) +
                        (first > 0 ? kLineBreakShare * units_[first].break_cost : 0);
    if (first == open_from_ || cost < best.cost)
      best = {best.lines, cost, first, columns, wraps_[first].filled + line_from(first)};
  }
  wraps_.push_back(best);
  return true;
}

double Wrapper::cost() const {
  const Wrap& wrap = wraps_.back();
  const int text_lines = wrap.lines - wraps_.front().lines;
  return wrap.cost - (unevenness(wrap.filled, width_) / text_lines);
}

std::vector<std::string> Wrapper::lines() const {
  std::vector<std::string> lines(wraps_.back().lines);
  for (std::size_t end = wraps_.size() - 1; end > 0; end = wraps_[end].last_line) {
    std::string& line = lines[wraps_[end].lines - 1];
    for (std::size_t i = wraps_[end].last_line; i < end; ++i) {
      line.append(!line.empty() && units_[i].after_space ? " " : "").append(units_[i].text);
    }
  }
  return lines;
}

}  // namespace pinna::formats
