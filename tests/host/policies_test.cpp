#include "engine/policies.hpp"

#include <gmock/gmock.h>

namespace pinna::test {
namespace {

class Policies : public testing::Test {
 protected:
  using Status = engine::QueuedRecording::Status;
  using TimeSlice = engine::policy::TimeSlice;
  static constexpr std::size_t kLongest = 100;
  static constexpr TimeSlice kNewcomer{.is_newcomer = true};

  void add_windows(const std::vector<std::size_t>& lengths, std::uint64_t order = 0) {
    for (const std::size_t length : lengths) {
      state_.windows.push_back(
          {.order = order, .number = state_.windows.size() + 1, .samples = length});
    }
  }

  [[nodiscard]] std::optional<TimeSlice> slice() const {
    return engine::policy::next_time_slice(state_);
  }

  /// So many milliseconds after the last window came.
  [[nodiscard]] std::vector<std::size_t> batch(std::size_t capacity, int after = 0,
                                               std::size_t worker = 0) const {
    return engine::policy::next_batch(state_, worker, {capacity}, {},
                                      engine::Time(std::chrono::milliseconds(after)));
  }

  [[nodiscard]] std::optional<inference::Stage> stage_after(inference::Stage current,
                                                            int after = 0) const {
    const auto next = engine::policy::next_workload(state_, 0, current,
                                                    engine::Time(std::chrono::milliseconds(after)));
    return next ? std::optional(next->stage) : std::nullopt;
  }

  engine::QueueState state_{.longest_window = kLongest, .workers = {{.batch_size = 3}}};
};

TEST_F(Policies, ABatchIsTheOldestWithThoseNearestInLength) {
  add_windows({50, 10, 90, 55, 11, 48});
  EXPECT_THAT(batch(3), testing::ElementsAre(0, 5, 3));
}

TEST_F(Policies, ABatchWaitsToBeFilledOnlyWhileReadersAreAtWorkAndNotForEver) {
  add_windows({10});
  state_.open = {{.status = Status::being_read}};
  EXPECT_THAT(batch(3, 499), testing::IsEmpty());
  EXPECT_THAT(batch(3, 500), testing::SizeIs(1));
  EXPECT_THAT(batch(1), testing::SizeIs(1));
  state_.open = {{.status = Status::starved}};
  EXPECT_THAT(batch(3), testing::SizeIs(1));
}

TEST_F(Policies, ABatchLeavesOutWindowsThatAwaitTheLanguageOrNeedAWiderBeam) {
  add_windows({10, 10, 10});
  state_.windows[0].beam_size = 5;
  state_.windows[2].awaits_language = true;
  state_.open = {{.status = Status::being_read}};
  EXPECT_THAT(batch(3), testing::ElementsAre(1));
  EXPECT_THAT(engine::policy::next_workload(state_, 0, inference::Stage::both, {}),
              testing::Optional(testing::FieldsAre(inference::Stage::both, 5)));
}

TEST_F(Policies, ARunnerThatWorksAheadIsGivenFullBatchesUnlessItIsHalfEmpty) {
  using engine::policy::capacity_for;
  using testing::FieldsAre;
  EXPECT_THAT(capacity_for(5, 8, {32, false}), FieldsAre(3, 1, 0, 0));
  EXPECT_THAT(capacity_for(5, 8, {32, true}), FieldsAre(8, 8, 0, 0));
  EXPECT_THAT(capacity_for(4, 8, {32, true}), FieldsAre(8, 1, 0, 0));
  EXPECT_THAT(capacity_for(64, 64, {32, true}), FieldsAre(32, 32, 0, 0));
  EXPECT_EQ(capacity_for(9, 8, {32, true}).max_windows, 0);
  EXPECT_EQ(capacity_for(1, 1, {32, true}).max_windows, 0);
  add_windows({10, 10});
  EXPECT_THAT(engine::policy::next_batch(state_, 0, {3, 3}, {}, {}), testing::IsEmpty());
  EXPECT_THAT(engine::policy::next_batch(state_, 0, {3, 2}, {}, {}), testing::SizeIs(2));
}

TEST_F(Policies, ShortWindowsAreJoinedUpToOneFullWindowWithoutWaitingForReaders) {
  const auto joined = [&](std::size_t holding) {
    const auto capacity = engine::policy::capacity_for(holding, 8, {SIZE_MAX, false, 100});
    return engine::policy::next_batch(state_, 0, capacity, {}, {});
  };
  state_.open = {{.status = Status::being_read}};
  add_windows({20, 90, 25, 18, 30, 22});
  EXPECT_THAT(joined(0), testing::ElementsAre(0, 3, 5, 2));
  EXPECT_THAT(joined(4), testing::SizeIs(4));
  EXPECT_THAT(joined(5), testing::IsEmpty());
  state_.windows.front().samples = 101;
  EXPECT_THAT(joined(0), testing::ElementsAre(0));
  EXPECT_THAT(joined(7), testing::ElementsAre(0));
}

TEST_F(Policies, LiveWindowsGoFirstAndAtOnceAndLeaveTheLookAheadToFiles) {
  add_windows({10});
  state_.submitted.resize(1);
  for (int i = 0; i < 20; ++i) state_.windows.push_back({.samples = kLongest, .priority = 1});
  EXPECT_THAT(batch(30), testing::AllOf(testing::SizeIs(20), testing::Not(testing::Contains(0))));
  EXPECT_EQ(slice(), kNewcomer);
}

TEST_F(Policies, AFileAgesUntilItGoesBeforeLiveWindowsButOnlyOneWindowAtATime) {
  add_windows({10, 10, 10});
  std::string taken;
  while (taken.size() < 15) {
    state_.windows.push_back({.samples = 10, .priority = engine::kLivePriority});
    const auto chosen = state_.windows.begin() + static_cast<std::ptrdiff_t>(batch(1).at(0));
    const engine::Priority priority = chosen->priority;
    taken += priority == engine::kLivePriority ? 'L' : 'f';
    state_.windows.erase(chosen);
    if (const auto passed = engine::policy::next_to_age(state_, priority))
      ++state_.windows[*passed].age;
  }
  EXPECT_EQ(taken, "LLLLfLLLLfLLLLf");
}

TEST_F(Policies, DiarizationWindowsFillBatchesOfTheirOwn) {
  add_windows({10, 10, 10});
  state_.windows[1].stage = inference::Stage::speakers;
  state_.open = {{.status = Status::being_read}};
  const auto for_speakers = [&](std::size_t capacity) {
    return engine::policy::next_batch(state_, 0, {capacity}, {inference::Stage::speakers}, {});
  };
  EXPECT_THAT(for_speakers(2), testing::IsEmpty());
  EXPECT_THAT(for_speakers(1), testing::ElementsAre(1));
  EXPECT_THAT(batch(3), testing::IsEmpty());
  EXPECT_THAT(batch(2), testing::ElementsAre(0, 2));

  // They stop the readers, but only briefly.
  state_.windows.resize(3 + engine::policy::kDiarizationBatch);
  for (auto& window : std::span(state_.windows).subspan(3))
    window.stage = inference::Stage::speakers;
  state_.open = {{.status = Status::ready}};
  EXPECT_EQ(engine::policy::next_time_slice(state_), std::nullopt);
  EXPECT_THAT(batch(3), testing::IsEmpty());
}

TEST_F(Policies, WorkersThatAreAwakeShareASmallJob) {
  add_windows({10, 10, 10, 10});
  state_.workers.resize(2);
  EXPECT_THAT(batch(8), testing::SizeIs(2));
  state_.workers[1].is_resting = true;
  EXPECT_THAT(batch(8), testing::SizeIs(4));
  EXPECT_THAT(batch(8, 0, 1), testing::IsEmpty());
}

TEST_F(Policies, TheLookAheadIsABatchOfLongWindowsOrFourOfShortOnes) {
  state_.submitted.resize(1);
  for (const auto& [length, count] : {std::pair(kLongest, 3), {1, 12}}) {
    state_.windows.clear();
    add_windows(std::vector(count - 1, length));
    EXPECT_EQ(slice(), kNewcomer);
    add_windows({length});
    EXPECT_EQ(slice(), std::nullopt);
  }
}

TEST_F(Policies, TurnsInProgressCountTowardsTheLookAheadButCannotFillIt) {
  state_.submitted.resize(1);
  state_.open.assign(5, {.status = Status::being_read});
  EXPECT_EQ(slice(), kNewcomer);
  add_windows({1});
  EXPECT_EQ(slice(), std::nullopt);
}

TEST_F(Policies, TheEarliestRecordingIsReadFirstAndOthersOnlyWhenItCannotBe) {
  state_.submitted.resize(1);
  state_.open = {{.order = 2}, {.order = 1}};
  EXPECT_EQ(slice(), TimeSlice{.index = 1});
  state_.open[1].status = Status::being_read;
  EXPECT_EQ(slice(), TimeSlice{.index = 0});
  state_.open[0].status = Status::starved;
  EXPECT_EQ(slice(), kNewcomer);
}

TEST_F(Policies, InterleavedNewcomersAlternateWithOpenRecordingsUpToTheLimit) {
  state_.options.interleave = 3;
  state_.submitted.resize(1);
  state_.open = {{.order = 2}, {.order = 1}};
  EXPECT_EQ(slice(), kNewcomer);
  state_.newcomer_was_last = true;
  EXPECT_EQ(slice(), TimeSlice{.index = 0});
  state_.newcomer_was_last = false;
  state_.open.push_back({.order = 3});
  EXPECT_EQ(slice(), TimeSlice{.index = 0});
  state_.open.back().status = Status::starved;
  EXPECT_EQ(slice(), kNewcomer);
}

TEST_F(Policies, InterleavedAFewNewcomersMayExceedTheLookAhead) {
  state_.options.interleave = 8;
  state_.submitted.resize(1);
  add_windows({kLongest, kLongest, kLongest});
  state_.windows[0].number = 0;
  EXPECT_EQ(slice(), kNewcomer);
  state_.windows[1].number = 0;
  EXPECT_EQ(slice(), std::nullopt);
}

TEST_F(Policies, AWindowPassesThoseOfLaterRecordings) {
  add_windows({1}, 1);
  add_windows({1, 1}, 2);
  EXPECT_EQ(engine::policy::place_for(state_, {.order = 1, .number = 7}), 1);
  EXPECT_EQ(engine::policy::place_for(state_, {.order = 3}), 3);
}

TEST_F(Policies, InterleavedAFirstWindowPassesOnlyThoseThatHaveNotLetABatchBy) {
  state_.options.interleave = 8;
  add_windows({1, 1, 1});
  state_.windows[0].overtaken = 3;
  EXPECT_EQ(engine::policy::place_for(state_, {.order = 1}), 1);
  EXPECT_EQ(engine::policy::place_for(state_, {.order = 1, .number = 1}), 3);
}

TEST_F(Policies, AStagedRunEncodesUntilItHoldsEnoughOrNothingMoreComes) {
  using enum inference::Stage;
  state_.options.staged_bytes = 100;
  state_.windows.push_back({.stage = decode, .encoded_bytes = 99});
  state_.open = {{.status = Status::starved}};
  EXPECT_EQ(stage_after(encode, 499), std::nullopt);
  EXPECT_EQ(stage_after(encode, 500), decode);
  state_.windows.push_back({.stage = encode});
  EXPECT_EQ(stage_after(encode), encode);
  EXPECT_EQ(stage_after(decode), decode);
  state_.windows.front().encoded_bytes = 100;
  EXPECT_EQ(stage_after(encode), decode);
}

}  // namespace
}  // namespace pinna::test
