#include "engine/scheduler.hpp"

#include <gtest/gtest.h>

#include <latch>
#include <numeric>

#include "base/error.hpp"
#include "support/errors.hpp"
#include "support/fake_model.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

using Handle = std::shared_ptr<engine::Recording>;

std::vector<int> count_from(int first, int count) {
  std::vector<int> words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

class Loop : public testing::Test {
 protected:
  void start(std::size_t batch_size, std::size_t replicas = 1, engine::QueueOptions options = {}) {
    std::vector<engine::RunnerFactory> factories(replicas);
    for (std::size_t i = 0; i < replicas; ++i) {
      factories[i] = [this, i] { return std::make_unique<FakeRunner>(scripts_.at(i)); };
    }
    scheduler_ = std::make_unique<engine::Scheduler>(model_, factories, batch_size, options);
  }

  Handle submit(const std::vector<int>& words, TranscribeOptions options = {.language = "en"}) {
    return submit_opener(audio::opener(numbered(words)), std::move(options));
  }

  // The numbers are no speech to a detector.
  Handle submit_opener(audio::Opener open, TranscribeOptions options = {.language = "en"}) {
    options.vad = false;
    return scheduler_->submit(std::move(open), std::move(options));
  }

  // One short recording for each word. None is read until all have been submitted.
  std::vector<Handle> submit_each(const std::vector<int>& words) {
    const auto gate = std::make_shared<std::latch>(1);
    std::vector<Handle> jobs;
    jobs.reserve(words.size());
    for (const int word : words) {
      const auto open = [gate, word](const audio::Abandoned& abandoned) {
        gate->wait();
        return audio::opener(numbered({word}))(abandoned);
      };
      jobs.push_back(submit_opener(open));
    }
    gate->count_down();
    return jobs;
  }

  void expect_right(const std::vector<int>& words) {
    EXPECT_EQ(submit(words)->get().text, join(words, " "));
  }

  FakeModel model_;
  std::array<Script, 2> scripts_;
  Script& script_ = scripts_[0];
  std::unique_ptr<engine::Scheduler> scheduler_;
};

TEST_F(Loop, AStagedRunGivesTheSameTextHoweverLittleItMayHold) {
  const auto words = count_from(1, 40);
  for (const bool stops_short : {false, true}) {
    for (const std::size_t bytes : {1, 600'000, 1 << 30}) {
      scheduler_.reset();
      scripts_[0].stops_after_one_word = stops_short;
      scripts_[0].stage_changes = 0;
      start(3, 1, {.staged_bytes = static_cast<std::size_t>(bytes)});
      const Transcript heard = submit(words, {})->get();
      EXPECT_EQ(heard.text, join(words, " ")) << bytes;
      EXPECT_EQ(heard.language, "l1");
      EXPECT_GE(scripts_[0].stage_changes, bytes == 1 ? 6 : 2);
    }
  }
}

TEST_F(Loop, DeliversALongRecordingInOrderOnItsOwnClock) {
  start(4);
  std::vector<Segment> streamed;
  std::vector<double> progress;
  const Transcript transcript =
      submit(count_from(1, 60),
             {.on_segment = [&](const Segment& segment) { streamed.push_back(segment); },
              .on_progress = [&](const Progress& now) { progress.push_back(now.transcribed); }})
          ->get();
  ASSERT_EQ(transcript.text, join(count_from(1, 60), " "));
  for (int i = 0; i < 60; ++i) EXPECT_NEAR(transcript.segments[i].start, i, 1e-9);
  EXPECT_EQ(streamed, transcript.segments);
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_EQ(progress.back(), 60);
  EXPECT_EQ(transcript.duration, 60);
}

TEST_F(Loop, DetectsTheLanguageOnceAndOnTheFirstSound) {
  start(4);
  EXPECT_EQ(submit({0, 0, 0, 0, 0, 7, 2, 3, 4, 5, 6, 8, 9, 1}, {})->get().language, "l7");
  EXPECT_EQ(script_.detections, 1);
}

TEST_F(Loop, LeavesTheLanguageToTheNextWindowWhileItIsInDoubt) {
  start(4);
  std::vector<int> words(30, 5);
  std::fill_n(words.begin(), 6, kMumble);
  EXPECT_EQ(submit(words, {})->get().language, "l5");
  EXPECT_EQ(script_.detections, 3);
  EXPECT_EQ(submit({kMumble}, {})->get().language, "l999");
}

TEST_F(Loop, CanDetectTheLanguageOfEachWindow) {
  start(4);
  std::vector<int> words(30, 5);
  words[0] = 7;
  const Transcript transcript = submit(words, {.language_per_window = true})->get();
  EXPECT_EQ(transcript.segments.front().language, "l7");
  EXPECT_EQ(transcript.segments.back().language, "l5");
  EXPECT_EQ(transcript.language, "l5");
}

TEST_F(Loop, CountsTheRowsThatFitAgainForWiderBeams) {
  script_.on_admit = [](const auto& rows) {
    if (std::ranges::any_of(rows, [](const auto& row) { return row[0] > 100; })) {
      EXPECT_LE(rows.size(), 2);
    }
  };
  start(8);
  const auto narrow = submit(count_from(1, 60));
  EXPECT_EQ(submit(count_from(101, 60), {.language = "en", .beam_size = 4})->get().text,
            join(count_from(101, 60), " "));
  EXPECT_EQ(narrow->get().text, join(count_from(1, 60), " "));
}

TEST_F(Loop, SparesTheModelWhatCannotHoldSpeech) {
  start(4);
  for (const std::size_t count : {0, 1, 160, 160000}) {
    const auto transcript =
        submit_opener(audio::opener(Samples{std::vector(count, 0.25F)}), {})->get();
    EXPECT_EQ(transcript,
              (Transcript{.duration = audio::seconds(static_cast<std::int64_t>(count))}));
  }
  EXPECT_EQ(script_.largest_batch, 0);
}

TEST_F(Loop, ContinuesAWindowThatStoppedShort) {
  script_.stops_after_one_word = true;
  start(2);
  expect_right(count_from(1, 20));
}

TEST_F(Loop, FillsBatchesFromDifferentInputs) {
  start(16);
  const auto jobs = submit_each(count_from(1, 40));
  for (int i = 0; i < 40; ++i) EXPECT_EQ(jobs[i]->get().text, std::to_string(i + 1));
  EXPECT_EQ(script_.largest_batch, 16);
}

TEST_F(Loop, ReadsOnlyABoundedWayAhead) {
  std::atomic<int> opened = 0;
  int furthest = 0;
  script_.on_admit = [&](const auto&) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));  // Lets the reader run ahead.
    furthest = std::max(furthest, opened - script_.windows_done);
  };
  start(2);
  std::vector<Handle> jobs(100);
  for (auto& job : jobs) {
    const auto open = [&](const audio::Abandoned& abandoned) {
      ++opened;
      return audio::opener(numbered({4}))(abandoned);
    };
    job = submit_opener(open);
  }
  for (const auto& job : jobs) job->wait();
  EXPECT_LE(furthest, 2 + 8 + 1);  // In flight, waiting, and in the reader's hand.
}

TEST_F(Loop, InterleavedAShortRecordingPassesALongOne) {
  start(2, 1, {.interleave = 4});
  std::latch at_work(1);
  std::latch resume(1);
  std::vector<int> order;
  script_.on_admit = [&](const auto& rows) {
    if (order.empty()) at_work.count_down();
    resume.wait();
    for (const auto& row : rows) {
      if (std::ranges::count(order, row.front()) == 0) order.push_back(row.front());
    }
  };
  const Handle long_one = submit(count_from(1, 200));
  at_work.wait();
  std::atomic<bool> is_read = false;
  const Handle clip =
      submit({500}, {.language = "en", .on_progress = [&](auto) { is_read = true; }});
  EXPECT_TRUE(eventually([&] { return is_read.load(); })) << "though the look-ahead is full";
  resume.count_down();
  EXPECT_EQ(clip->get().text, "500");
  EXPECT_EQ(long_one->get().text, join(count_from(1, 200), " "));
  EXPECT_LE(std::ranges::find(order, 500) - order.begin(), 4);
}

TEST_F(Loop, InterleavedShortRecordingsDoNotStarveALongOne) {
  start(2, 1, {.interleave = 8});
  std::latch all_submitted(1);
  script_.on_admit = [&](const auto& /*rows*/) { all_submitted.wait(); };
  std::atomic<int> done_before = 0;
  const Handle long_one =
      submit(count_from(1, 40), {.language = "en", .on_segment = [&](const auto&) {
                                   done_before = script_.windows_done.load();
                                 }});
  std::vector<Handle> clips(200);
  for (Handle& clip : clips) clip = submit({500, 501, 502});
  all_submitted.count_down();
  for (const Handle& clip : clips) EXPECT_EQ(clip->get().text, "500 501 502");
  long_one->wait();
  EXPECT_LT(done_before, 150);
}

TEST_F(Loop, ReleasesTheCacheWhenTheQueueDrainsAndNotBefore) {
  int releases_at_work = 0;
  script_.on_admit = [&](const auto&) { releases_at_work = script_.releases; };
  start(2);
  expect_right(count_from(1, 40));
  EXPECT_EQ(releases_at_work, 0);
  EXPECT_TRUE(eventually([&] { return script_.releases == 1; }));
}

TEST_F(Loop, ShrinksTheBatchAndReleasesTheCacheWhenMemoryRunsOut) {
  int failures = 0;
  script_.on_admit = [&](const auto& rows) {
    EXPECT_GE(script_.releases, failures);
    if (rows.size() <= 2) return;
    ++failures;
    throw std::bad_alloc();
  };
  start(16);
  expect_right(count_from(1, 300));
  EXPECT_EQ(script_.largest_batch, 2);
  EXPECT_THAT(failures, testing::AllOf(testing::Ge(1), testing::Le(8))) << "the size is remembered";
}

TEST_F(Loop, AWindowAtFaultFailsAlone) {
  script_.on_admit = [](const auto& rows) {
    if (std::ranges::count(rows, std::vector{5}) > 0) fail(ErrorCode::internal, "poison");
  };
  start(8);
  const auto jobs = submit_each(count_from(1, 12));
  for (int i = 0; i < 12; ++i) {
    if (i == 4) {
      EXPECT_THAT([&] { return jobs[i]->get(); }, fails_with(ErrorCode::internal, "poison"));
    } else {
      EXPECT_EQ(jobs[i]->get().text, std::to_string(i + 1));
    }
  }
}

TEST_F(Loop, AnUnreadableInputOrAThrowingCallbackFailsAlone) {
  start(4);
  const auto unreadable = scheduler_->submit(audio::opener(Samples{.rate = 1}), {});
  const auto throwing =
      submit({1, 2}, {.on_segment = [](const Segment&) { throw std::logic_error("mine"); }});
  expect_right({1, 2, 3});
  EXPECT_THAT([&] { return unreadable->get(); }, fails_with(ErrorCode::bad_audio, "1 Hz"));
  EXPECT_THAT([&] { return throwing->get(); }, fails_with(ErrorCode::internal, "mine"));
}

TEST_F(Loop, CancellingFreesTheWorkAndSilencesTheCallbacks) {
  std::latch submitted(1);
  script_.on_admit = [&](const auto&) { submitted.wait(); };
  start(2);
  int segments = 0;
  Handle job;
  job = submit(count_from(1, 400), {.on_segment = [&](const Segment&) {
                 ++segments;
                 job->fail({ErrorCode::cancelled, "enough"});
               }});
  submitted.count_down();
  EXPECT_THAT([&] { return job->get(); }, fails_with(ErrorCode::cancelled, "enough"));
  expect_right({1, 2, 3});
  EXPECT_EQ(segments, 1);
  EXPECT_LT(script_.windows_done, 10);
}

TEST_F(Loop, DestructionEndsEveryJob) {
  script_.on_admit = [](const auto&) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  };
  start(2);
  const auto jobs = submit_each(count_from(1, 200));
  ASSERT_TRUE(eventually([&] { return script_.largest_batch > 0; }));
  scheduler_.reset();
  for (const auto& job : jobs) EXPECT_TRUE(job->ended());
  EXPECT_THAT([&] { return jobs.back()->get(); }, fails_with(ErrorCode::cancelled, "destroyed"));
}

TEST_F(Loop, ACommandWaitsForTheRowsAndTheWorkGoesOn) {
  start(4);
  const auto job = submit(count_from(1, 400));
  for (int i = 0; i < 20; ++i) {
    scheduler_->with_each_runner([](engine::Runner& runner) { runner.unload(Part::encoder); });
  }
  EXPECT_EQ(job->get().text, join(count_from(1, 400), " "));
  EXPECT_EQ(script_.rows_at_unload, 0);
}

TEST_F(Loop, ADeadReplicaLosesNoWork) {
  scripts_[1].on_admit = [](const auto&) { fail(ErrorCode::internal, "dead"); };
  start(4, 2);
  for (int round = 0; round < 5; ++round) expect_right(count_from(1, 100));
}

TEST_F(Loop, ServesManyThreads) {
  start(4, 2);
  std::vector<std::jthread> callers(8);
  for (int caller = 0; caller < 8; ++caller) {
    callers[caller] = std::jthread([this, caller] {
      for (int round = 1; round <= 10; ++round) {
        expect_right(count_from((100 * caller) + round, round));
      }
    });
  }
}

}  // namespace
}  // namespace pinna::test
