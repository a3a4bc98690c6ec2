#include <random>

#include "devices/fixture.hpp"
#include "support/errors.hpp"

namespace pinna::test {
namespace {

TEST_P(SimulatedModel, HoldsAsMuchForTwoHundredInputsAsForTwenty) {
  Transcriber transcriber(quick("sim:2", 4));
  hear(transcriber, 20);
  const auto peak = static_cast<double>(sim::report(2).peak_bytes);
  hear(transcriber, 200);
  EXPECT_NEAR(static_cast<double>(sim::report(2).peak_bytes), peak, 0.02 * peak);
}

TEST_P(SimulatedModel, FillsItsBatchOrShrinksItToWhatFits) {
  if (GetParam() == "wav2vec2") clip_ = sample_audio();  // Short windows cost it almost nothing.
  const auto right = all_right();
  std::size_t two_windows = 0;
  for (const int batch_size : {2, 16}) {
    Transcriber transcriber(quick("sim:2", batch_size));
    EXPECT_THAT(hear(transcriber, std::size_t{2} * batch_size), right);
    EXPECT_EQ(largest_batch(transcriber), batch_size);
    if (batch_size == 2) two_windows = sim::report(2).peak_bytes;
  }
  // First sized from what is free, and then taken by surprise.
  for (const bool surprised : {false, true}) {
    sim::reset();
    sim::set_capacity(2, two_windows);
    if (surprised) sim::overstate_free_memory(2);
    Transcriber transcriber(quick("sim:2", 16));
    EXPECT_THAT(hear(transcriber, 20), right);
    EXPECT_LE(largest_batch(transcriber), 3);
    EXPECT_EQ(transcriber.statistics().replicas.at(0).failed_batches > 0, surprised);
    EXPECT_THAT(touched(), testing::ElementsAre(2));
  }
}

TEST_P(SimulatedModel, SaysWhatOneWindowNeedsAndStaysUsable) {
  const auto right = all_right();
  Transcriber transcriber(quick("sim:2"));
  sim::set_capacity(2, sim::report(2).reserved_bytes + 1000);
  EXPECT_THAT([&] { hear(transcriber); },
              fails_with(ErrorCode::out_of_memory, "one window needs about",
                         "on sim:2, and 0 MiB is free"));
  sim::reset();
  EXPECT_THAT(hear(transcriber), right);
}

TEST_P(SimulatedModel, KeepsWithinAMemoryLimitOrSaysThatItCannot) {
  ModelOptions options = quick("sim:2", 16);
  const auto peak_with = [&](std::size_t limit) {
    sim::reset();
    options.memory_limit = limit;
    Transcriber transcriber(options);
    EXPECT_THAT(transcribe_together(transcriber, std::vector(6, sample_audio(2))),
                testing::Each(testing::Ne("")));
    return sim::report(2).peak_bytes;
  };
  const std::size_t limit = peak_with(0) / 10 * 9;
  EXPECT_LE(peak_with(limit), limit);
  EXPECT_THAT([&] { peak_with(1000); },
              fails_with(ErrorCode::out_of_memory, "limit is too low", "sim:2"));
}

TEST_P(SimulatedModel, SurvivesOneFailedAllocationAtEachOfTwoHundredPoints) {
  const auto right = all_right();
  std::size_t loading = 0;
  std::size_t in_all = 0;
  {
    Transcriber transcriber(quick("sim:2"));
    loading = sim::report(2).allocations;
    hear(transcriber);
    in_all = sim::report(2).allocations;
  }
  std::mt19937 generator(1);
  for (int trial = 0; trial < 200; ++trial) {
    const std::size_t point = 1 + (generator() % in_all);
    SCOPED_TRACE(point);
    sim::reset();
    sim::fail_allocation(2, point);
    if (point <= loading) {
      EXPECT_THAT([&] { return Transcriber(quick("sim:2")); },
                  fails_with(ErrorCode::out_of_memory, "sim:2"));
    } else {
      Transcriber transcriber(quick("sim:2"));
      EXPECT_THAT(hear(transcriber, 1 + (trial % 2)), right);
    }
    ASSERT_EQ(sim::report(2).out_of_memory, 1);
    ASSERT_EQ(sim::report(2).reserved_bytes, 0);
    ASSERT_THAT(touched(), testing::ElementsAre(2));
  }
}

}  // namespace
}  // namespace pinna::test
