#include "engine/scheduler.hpp"

#include <gtest/gtest.h>

#include <latch>

#include "base/error.hpp"
#include "speakers/options.hpp"
#include "support/errors.hpp"
#include "support/fake_transcriber.hpp"
#include "support/log_lines.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

using Handle = std::shared_ptr<engine::JobState>;

class Loop : public testing::Test {
 protected:
  void start(std::size_t batch_size, std::size_t replicas = 1,
             engine::QueueOptions options = {.readers = 3}) {
    options.patience = kEndlessPatience;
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
    search::WindowOptions planned = inference::window_options(model_, {}, options);
    planned.speakers = speakers::diarization_options(
        options, {.width = 1, .within_speaker = 1, .has_segmentation = true});
    return scheduler_->submit({std::move(open), planned, options.on_segment, options.on_progress});
  }

  // One short recording for each word. None is read until all have been submitted.
  std::vector<Handle> submit_each(const std::vector<int>& words) {
    const auto gate = std::make_shared<std::latch>(1);
    std::vector<Handle> jobs;
    jobs.reserve(words.size());
    for (const int word : words) {
      const auto open = [gate, word](const audio::Signals& signals) {
        gate->wait();
        return audio::opener(numbered({word}))(signals);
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
      start(3, 1, {.readers = 2, .staged_bytes = static_cast<std::size_t>(bytes)});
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
  const Transcript doubtful = submit({kMumble}, {})->get();
  EXPECT_EQ(doubtful.language, "l999");
  EXPECT_THAT(doubtful.warnings, testing::ElementsAre(testing::HasSubstr("of only 25%")));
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

TEST_F(Loop, BesideAnAcceleratorTheTextIsTheSameAndTheCacheIsKeptToTheEnd) {
  const auto words = count_from(1, 60);
  script_.is_accelerated = true;
  for (const bool stops_short : {false, true}) {
    scheduler_.reset();
    script_.stops_after_one_word = stops_short;
    script_.releases = 0;
    start(3);
    std::vector<std::string> streamed;
    const auto note = [&](const Segment& segment) {
      streamed.push_back(segment.text);
      EXPECT_EQ(script_.releases, 0);
      std::this_thread::yield();
    };
    const Transcript heard = submit(words, {.on_segment = note})->get();
    EXPECT_EQ(heard.text, join(words, " "));
    EXPECT_EQ(join(streamed, " "), heard.text);
    EXPECT_EQ(heard.language, "l1");
    EXPECT_TRUE(eventually([&] { return script_.releases == 1; }));
  }
}

TEST_F(Loop, SpeakerModelsNeverDrainAnAcceleratorAndLoseNoWindowInAFailure) {
  script_.is_accelerated = true;
  // Words get turns too, so pauses are needed to show a window's voice.
  std::vector<int> words;
  for (const int word : count_from(1, 450)) words.insert(words.end(), {0, word});
  const auto turns = [&] {
    const Transcript heard = submit(words, {.language = "en", .speakers = "auto"})->get();
    EXPECT_EQ(heard.text, join(count_from(1, 450), " "));
    return heard.turns;
  };
  // A row stays in flight until a full batch of voices has been read, however slow the readers are.
  const auto opened = std::make_shared<std::atomic<int>>(0);
  script_.on_admit = [opened](const auto&) {
    ++*opened;
    EXPECT_TRUE(eventually([&] { return *opened >= 8; }));
  };
  start(4);
  std::vector<Handle> jobs{submit({3})};
  EXPECT_TRUE(eventually([&] { return *opened > 0; }));
  const auto open = [opened](const audio::Signals& signals) {
    ++*opened;
    return audio::opener(numbered({3}))(signals);
  };
  while (jobs.size() < 8)
    jobs.push_back(submit_opener(open, {.language = "en", .speakers = "auto"}));
  for (const Handle& job : jobs) std::ignore = job->get();
  EXPECT_GT(script_.covered_waits, 0);
  const auto expected = turns();
  EXPECT_THAT(expected, testing::Optional(testing::SizeIs(testing::Gt(8))));
  EXPECT_EQ(script_.draining_waits, 0);
  script_.on_voices = [waits = 0]() mutable {
    if (++waits == 4) fail(ErrorCode::out_of_memory, "no room");
  };
  EXPECT_EQ(turns(), expected);
}

TEST_F(Loop, AnAcceleratorGoesOnBesideASlowCallbackButNotWithoutBound) {
  script_.is_accelerated = true;
  start(8);
  std::latch gate(1);
  std::atomic<bool> is_blocked = false;
  const auto block = [&](const Segment&) {
    is_blocked = true;
    gate.wait();
  };
  const auto slow = submit({1}, {.language = "en", .on_segment = block});
  EXPECT_TRUE(eventually([&] { return is_blocked.load(); }));
  const auto other = submit({2, 3});
  EXPECT_TRUE(eventually([&] { return other->ended(); }));

  const auto words = count_from(1, 600);
  const auto long_one = submit(words, {.language = "en", .on_segment = block});
  EXPECT_TRUE(eventually([&] { return script_.windows_done >= 8; }));
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_LE(script_.windows_done, 40);
  gate.count_down();
  EXPECT_EQ(long_one->get().text, join(words, " "));
  EXPECT_EQ(slow->get().text, "1");
}

// The worker lets the readers get as far ahead as they may before each of its batches.
TEST_F(Loop, ReadsOnlyABoundedWayAhead) {
  constexpr int kAll = 100;
  constexpr int kWaiting = 4;  // Those of a second each that fill a batch of one window of 4 s.
  std::atomic<int> opened = 0;
  std::atomic<int> admitted = 0;
  script_.on_admit = [&](const auto&) {
    ++admitted;
    EXPECT_TRUE(eventually([&] { return opened >= std::min(kAll, admitted + kWaiting); }));
  };
  start(1);
  std::vector<Handle> jobs(kAll);
  for (auto& job : jobs) {
    job = submit_opener([&](const audio::Signals& signals) {
      // One may have been taken and not yet admitted, and each reader may hold one.
      EXPECT_LE(++opened, admitted + kWaiting + 1 + 3);
      return audio::opener(numbered({4}))(signals);
    });
  }
  for (const auto& job : jobs) EXPECT_EQ(job->get().text, "4");
}

TEST(Readers, AreAsManyAsTheThreadsWithinTheMemoryLimit) {
  EXPECT_EQ(api::queue_options({.threads = 1}).readers, 2);
  EXPECT_EQ(api::queue_options({.threads = 64}).readers, 16);
  EXPECT_EQ(api::queue_options({.threads = 64, .memory_limit = 1 << 30}).readers, 4);
}

TEST_F(Loop, ReadsSeveralRecordingsAtOnce) {
  start(4);
  std::atomic<int> being_opened = 0;
  std::vector<Handle> jobs(3);
  for (Handle& job : jobs) {
    job = submit_opener([&](const audio::Signals& signals) {
      ++being_opened;
      EXPECT_TRUE(eventually([&] { return being_opened == 3; }));
      return audio::opener(numbered({1, 2}))(signals);
    });
  }
  for (const Handle& job : jobs) EXPECT_EQ(job->get().text, "1 2");
}

// Its wake comes between the read that finds nothing and the end of that turn.
TEST_F(Loop, ASourceThatIsWokenDuringItsTurnIsReadAgain) {
  struct Hesitant final : audio::Source {
    audio::Flow read(audio::Tracks& out) override {
      if (!wake) return samples->read(out);
      std::exchange(wake, nullptr)();
      return audio::Flow::starved;
    }
    [[nodiscard]] std::optional<double> expected_duration() const override { return {}; }
    [[nodiscard]] audio::ReadReport report() const override { return {}; }

    std::function<void()> wake;
    std::unique_ptr<audio::Source> samples = audio::opener(numbered({1, 2}))({});
  };
  start(4);
  const Handle job = submit_opener([](const audio::Signals& signals) {
    auto source = std::make_unique<Hesitant>();
    source->wake = signals.wake;
    return source;
  });
  ASSERT_TRUE(job->wait_for(kDeadline));
  EXPECT_EQ(job->get().text, "1 2");
}

TEST_F(Loop, InterleavedAShortRecordingPassesALongOne) {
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
  start(2, 1, {.readers = 1, .interleave = 4});
  const Handle long_one = submit(count_from(1, 200));
  at_work.wait();
  // Its length is reported when it is opened, and again once its window is queued.
  std::atomic<int> reports = 0;
  const Handle clip = submit({500}, {.language = "en", .on_progress = [&](auto) { ++reports; }});
  EXPECT_TRUE(eventually([&] { return reports == 2; })) << "though the look-ahead is full";
  resume.count_down();
  EXPECT_EQ(clip->get().text, "500");
  EXPECT_EQ(long_one->get().text, join(count_from(1, 200), " "));
  EXPECT_LE(std::ranges::find(order, 500) - order.begin(), 4);
}

TEST_F(Loop, InterleavedShortRecordingsDoNotStarveALongOne) {
  start(2, 1, {.readers = 2, .interleave = 8});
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

TEST_F(Loop, AWindowInDoubtTakesTheLanguageOfTheOneBeforeWhateverTheBatch) {
  std::vector<int> words(12, 4);
  for (const auto& [word, count] : {std::pair(kMumble, 8), {4, 8}, {kForeign, 40}, {kMumble, 12}}) {
    words.insert(words.end(), count, word);
  }
  for (const std::size_t batch_size : {1, 8}) {
    scheduler_.reset();
    start(batch_size, 2);
    const Transcript heard = submit(words, {})->get();
    EXPECT_EQ(heard.text, join(words, " "));
    EXPECT_EQ(heard.language, "foreign");
    EXPECT_EQ(heard.segments.at(18).language, "");
    EXPECT_EQ(heard.segments.back().language, "foreign");
  }
}

TEST_F(Loop, ReleasesTheCacheWhenTheQueueDrainsAndNotBefore) {
  int releases_at_work = 0;
  script_.on_admit = [&](const auto&) { releases_at_work = script_.releases; };
  start(2);
  expect_right(count_from(1, 40));
  EXPECT_EQ(releases_at_work, 0);
  EXPECT_TRUE(eventually([&] { return script_.releases == 1; }));
}

TEST_F(Loop, KeepsTheCacheBetweenJobsUntilItHasBeenIdleLongEnough) {
  start(2, 1, {.readers = 2, .keep_warm = kEndlessPatience});
  for (int job = 0; job < 20; ++job) expect_right({1, 2});
  EXPECT_EQ(script_.releases, 0);

  scheduler_.reset();
  start(2, 1, {.readers = 2, .keep_warm = std::chrono::milliseconds(20)});
  expect_right({1, 2});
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
  const auto unreadable = submit_opener(audio::opener(Samples{.rate = 1}));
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
  script_.is_stuck = true;
  start(2);
  const auto jobs = submit_each(count_from(1, 200));
  ASSERT_TRUE(eventually([&] { return script_.largest_batch > 0; }));
  scheduler_.reset();
  for (const auto& job : jobs) {
    ASSERT_TRUE(job->ended());
    EXPECT_THAT([&] { return job->get(); }, fails_with(ErrorCode::cancelled, "destroyed"));
  }
}

// It is posted from within an admission, so there are rows for certain.
TEST_F(Loop, ACommandWaitsForTheRowsAndTheWorkGoesOn) {
  std::vector<std::future<void>> posted;
  script_.on_admit = [&](const auto&) {
    if (posted.empty())
      posted = scheduler_->post_to_runners(
          [](inference::Runner& runner) { runner.unload(Part::encoder); });
  };
  start(4);
  expect_right(count_from(1, 100));
  ASSERT_EQ(posted.at(0).wait_for(kDeadline), std::future_status::ready);
  EXPECT_EQ(script_.rows_at_unload, 0);
}

// The sound replica waits until the dead one has failed on a window alone.
TEST_F(Loop, ADeadReplicaLosesNoWork) {
  std::atomic<int> lone_failures = 0;
  scripts_[0].on_admit = [&](const auto&) {
    EXPECT_TRUE(eventually([&] { return lone_failures >= 2; }));
  };
  scripts_[1].on_admit = [&](const auto& rows) {
    lone_failures += rows.size() == 1 ? 1 : 0;
    fail(ErrorCode::internal, "dead");
  };
  start(4, 2);
  for (int round = 0; round < 3; ++round) expect_right(count_from(1, 100));
  EXPECT_GE(scheduler_->reports().at(1).statistics.failed_batches, 2);
}

TEST_F(Loop, PausesGrowWhileTheDeviceKeepsFailing) {
  const LogLines lines(LogLevel::warning);
  int failures = 5;
  script_.on_admit = [&](const auto&) {
    if (failures-- > 0) fail(ErrorCode::out_of_memory, "full");
  };
  start(1, 1, {.readers = 1, .first_pause = std::chrono::milliseconds(1)});
  EXPECT_EQ(submit_each({1, 2, 3}).back()->get().text, "3");
  using testing::EndsWith;
  EXPECT_THAT(lines.with("keeps failing"),
              testing::ElementsAre(EndsWith("0.001 s"), EndsWith("0.002 s"), EndsWith("0.004 s")));
}

TEST_F(Loop, ARestedReplicaComesBackThoughTheQueueNeverDrains) {
  scripts_[0].on_admit = [&](const auto&) {
    EXPECT_TRUE(eventually([&] { return scripts_[1].windows_done > 0; }));
  };
  int failures = 2;
  scripts_[1].on_admit = [&](const auto&) {
    if (failures-- > 0) fail(ErrorCode::internal, "not yet");
  };
  start(1, 2, {.readers = 1, .first_rest = std::chrono::milliseconds(1)});
  expect_right(count_from(1, 40));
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
