#include "devices/fixture.hpp"
#include "support/errors.hpp"

namespace pinna::test {
namespace {

class SimulatedLm : public SimulatedCheckpoints {
 protected:
  static ModelOptions on(const std::string& device, const char* model = "wav2vec2_base") {
    return {.model = random_checkpoint(model),
            .lm = random_checkpoint("gpt2"),
            .device = device,
            .precision = Precision::f32};
  }

  static std::vector<std::string> hear(const ModelOptions& options) {
    Transcriber transcriber(options);
    return transcribe_together(transcriber, clips(3, 10000));
  }
};

TEST_F(SimulatedLm, TheEncoderAndTheLanguageModelTouchOnlyTheirOwnDevices) {
  for (const char* model : {"wav2vec2_base", "whisper_english", "parakeet_ctc", "parakeet_tdt",
                            "sensevoice", "canary", "qwen3_asr"}) {
    ModelOptions options = on("auto", model);
    options.encoder_device = "sim:1";
    options.lm_device = "sim:3";
    sim::reset();
    EXPECT_EQ(hear(options), hear(on("cpu", model))) << model;
    EXPECT_THAT(touched(), testing::ElementsAre(1, 3));
  }
}

TEST_F(SimulatedLm, ALlamaGivesTheCpusText) {
  const auto hear_on = [](const char* device) {
    ModelOptions options = on(device);
    options.lm = random_checkpoint("qwen3");
    return hear(options);
  };
  EXPECT_EQ(hear_on("sim:2"), hear_on("cpu"));
}

TEST_F(SimulatedLm, ATransducerRunsOnItsOwnDevice) {
  ModelOptions options = on("cpu", "parakeet_tdt");
  options.lm.clear();
  const auto right = hear(options);
  options.device = "sim:2";
  EXPECT_EQ(hear(options), right);
  EXPECT_THAT(touched(), testing::ElementsAre(2));
}

TEST_F(SimulatedLm, ItsBatchShrinksWithoutEncodingAgain) {
  ModelOptions options = on("sim:1");
  options.lm_device = "sim:3";
  const auto transcribe_one = [](Transcriber transcriber) {
    const auto texts =
        transcribe_together(transcriber, clips(1, 10000), {.nbest = 200});  // Several lists.
    EXPECT_EQ(transcriber.statistics().replicas.at(0).failed_batches, 0);
    return texts;
  };
  const auto right = transcribe_one(Transcriber(options));
  const std::size_t peak = sim::report(3).peak_bytes;
  const std::size_t weights =
      (sim::reset(), Transcriber(options).statistics().memory.at(1).allocated_bytes);
  sim::reset();
  sim::set_capacity(3, weights + ((peak - weights) * 2 / 3));
  EXPECT_EQ(transcribe_one(Transcriber(options)), right);
  EXPECT_GT(sim::report(3).out_of_memory, 0);
}

TEST_F(SimulatedLm, AStagedRunFinishesOnADeviceTooSmallForBoth) {
  ModelOptions options = on("sim:2");
  options.batch_size = 1;
  const auto right = hear(options);
  const std::size_t weights = Transcriber(options).statistics().memory.at(0).allocated_bytes;
  options.staged = true;
  sim::reset();
  {
    Transcriber transcriber(options);
    transcribe_together(transcriber, {sample_audio()});
    EXPECT_FALSE(transcriber.statistics().replicas.at(0).encoder);
  }
  const std::size_t staged_peak = sim::report(2).peak_bytes;

  for (std::size_t capacity = weights; capacity < staged_peak + weights; capacity += weights / 8) {
    const auto finishes = [&](bool staged) {
      sim::reset();
      sim::set_capacity(2, capacity);
      options.staged = staged;
      try {
        return hear(options) == right;
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::out_of_memory);
        return false;
      }
    };
    if (!finishes(true)) continue;
    EXPECT_FALSE(finishes(false));
    return;
  }
  FAIL() << "no staged run finished";
}

}  // namespace
}  // namespace pinna::test
