// On a GPU, these counts decide the speed.

#include "devices/fixture.hpp"
#include "models/speakers/speaker_models.hpp"
#include "runner/rescoring.hpp"
#include "runner/voices.hpp"
#include "support/log_lines.hpp"

namespace pinna::test {
namespace {

class Counts : public SimulatedGraphs {
 protected:
  static ModelOptions warm(const char* model, int batch_size = 8) {
    return {.model = random_checkpoint(model),
            .device = "sim:2",
            .batch_size = batch_size,
            .keep_warm = 3600};
  }

  static std::size_t steps_of(const Transcriber& transcriber) {
    const Statistics statistics = transcriber.statistics();
    std::size_t steps = 0;
    for (const auto& [size, count] : statistics.replicas.at(0).batch_sizes) steps += count;
    return steps;
  }

  struct Cost {
    sim::Report device;
    std::size_t steps;
    std::size_t batches;
  };

  /// Of the second of two equal jobs, which finds its graphs captured.
  static Cost cost_of(const ModelOptions& options, const std::vector<Samples>& audio,
                      const TranscribeOptions& asked = {}) {
    Transcriber transcriber(options);
    transcribe_together(transcriber, audio, asked);
    const std::size_t earlier = steps_of(transcriber);
    const LogLines log(LogLevel::debug);
    sim::reset();
    transcribe_together(transcriber, audio, asked);
    return {sim::report(2), steps_of(transcriber) - earlier, log.with("took a batch of").size()};
  }
};

TEST_F(Counts, AWhisperStepIsOneLaunchAndOneSmallDownload) {
  const ModelOptions options = warm("whisper_english");
  const std::vector<Samples> audio = clips(2, 20000);
  for (const TranscribeOptions& asked :
       {TranscribeOptions{}, {.beam_size = 3}, {.hotwords = {"bad cab"}}}) {
    const auto [device, steps, batches] = cost_of(options, audio, asked);
    ASSERT_GE(steps, 20);
    ASSERT_EQ(batches, 1);
    constexpr std::size_t kEncoder = 100;
    EXPECT_LE(device.operators, kEncoder + (4 * steps));
    EXPECT_GE(device.graph_launches, steps);
    EXPECT_LE(device.synchronizations, steps);
    EXPECT_LE(device.downloaded_bytes, 25000 * steps);
  }
}

TEST_F(Counts, SoIsAStepOfCanaryAndOfQwen) {
  for (const char* model : {"canary", "qwen3_asr"}) {
    const auto [device, steps, batches] = cost_of(warm(model), clips(2, 20000));
    ASSERT_GE(steps, 20);
    constexpr std::size_t kEncoder = 400;
    EXPECT_LE(device.operators, kEncoder + (4 * steps)) << model;
    // A window's prompt or alignment is one more launch.
    EXPECT_THAT(device.graph_launches,
                testing::AllOf(testing::Ge(steps - 1), testing::Le(steps + 2)))
        << model;
    EXPECT_LE(device.synchronizations, steps + 1) << model;  // The last alignment is awaited.
  }
}

TEST_F(Counts, AligningWhispersTextTakesNoWaitOfItsOwn) {
  Transcriber transcriber({.model = kWhisper, .device = "sim:2", .keep_warm = 3600});
  const Transcript heard = transcriber.transcribe(kSample, {.word_timestamps = true});
  EXPECT_LE(sim::report(2).synchronizations,
            steps_of(transcriber) + sim::report(2).graph_captures + 2);  // And one for each part.
  const Transcript right =
      Transcriber({.model = kWhisper, .device = "cpu", .precision = Precision::f32})
          .transcribe(kSample, {.word_timestamps = true});
  EXPECT_EQ(render(Format::srt, "", heard), render(Format::srt, "", right));
}

TEST_F(Counts, WhisperEncodesInFullBatchesThoughItsRowsLeaveOneByOne) {
  Transcriber transcriber(warm("whisper_short"));
  const LogLines log(LogLevel::debug);
  std::vector<Job> jobs;
  std::latch submitted(1);
  for (const Samples& clip : clips(24, 40000)) {
    // These options take different numbers of steps.
    jobs.push_back(
        transcriber.submit(clip, {.timestamps = jobs.size() % 2 == 0,
                                  .word_timestamps = jobs.size() % 3 == 0,
                                  .vad = false,
                                  .safeguards = false,
                                  .on_progress = [&](const Progress&) { submitted.wait(); }}));
  }
  submitted.count_down();
  for (const Job& job : jobs) EXPECT_NO_THROW(std::ignore = job.get());
  EXPECT_THAT(log.with("took a batch of"), testing::SizeIs(testing::AnyOf(3, 4, 5)));
}

TEST_F(Counts, ATransducerWaitsOnlyEveryManySteps) {
  const auto [device, steps, batches] = cost_of(warm("parakeet_tdt"), clips(4, 480000));
  ASSERT_EQ(batches, 1);
  EXPECT_LE(device.synchronizations, 25);
  EXPECT_GE(device.graph_launches, steps);
  EXPECT_LE(device.operators, 400);
}

TEST_F(Counts, ACtcBatchIsOneWaitAndItsOperatorsDoNotGrowWithItsWindows) {
  for (const char* model : {"wav2vec2_base", "wav2vec2_large", "parakeet_ctc", "sensevoice"}) {
    const sim::Report two = cost_of(warm(model), clips(2, 20000)).device;
    const auto [eight, steps, batches] = cost_of(warm(model), clips(8, 20000));
    ASSERT_EQ(batches, 1);
    EXPECT_EQ(eight.synchronizations, 1) << model;
    EXPECT_LE(eight.operators, two.operators + 8) << model;
  }
}

TEST_F(Counts, NoRecordingBringsANewShapeOfConvolution) {
  for (const char* model : {"parakeet_ctc", "parakeet_tdt", "sensevoice"}) {
    sim::reset();
    Transcriber transcriber(warm(model));
    const std::size_t planned = sim::report(2).planned_shapes;
    ASSERT_EQ(planned > 0, std::string_view(model).starts_with("parakeet"));
    for (const std::size_t count : {11, 2, 5, 7})
      transcribe_together(transcriber, clips(count, 5000 * count));
    EXPECT_EQ(sim::report(2).planned_shapes, planned) << model;
  }
}

TEST_F(Counts, ALanguageModelWaitsOnceForAllThePiecesOfItsLogits) {
  const auto cost_with = [](std::size_t samples) {
    ModelOptions options = warm("wav2vec2_base");
    options.device = "cpu";
    options.lm = random_checkpoint("gpt2");
    options.lm_device = "sim:2";
    return cost_of(options, clips(1, samples), {.nbest = 2}).device;
  };
  const sim::Report few = cost_with(20000);
  const sim::Report many = cost_with(460000);
  ASSERT_GT(many.downloaded_bytes, 200 * sizeof(float));  // Several pieces.
  EXPECT_EQ(many.synchronizations, few.synchronizations);
  EXPECT_EQ(many.unpinned_downloads, 0);
}

TEST(Rescoring, GathersWindowsAndReadsTheirScoresAStepLater) {
  runner::Rescoring rescoring([](std::int32_t token) { return std::to_string(token); });
  std::vector<std::size_t> batches;
  std::size_t waits = 0;
  const auto score = [&](search::Rescorer::Lists lists) {
    batches.push_back(lists.size());
    return [&waits, count = 2 * lists.size()] {
      ++waits;
      std::vector<double> logprobs(count);
      for (std::size_t i = 0; i < count; i += 2) logprobs[i] = -100;  // The second text wins.
      return logprobs;
    };
  };
  const std::vector windows(
      5, inference::Window{{}, {}, {.lm = {.weights = {.weight = 1}, .rescores = true}}});
  const auto step = [&](std::optional<std::size_t> finished, bool may_wait) {
    runner::Rescoring::Finished decoded;
    if (finished) {
      const auto says = [](int token) { return search::Hypothesis{{{0, 1, {{token}}}}}; };
      decoded.push_back(
          {&windows.at(*finished), {.segments = {}, .hypotheses = {says(1), says(2)}}});
    }
    std::vector<std::ptrdiff_t> ranked;
    for (const auto& [window, result] : rescoring.step(decoded, score, {may_wait, 3})) {
      EXPECT_EQ(result.hypotheses.at(0).text, "2");
      ranked.push_back(window - windows.data());
    }
    return ranked;
  };
  for (const std::size_t window : {0, 1, 2}) EXPECT_THAT(step(window, true), testing::IsEmpty());
  EXPECT_EQ(waits, 0);
  rescoring.drop(&windows[1]);
  EXPECT_THAT(step(3, true), testing::ElementsAre(0, 2));
  int steps = 0;
  while (steps < 100 && step({}, true).empty()) ++steps;
  EXPECT_LT(steps, 40) << "a lone window waits only so long";
  EXPECT_THAT(step(4, false), testing::ElementsAre(4));
  EXPECT_THAT(batches, testing::ElementsAre(3, 1, 1));
}

TEST_F(Counts, ASpeakerModelWaitsOnceForAllTheGroupsOfABatch) {
  const auto model = speakers::open_resemblyzer();
  const DeviceScope scope(Device::parse("sim:2"), Stream::own);
  const nn::Context context(scope, at::kFloat, nullptr);
  const auto network = model.load({context, *model.checkpoint()});
  auto in_small_groups = model;
  in_small_groups.rows_for_accelerator = 2;
  const inference::Window window{.samples = sample_audio().values};
  const speakers::VoicePlan voice_plan{{}, {{{0, speakers::kClipSamples}}}};
  sim::reset();
  const auto wait = runner::embed(context, in_small_groups, *network, std::array{&window},
                                  {std::vector(5, voice_plan)});
  EXPECT_EQ(sim::report(2).synchronizations, 0);
  EXPECT_EQ(wait().at(0).size(), 5);
  EXPECT_EQ(sim::report(2).synchronizations, 1);
  EXPECT_EQ(sim::report(2).unpinned_downloads, 0);
}

TEST_F(Counts, WeightsGoUpInTheirStoredType) {
  const Transcriber transcriber(warm("whisper_turbo"));
  EXPECT_LT(sim::report(2).uploaded_bytes, sim::report(2).live_bytes * 3 / 4);
}

TEST_F(Counts, ANewTranscriberTakesOverTheStreamOfAnEarlierOne) {
  for (int round = 0; round < 3; ++round) const Transcriber transcriber(warm("wav2vec2_base"));
  EXPECT_LE(sim::report(2).streams, 1);
}

}  // namespace
}  // namespace pinna::test
