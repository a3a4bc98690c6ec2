#include <future>

#include "devices/fixture.hpp"
#include "nn/replays.hpp"
#include "support/errors.hpp"
#include "support/log_lines.hpp"

namespace pinna::test {
namespace {

ModelOptions graphed(const char* model, int batch_size = 3) {
  return {.model = random_checkpoint(model), .device = "sim:2", .batch_size = batch_size};
}

// The first window takes several passes, and meanwhile wider beams join, so the cache grows.
std::vector<std::string> transcribe_a_mixed_batch(const ModelOptions& options, int widest_beam) {
  Transcriber transcriber(options);
  std::vector<Job> jobs;
  for (int i = 0; i < 7; ++i) {
    Samples clip = sample_audio();
    clip.values.resize(std::size_t{9000} * (i + 1));
    jobs.push_back(transcriber.submit(clip, {.timestamps = i % 2 == 0,
                                             .word_timestamps = true,
                                             .vad = false,
                                             .safeguards = i == 0,
                                             .beam_size = i == 1 || i == 2 ? 1 : widest_beam}));
  }
  std::vector<std::string> texts(jobs.size());
  for (std::size_t i = 0; i < jobs.size(); ++i) texts[i] = render(Format::srt, "", jobs[i].get());
  EXPECT_EQ(transcriber.statistics().replicas.at(0).failed_batches, 0);
  return texts;
}

TEST_F(SimulatedGraphs, AreOnByDefaultAndGiveTheEagerText) {
  for (const int widest_beam : {1, 3}) {
    ModelOptions options = graphed("whisper_english");
    const auto replayed = transcribe_a_mixed_batch(options, widest_beam);
    EXPECT_THAT(replayed, testing::Contains(testing::Ne("")));
    EXPECT_GT(sim::report(2).graph_launches, 20);
    EXPECT_THAT(touched(), testing::ElementsAre(2));
    sim::reset();
    options.no_graphs = true;
    EXPECT_EQ(transcribe_a_mixed_batch(options, widest_beam), replayed);
    EXPECT_EQ(sim::report(2).graph_captures, 0);
  }
}

TEST_F(SimulatedGraphs, ThatFailOrDifferAreGivenUpWithOneWarning) {
  using enum sim::GraphFault;
  for (const char* model : {"whisper_short", "parakeet_tdt"}) {
    const auto hear = [&](sim::GraphFault fault) {
      sim::reset();
      sim::spoil_graphs(2, fault);
      Transcriber transcriber(graphed(model));
      transcribe_together(transcriber, clips(3, 30000));
      return transcribe_together(transcriber, clips(5, 40000));
    };
    const auto right = hear(none);
    for (const auto& [fault, cause] :
         {std::pair(cannot_capture, "captur"), {loses_work, "differs"}, {no_memory, "memory"}}) {
      const LogLines warnings(LogLevel::warning);
      EXPECT_EQ(hear(fault), right) << model << cause;
      EXPECT_THAT(warnings.with("without graphs"), testing::ElementsAre(testing::HasSubstr(cause)));
      EXPECT_LE(sim::report(2).graph_launches, 1);
    }
  }
}

TEST_F(SimulatedGraphs, SurviveAFailedAllocationAnywhere) {
  for (const char* model : {"whisper_short", "parakeet_tdt"}) {
    const auto hear = [&, audio = clips(2, 20000)](std::size_t failing) {
      sim::reset();
      ModelOptions options = graphed(model);
      options.graphs = true;
      Transcriber transcriber(options);
      const std::size_t loading = sim::report(2).allocations;
      if (failing > 0) sim::fail_allocation(2, failing);
      const auto texts = transcribe_together(transcriber, audio);
      return std::pair(texts, sim::report(2).allocations - loading);
    };
    const auto [right, allocations] = hear(0);
    for (std::size_t failing = 1; failing < allocations; failing += allocations / 30) {
      ASSERT_EQ(hear(failing).first, right) << model << failing;
      ASSERT_EQ(sim::report(2).out_of_memory, 1);
    }
  }
}

TEST_F(SimulatedGraphs, TakeTheRoomOfCachedMemory) {
  const DeviceScope scope(Device::parse("sim:2"), Stream::own);
  const nn::Context context(scope, at::kFloat, nullptr);
  const at::Tensor sum = context.empty({1}).zero_();
  sim::set_capacity(2, 600000);
  nn::GraphState use{.is_on = true};
  nn::Replays replays(use);
  for (int step = 0; step < 2; ++step) {
    replays.run(context, {}, {&sum, 1}, [&] { sum.add_(context.empty({100000}).fill_(1)[0]); });
  }
  EXPECT_THAT(context.download(sum), testing::ElementsAre(2));
  EXPECT_EQ(sim::report(2).out_of_memory, 1);
  EXPECT_EQ(sim::report(2).graph_launches, 2);
  replays.forget();
}

TEST_F(SimulatedGraphs, AreNotDestroyedDuringAnotherThreadsCapture) {
  const DeviceScope scope(Device::parse("sim:2"), Stream::own);
  auto earlier = device::capture(scope, nullptr, [] {});
  std::future<void> destroyed;
  const auto later = device::capture(scope, nullptr, [&] {
    destroyed = std::async(std::launch::async, [&] { earlier.reset(); });
    EXPECT_EQ(destroyed.wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);
  });
  destroyed.get();
}

TEST_F(SimulatedGraphs, AreKeptBetweenJobsWhileTheModelIsWarm) {
  ModelOptions options = graphed("whisper_short");
  options.keep_warm = 3600;
  Transcriber transcriber(options);
  const auto first = transcribe_together(transcriber, clips(3, 30000));
  const std::size_t captures = sim::report(2).graph_captures;
  EXPECT_GT(captures, 0);
  for (int job = 0; job < 3; ++job)
    EXPECT_EQ(transcribe_together(transcriber, clips(3, 30000)), first);
  EXPECT_EQ(sim::report(2).graph_captures, captures);
}

TEST_F(SimulatedGraphs, AreRefusedWhereTheyWouldDoNothing) {
  EXPECT_THAT(
      [] {
        return Transcriber(
            {.model = random_checkpoint("whisper_short"), .device = "cpu", .graphs = true});
      },
      fails_with(ErrorCode::invalid_argument, "graphs", "cpu"));
  EXPECT_THAT(
      [] {
        return Transcriber(
            {.model = random_checkpoint("wav2vec2_base"), .device = "sim:2", .graphs = true});
      },
      fails_with(ErrorCode::invalid_argument, "graphs", "Whisper"));
}

TEST_F(SimulatedGraphs, FailTheSelfTestIfTheyAreSpoilt) {
  const auto failed = [] {
    std::vector<std::string> names;
    for (const DeviceCheck& check : check_device(Device::parse("sim:2"))) {
      if (!check.passed) names.push_back(check.name);
    }
    return names;
  };
  EXPECT_THAT(failed(), testing::IsEmpty());
  sim::spoil_graphs(2, sim::GraphFault::loses_work);
  EXPECT_THAT(failed(), testing::ElementsAre("graph in f32"));
  EXPECT_THAT(touched(), testing::ElementsAre(2));
}

}  // namespace
}  // namespace pinna::test
