#include <thread>

#include "base/file.hpp"
#include "base/json.hpp"
#include "devices/fixture.hpp"
#include "support/errors.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

using testing::ElementsAre;

TEST_P(SimulatedModel, TouchesOnlyItsOwnDeviceAndGivesTheCpusText) {
  const std::string expected = Transcriber(stock("cpu")).transcribe(kSample).text;
  EXPECT_THAT(touched(), testing::IsEmpty());

  std::unique_ptr<Transcriber> transcriber;
  std::jthread([&] { transcriber = std::make_unique<Transcriber>(stock("sim:2")); }).join();
  const sim::Report loaded = sim::report(2);
  std::jthread([&] { EXPECT_EQ(transcriber->transcribe(kSample).text, expected); }).join();
  EXPECT_TRUE(eventually([&] { return sim::report(2).reserved_bytes <= loaded.reserved_bytes; }))
      << "the cache is released when the queue drains";
  EXPECT_EQ(transcriber->statistics().memory.at(0).allocated_bytes, loaded.live_bytes);
  std::jthread([&] { transcriber.reset(); }).join();

  const sim::Report report = sim::report(2);
  EXPECT_THAT(touched(), ElementsAre(2));
  EXPECT_EQ(report.reserved_bytes, 0);
  EXPECT_LT(report.downloaded_bytes, GetParam() == "whisper" ? 400000 : 200000)
      << "tokens are chosen, and heads summed, on the device";
  EXPECT_EQ(report.unpinned_uploads, 0);
  EXPECT_EQ(report.operators_on_default_stream, 0);
}

TEST_P(SimulatedModel, GreedyWhisperDownloadsNoMoreThanTheOthers) {
  if (GetParam() != "whisper") GTEST_SKIP() << "its default search is greedy";
  EXPECT_NE(Transcriber(stock("sim:2")).transcribe(kSample, {.beam_size = 1}).text, "");
  EXPECT_LT(sim::report(2).downloaded_bytes, 200000);
}

TEST_P(SimulatedModel, OnTheCpuEvenAPaddedBatchTouchesNoAccelerator) {
  for (const Precision precision : {Precision::f32, Precision::int8}) {
    ModelOptions options = quick("cpu");
    options.precision = precision;
    Transcriber transcriber(options);
    EXPECT_THAT(transcribe_together(transcriber, {sample_audio(), clip_}),
                testing::Each(testing::Ne("")));
  }
  EXPECT_THAT(touched(), testing::IsEmpty());
}

TEST_P(SimulatedModel, RunsInSixteenBits) {
  ModelOptions options = stock("sim:1");
  options.precision = Precision::f16;
  Transcriber half(options);
  Transcriber full(stock("cpu"));
  EXPECT_EQ(hear(half), hear(full));
}

TEST_P(SimulatedModel, GivesTheSameTextWithItsPartsApartAndAfterAMove) {
  const auto right = all_right();
  ModelOptions options = quick("auto");
  options.encoder_device = "sim:1";
  options.decoder_device = "sim:3";
  Transcriber transcriber(options);
  EXPECT_THAT(hear(transcriber, 2), right);
  EXPECT_THAT(touched(), ElementsAre(1, 3));

  sim::set_capacity(2, 1000);
  EXPECT_THAT([&] { transcriber.move(Part::encoder, Device::parse("sim:2")); },
              fails_with(ErrorCode::out_of_memory, "sim:2"));
  EXPECT_EQ(transcriber.options().encoder_device, "sim:1");

  transcriber.move(Part::encoder, Device());
  EXPECT_EQ(sim::report(1).reserved_bytes, 0);
  sim::reset();
  EXPECT_THAT(hear(transcriber), right);
  EXPECT_THAT(touched(), ElementsAre(3));
  EXPECT_EQ(transcriber.options().encoder_device, "cpu");
}

TEST_P(SimulatedModel, GivesItsMemoryBackWhenUnloadedAndReloadsWhenNeeded) {
  const auto right = all_right();
  Transcriber transcriber(quick("sim:2"));
  const Job busy = transcriber.submit(sample_audio(6), {.safeguards = false});
  transcriber.unload(Part::encoder);
  EXPECT_NE(busy.get().text, "");
  for (int round = 0; round < 3; ++round) {
    transcriber.unload(Part::encoder);
    transcriber.unload(Part::decoder);
    EXPECT_EQ(sim::report(2).reserved_bytes, 0);
    EXPECT_FALSE(transcriber.statistics().replicas.at(0).encoder);
    EXPECT_THAT(hear(transcriber), right);
    EXPECT_EQ(transcriber.statistics().replicas.at(0).encoder, Device::parse("sim:2"));
  }
}

TEST_F(Simulated, TheEncoderAloneNeedsNoDecoderWeight) {
  const Scratch folder;
  for (const char* file : {"config.json", "tokenizer.json"}) {
    folder.write(file, read_file(pull(kWhisper) / file));
  }
  std::string weights = read_file(pull(kWhisper) / "model.safetensors");
  for (auto at = weights.find("model.decoder"); at < 100000;
       at = weights.find("model.decoder", at)) {
    weights[at] = '_';
  }
  folder.write("model.safetensors", weights);

  Transcriber transcriber({.model = folder.path(),
                           .encoder_device = "sim:1",
                           .decoder_device = "sim:3",
                           .preload = {Part::encoder}});
  EXPECT_THAT(touched(), ElementsAre(1));
  EXPECT_THAT([&] { transcriber.load(Part::decoder); },
              fails_with(ErrorCode::bad_model, "model.decoder"));
}

TEST_P(SimulatedModel, ReplicasShareTheWork) {
  const auto right = all_right();
  Transcriber transcriber(quick("sim:1,sim:3"));
  EXPECT_THAT(hear(transcriber, 6), right);
  for (const auto& replica : transcriber.statistics().replicas) EXPECT_GT(replica.windows, 0);
  EXPECT_THAT(touched(), ElementsAre(1, 3));
}

TEST_P(SimulatedModel, AReplicaThatFailsForGoodLeavesItsWorkToTheOther) {
  const auto right = all_right();
  Transcriber transcriber(quick("sim:1,sim:3", 2));
  sim::break_at_allocation(3, 40);
  EXPECT_THAT(hear(transcriber, 12), right);
  EXPECT_GT(transcriber.statistics().replicas.at(1).failed_batches, 0);

  sim::break_at_allocation(1, 1);
  EXPECT_THAT([&] { hear(transcriber); }, fails_with(ErrorCode::internal, "fallen off the bus"));
  for (const auto& replica : transcriber.statistics().replicas) {
    EXPECT_THAT(replica.fault, testing::HasSubstr("fallen off the bus"));
  }
  sim::reset();
  EXPECT_THAT(hear(transcriber), right);
}

INSTANTIATE_TEST_SUITE_P(Of, SimulatedModel, testing::Values("whisper", "wav2vec2"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace pinna::test
