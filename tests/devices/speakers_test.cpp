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

TEST_F(SimulatedSpeakers, TheirBatchFitsTheLimitAndTheFreeMemory) {
  const auto find = [](std::size_t limit) {
    sim::reset();
    return Transcriber({.model = kNoSpeechModel, .device = "sim:2", .memory_limit = limit})
        .submit_speakers(conversation("ABABABABAB"))
        .get()
        .turns;
  };
  const auto turns = find(0);
  constexpr std::size_t kLimit = 70 << 20;
  ASSERT_GT(sim::report(2).peak_bytes, kLimit);
  EXPECT_EQ(find(kLimit), turns);
  EXPECT_LT(sim::report(2).peak_bytes, kLimit);
  EXPECT_THAT([&] { return find(8 << 20); },
              fails_with(ErrorCode::out_of_memory, "limit of 8 MiB"));
  sim::set_capacity(2, kLimit);
  EXPECT_EQ(find(0), turns);
}

}  // namespace
}  // namespace pinna::test
