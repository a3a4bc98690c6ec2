#include "nn/step_plan.hpp"

#include <algorithm>

namespace pinna::nn {
namespace {

using Slot = std::size_t Place::*;

Grid narrowest_grid(const StepRows& rows, Slot slot) {
  const auto [lowest, highest] = std::ranges::minmax(rows.places, {}, slot);
  return {static_cast<std::int64_t>(lowest.*slot),
          static_cast<std::int64_t>(highest.*slot - lowest.*slot + 1)};
}

std::int64_t longest_of(const StepRows& rows) {
  return static_cast<std::int64_t>(std::ranges::max(rows.places, {}, &Place::position).position) +
         1;
}

// `each` numbers for every row. Those of the last are repeated up to `count` rows.
void append(StepPlan& plan, std::span<const std::int64_t> part, std::size_t count,
            std::size_t each = 1) {
  plan.numbers.insert(plan.numbers.end(), part.begin(), part.end());
  for (std::size_t row = part.size() / each; row < count; ++row) {
    plan.numbers.insert(plan.numbers.end(), part.last(each).begin(), part.last(each).end());
  }
  plan.sizes.push_back(static_cast<std::int64_t>(count * each));
}

void append_grid(StepPlan& plan, Grid& grid, const StepRows& rows, Slot slot, std::size_t count) {
  std::vector<std::int64_t> filled(grid.slots);
  std::vector<std::int64_t> cells;
  cells.reserve(rows.places.size());
  for (const Place& place : rows.places) cells.push_back(filled[place.*slot - grid.first]++);
  grid.queries = std::ranges::max(filled);
  std::vector<std::int64_t> row_of_cell(grid.cells());
  for (std::int64_t row = 0; row < std::ssize(cells); ++row) {
    cells[row] += (static_cast<std::int64_t>(rows.places[row].*slot) - grid.first) * grid.queries;
    row_of_cell[cells[row]] = row;
  }
  append(plan, row_of_cell, row_of_cell.size());
  append(plan, cells, count);
}

// A repeated row writes the same values to the same place again, so it harms no sequence.
StepPlan filled(StepPlan plan, const CacheShape& shape, const StepRows& rows, std::size_t count) {
  const std::int64_t planes = 2 * shape.heads;
  std::vector<std::int64_t> positions;
  std::vector<std::int64_t> targets;
  for (const Place& place : rows.places) {
    positions.push_back(static_cast<std::int64_t>(place.position));
    for (std::int64_t plane = 0; plane < planes; ++plane) {
      targets.push_back(static_cast<std::int64_t>(
          (((place.sequence * planes) + plane) * shape.tokens) + place.position));
    }
  }
  append(plan, rows.tokens, count);
  append(plan, positions, count);
  append(plan, targets, count, planes);
  append_grid(plan, plan.by_sequence, rows, &Place::sequence, count);
  append_grid(plan, plan.by_window, rows, &Place::window, count);
  return plan;
}

}  // namespace

StepPlan plan_step(const CacheShape& shape, const StepRows& rows) {
  return filled({narrowest_grid(rows, &Place::sequence), narrowest_grid(rows, &Place::window),
                 longest_of(rows)},
                shape, rows, rows.places.size());
}

StepPlan plan_static_step(const CacheShape& shape, const StepRows& rows, std::int64_t windows,
                          std::int64_t sequences) {
  constexpr std::int64_t kLengths = 4;
  const std::int64_t unit = (shape.tokens + kLengths - 1) / kLengths;
  const std::int64_t length = std::min(shape.tokens, (longest_of(rows) + unit - 1) / unit * unit);
  return filled({{0, sequences}, {0, windows}, length}, shape, rows, sequences);
}

}  // namespace pinna::nn
