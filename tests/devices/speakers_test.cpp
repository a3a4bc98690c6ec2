#include "devices/fixture.hpp"

namespace pinna::test {
namespace {

using SimulatedSpeakers = SimulatedCheckpoints;

TEST_F(SimulatedSpeakers, EachModelTouchesOnlyItsOwnDevice) {
  const std::string folder = random_checkpoint("speakers");
  Transcriber transcriber({.model = kNoSpeechModel,
                           .device = "cpu",
                           .precision = Precision::f32,
                           .speaker_model = folder,
                           .segmentation_model = folder,
                           .speaker_device = "sim:2",
                           .segmentation_device = "sim:1"});
  EXPECT_THAT(transcriber.submit_speakers(kSample).get().turns,
              testing::Optional(testing::Not(testing::IsEmpty())));
  EXPECT_THAT(touched(), testing::ElementsAre(1, 2));
  transcriber.unload(Part::segmentation_model);
  EXPECT_EQ(sim::report(1).live_bytes, 0);
  EXPECT_GT(sim::report(2).live_bytes, 0);
}

TEST_F(SimulatedSpeakers, TheirMemoryFollowsTheBatchWhichShrinksToFit) {
  const auto find = [](int batch_size, std::string_view speakers) {
    return Transcriber({.model = kNoSpeechModel, .device = "sim:2", .batch_size = batch_size})
        .submit_speakers(conversation(speakers))
        .get()
        .turns;
  };
  find(1, "ABAB");
  const std::size_t peak = sim::report(2).peak_bytes;
  const auto turns = find(1, "ABABABABAB");
  EXPECT_EQ(sim::report(2).peak_bytes, peak);
  sim::set_capacity(2, peak * 5 / 4);
  EXPECT_EQ(find(8, "ABABABABAB"), turns);
  EXPECT_GT(sim::report(2).out_of_memory, 0);
}

}  // namespace
}  // namespace pinna::test
