// Only a few cores can be run, so the division of work is checked by playing it through.

#include "kernels/partition.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <vector>

namespace pinna::test {
namespace {

using kernels::Block;

// Gives each range to the thread that is free first, as the pool does.
struct PlayedThreads {
  template <class Body>
  void parallel_ranges(std::size_t units, std::size_t most, const Body& body) {
    std::vector<std::size_t> cuts;
    kernels::cut_ranges(units, most, speeds.size(), cuts);
    for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
      body(cuts[i], cuts[i + 1], std::ranges::min_element(clocks) - clocks.begin());
    }
  }

  std::vector<double> speeds;
  std::vector<double> clocks = std::vector<double>(speeds.size());
};

// The share of the threads' time that goes into the product.
double efficiency_with(kernels::Grain grain, std::size_t rows, std::size_t columns,
                       std::vector<double> speeds) {
  PlayedThreads threads{std::move(speeds)};
  std::vector<int> visits(rows * kernels::divide_up(columns, kernels::kWidestTile));
  const auto work = [&](const Block& block, std::size_t thread) {
    const std::size_t outputs =
        (block.row_end - block.row_begin) * (block.column_end - block.column_begin);
    threads.clocks[thread] += static_cast<double>(outputs) / threads.speeds[thread];
    for (std::size_t c = block.column_begin; c < block.column_end; c += kernels::kWidestTile) {
      for (std::size_t r = block.row_begin; r < block.row_end; ++r) {
        ++visits.at((c / kernels::kWidestTile * rows) + r);
      }
    }
  };
  if (kernels::divides_by_rows(grain, rows, threads.speeds.size())) {
    kernels::for_row_blocks(threads, grain, rows, columns, 1024, work);
  } else {
    kernels::for_column_strips(threads, grain, rows, columns, work);
  }
  EXPECT_THAT(visits, testing::Each(1));
  return static_cast<double>(rows * columns) / std::ranges::max(threads.clocks) /
         std::reduce(threads.speeds.begin(), threads.speeds.end());
}

double efficiency(std::size_t rows, std::size_t columns, const std::vector<double>& speeds) {
  return std::min(efficiency_with(kernels::kVectorGrain, rows, columns, speeds),
                  efficiency_with(kernels::kMatrixGrain, rows, columns, speeds));
}

struct Shape {
  std::size_t rows;
  std::size_t columns;
};

// Encoder layers of whisper-base, large-v3-turbo and Parakeet, and the logits of a batch.
constexpr std::array<Shape, 6> kShapes{
    {{1500, 512}, {1500, 1280}, {1500, 5120}, {375, 1024}, {260, 4096}, {8, 51865}}};

TEST(Partition, KeepsEqualCoresBusy) {
  for (const auto& [rows, columns] : kShapes) {
    for (const auto& [cores, least] : {std::pair{1, 0.999}, {2, 0.98}, {16, 0.95}, {64, 0.9}}) {
      EXPECT_GE(efficiency(rows, columns, std::vector(cores, 1.0)), least)
          << rows << " by " << columns << " on " << cores;
    }
  }
}

TEST(Partition, DoesNotWaitForSlowCores) {
  for (const auto& [rows, columns] : kShapes) {
    for (const std::size_t cores : {2, 4, 16}) {
      std::vector speeds(cores, 1.0);
      std::fill_n(speeds.begin(), cores / 2, 0.4);  // They get the first and largest ranges.
      EXPECT_GE(efficiency(rows, columns, speeds), 0.88)
          << rows << " by " << columns << " on " << cores;
    }
  }
}

}  // namespace
}  // namespace pinna::test
