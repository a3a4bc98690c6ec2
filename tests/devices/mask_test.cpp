#include "nn/mask.hpp"
#include "devices/fixture.hpp"

namespace pinna::test {
namespace {

using SimulatedMasks = SimulatedCheckpoints;

TEST_F(SimulatedMasks, HoldNoTileOfInfinities) {
  std::vector<Samples> audio = clips(2, 300000);
  audio.back().values.resize(8000);
  for (const char* model : {"wav2vec2_base", "parakeet_ctc", "sensevoice"}) {
    Transcriber transcriber(
        {.model = random_checkpoint(model), .device = "sim:2", .precision = Precision::f16});
    const auto right = transcribe_together(transcriber, audio);
    sim::spoil_masked_tiles(2, -INFINITY);
    EXPECT_EQ(transcribe_together(transcriber, audio), right) << model;
    EXPECT_EQ(transcriber.statistics().replicas.at(0).failed_batches, 0) << model;
    sim::reset();
  }
}

TEST_F(SimulatedMasks, NorDoesALanguageModels) {
  Transcriber transcriber({.model = random_checkpoint("wav2vec2_base"),
                           .lm = random_checkpoint("gpt2"),
                           .device = "sim:2"});
  const auto score = [&] {
    return transcriber.transcribe(clips(1, 470000).front(), {.vad = false, .nbest = 64}).nbest;
  };
  const auto right = score();
  sim::spoil_masked_tiles(2, -INFINITY);
  EXPECT_TRUE(score() == right);
}

TEST_F(SimulatedMasks, StayFiniteInSixteenBitsUnderALargeBias) {
  EXPECT_TRUE(std::isfinite(static_cast<float>(c10::Half(nn::kMaskedScore - 30000))));
}

TEST_F(SimulatedMasks, ThatSpoilAWholeTileFailTheSelfTest) {
  const auto failed_at = [](float level) {
    sim::spoil_masked_tiles(2, level);
    std::vector<std::string> names;
    for (const DeviceCheck& check : check_device(Device::parse("sim:2"))) {
      if (!check.passed) names.push_back(check.name);
    }
    return names;
  };
  EXPECT_THAT(failed_at(-INFINITY), testing::IsEmpty());
  EXPECT_THAT(failed_at(nn::kMaskedScore), testing::ElementsAre("KV cache in f32"));
}

}  // namespace
}  // namespace pinna::test
