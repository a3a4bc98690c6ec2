// An accelerator takes another path through every family than the CPU does.

#include <ATen/ops/ones.h>

#include "base/file.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "devices/fixture.hpp"
#include "runner/late_time.hpp"
#include "support/errors.hpp"
#include "support/same_words.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

class Families : public SimulatedCheckpoints {
 protected:
  static ModelOptions on(const char* device, const char* model, int batch_size = 4) {
    return {.model = random_checkpoint(model),
            .device = device,
            .precision = Precision::f32,
            .batch_size = batch_size};
  }

  /// Each word with its times.
  static std::vector<Word> subtitles(const ModelOptions& options, const std::vector<Samples>& audio,
                                     TranscribeOptions asked) {
    asked.word_timestamps = true;
    asked.vad = asked.safeguards = false;
    Transcriber transcriber(options);
    std::vector<Job> jobs;
    jobs.reserve(audio.size());
    for (const Samples& clip : audio) jobs.push_back(transcriber.submit(clip, asked));
    std::vector<Word> words;
    for (const Job& job : jobs) std::ranges::copy(words_in(job.get()), std::back_inserter(words));
    EXPECT_EQ(transcriber.statistics().replicas.at(0).failed_batches, 0);
    return words;
  }

  static void expect_the_cpus(const char* model, const std::vector<Samples>& audio,
                              const TranscribeOptions& asked, int batch_size = 4) {
    const auto right = subtitles(on("cpu", model), audio, asked);
    EXPECT_GE(right.size(), audio.size());
    for (const bool eager : {false, true}) {
      ModelOptions options = on("sim:2", model, batch_size);
      options.no_graphs = eager;
      SCOPED_TRACE(concat(model, eager ? " without graphs" : ""));
      expect_same_words(subtitles(options, audio, asked), right);
    }
  }
};

TEST_F(Families, AllGiveTheCpusWordsAndTimesWithAndWithoutGraphs) {
  for (const char* model : {"whisper_short", "wav2vec2_base", "wav2vec2_large", "parakeet_ctc",
                            "parakeet_tdt", "sensevoice", "canary", "qwen3_asr"}) {
    expect_the_cpus(model, clips(7, 45000), {});
  }
}

// An accelerator masks these short windows, and expands the longer ones above.
TEST_F(Families, SoDoesWhisperWithMostOfItsPaddingThinned) {
  expect_the_cpus("whisper_short", clips(3, 16000), {});
}

TEST_F(Families, SoDoBeamsPromptsAndHotwords) {
  expect_the_cpus("whisper_turbo", clips(2, 45000),
                  {.beam_size = 3, .prompt = "ba dab cab", .hotwords = {"bad cab"}});
  expect_the_cpus("wav2vec2_base", clips(5, 20000), {.beam_size = 8, .hotwords = {"abc"}});
  expect_the_cpus("canary", clips(3, 30000), {.beam_size = 3, .hotwords = {"babe"}});
  expect_the_cpus("qwen3_asr", clips(3, 150000), {.beam_size = 3, .hotwords = {"bad cab"}});
}

TEST_F(Families, AnAlignerTouchesOnlyItsOwnDeviceAndGivesTheCpusTimes) {
  for (const char* model : {"canary", "qwen3_asr"}) {
    ModelOptions options = on("cpu", model);
    const auto estimated = subtitles(options, clips(2, 90000), {});
    options.aligner = random_checkpoint("wav2vec2_base");
    const auto right = subtitles(options, clips(2, 90000), {});
    EXPECT_TRUE(std::ranges::equal(right, estimated, {}, &Word::text, &Word::text));
    EXPECT_FALSE(std::ranges::equal(right, estimated, {}, &Word::start, &Word::start));
    options.aligner_device = "sim:3";
    sim::reset();
    expect_same_words(subtitles(options, clips(2, 90000), {}), right);
    EXPECT_THAT(touched(), testing::ElementsAre(3));
  }
}

TEST_F(Families, ATransducersBeamsShareABatchWithItsGreedyWindows) {
  const auto hear = [](const char* device) {
    Transcriber transcriber(on(device, "parakeet_tdt"));
    std::vector<Job> jobs;
    for (const Samples& clip : clips(6, 30000)) {
      TranscribeOptions options{.vad = false, .safeguards = false};
      if (jobs.size() % 2 == 1) options.hotwords = {"p7"}, options.nbest = 2;
      jobs.push_back(transcriber.submit(clip, options));
    }
    std::vector<std::string> texts;
    for (const Job& job : jobs) {
      texts.push_back(job.get().text);
      for (const NbestList& list : job.get().nbest) texts.push_back(list.alternatives.at(1).text);
    }
    return texts;
  };
  EXPECT_THAT(hear("sim:2"), testing::AllOf(testing::SizeIs(9), hear("cpu")));
}

TEST_F(Families, SoDoesABatchThatIsLargeEnoughToRunAsTwoHalves) {
  expect_the_cpus("whisper_short", clips(45, 40000), {.beam_size = 2}, 32);
}

TEST_F(Families, SenseVoiceHoldsSumsThatSixteenBitsCannot) {
  ModelOptions options = on("sim:2", "sensevoice_loud");
  Transcriber wide(options);
  options.precision = Precision::f16;
  Transcriber narrow(options);
  EXPECT_EQ(transcribe_together(narrow, clips(2, 20000)),
            transcribe_together(wide, clips(2, 20000)));
}

TEST_F(Families, NumbersThatAreNotFiniteAreAnErrorAndNeverText) {
  for (const char* model : {"whisper_short", "wav2vec2_base", "parakeet_tdt"}) {
    const Scratch spoilt;
    fs::copy(random_checkpoint(model), spoilt.path());
    std::string weights = read_file(spoilt / "model.safetensors");
    std::fill(weights.begin() + (std::ssize(weights) / 2), weights.end(), '\xFF');
    spoilt.write("model.safetensors", weights);
    Transcriber transcriber({.model = spoilt.path(), .device = "sim:2"});
    for (const int beam_size : {1, model == std::string("parakeet_tdt") ? 1 : 3}) {
      EXPECT_THAT(
          [&] { transcribe_together(transcriber, clips(1, 20000), {.beam_size = beam_size}); },
          fails_with(ErrorCode::internal, "not finite"))
          << model << beam_size;
    }
  }
}

TEST_F(Families, ACancelledJobLeavesTheOthersOfItsBatchAlone) {
  for (const char* model : {"whisper_short", "parakeet_tdt", "wav2vec2_base"}) {
    const std::vector<Samples> audio = clips(6, 40000);
    Transcriber transcriber(on("sim:2", model));
    const auto right = transcribe_together(transcriber, audio);
    const TranscribeOptions plain{.timestamps = false, .vad = false, .safeguards = false};
    for (std::size_t operators = 1; operators < 1000; operators *= 4) {
      sim::reset();
      std::vector<Job> jobs;
      jobs.reserve(audio.size());
      for (const Samples& clip : audio) jobs.push_back(transcriber.submit(clip, plain));
      ASSERT_TRUE(eventually(
          [&] { return sim::report(2).operators >= operators || jobs.back().wait_for({}); }));
      for (std::size_t i = 0; i < jobs.size(); i += 2) jobs[i].cancel();
      for (std::size_t i = 1; i < jobs.size(); i += 2) EXPECT_EQ(jobs[i].get().text, right[i]);
    }
    EXPECT_EQ(transcriber.statistics().replicas.at(0).failed_batches, 0);
  }
}

TEST_F(Families, TheBatchFollowsTheFreeMemoryUnlessItIsGiven) {
  const Scratch turbo;
  auto config = nlohmann::json::parse(read_file(random_checkpoint("whisper_turbo/config.json")));
  config.update({{"d_model", 1280},
                 {"encoder_layers", 32},
                 {"decoder_layers", 4},
                 {"encoder_attention_heads", 20},
                 {"decoder_attention_heads", 20},
                 {"encoder_ffn_dim", 5120},
                 {"decoder_ffn_dim", 5120},
                 {"max_target_positions", 448},
                 {"vocab_size", 51866}});
  fs::copy(random_checkpoint("whisper_turbo"), turbo.path());
  turbo.write("config.json", config.dump());
  const auto batch_on = [&](const char* device, std::size_t gibibytes, int given = 0) {
    sim::set_capacity(2, gibibytes << 30U);
    return Transcriber({.model = turbo.path(),
                        .device = device,
                        .precision = Precision::f16,
                        .batch_size = given,
                        .preload = {}})
        .options()
        .batch_size;
  };
  EXPECT_EQ(batch_on("sim:2", 80), 256);
  EXPECT_THAT(batch_on("sim:2", 8), testing::AllOf(testing::Gt(8), testing::Lt(64)));
  EXPECT_EQ(batch_on("sim:2", 80, 5), 5);
  EXPECT_EQ(batch_on("cpu", 80), 8);
}

TEST_F(Families, WorkIsTimedOnTheDeviceOnceThatHasDoneIt) {
  const DeviceScope scope(Device::parse("sim:2"));
  runner::LateTime timer;
  at::Tensor sum = scope.upload(at::ones({4}));
  timer.measure(scope, [&] {
    for (int i = 0; i < 5; ++i) sum = sum.add(1);
  });
  EXPECT_EQ(timer.take(), 0);
  std::ignore = scope.start_download(sum).get();
  EXPECT_GT(timer.take(), 5 * 3600);  // On the simulator's clock.
  EXPECT_EQ(timer.take(), 0);
}

}  // namespace
}  // namespace pinna::test
