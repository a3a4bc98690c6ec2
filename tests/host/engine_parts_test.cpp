#include <gmock/gmock.h>

#include <bit>

#include "base/recovery.hpp"
#include "encoded/encoded_file.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

TEST(BatchLimit, HalvesRemembersAndProbesEverMoreRarely) {
  BatchLimit limit(16);
  const auto items_until_growth = [&] {
    int items = 0;
    for (const std::size_t before = limit.current(); limit.current() == before; ++items) {
      limit.succeeded(1);
    }
    return items;
  };
  limit.failed(6);
  EXPECT_EQ(limit.current(), 3);
  EXPECT_EQ(items_until_growth(), 12);
  limit.failed(limit.current());
  EXPECT_EQ(limit.current(), 2);
  EXPECT_EQ(items_until_growth(), 16);
  for (int i = 0; i < 1000; ++i) limit.succeeded(1);
  EXPECT_EQ(limit.current(), 16);
}

// The size of the batch once an item that always fails has been given up.
std::size_t size_after_isolating(Recovery& recovery, ErrorCode code) {
  const Error error(code, "it failed");
  while (recovery.batch_size() > 1) recovery.shrink(error, recovery.batch_size());
  int lone_failures = 0;
  EXPECT_FALSE(recovery.failed_alone(error, lone_failures));
  EXPECT_TRUE(recovery.failed_alone(error, lone_failures));
  return recovery.batch_size();
}

TEST(Recovery, GoesBackToItsBatchAfterABadItemButNotAfterALackOfMemory) {
  Recovery recovery(16, Recovery::kFirstPause);
  recovery.shrink({ErrorCode::out_of_memory, "full"}, 16);
  EXPECT_EQ(size_after_isolating(recovery, ErrorCode::internal), 8);
  recovery.succeeded(1);
  EXPECT_EQ(size_after_isolating(recovery, ErrorCode::out_of_memory), 1);
}

TEST(Recovery, ForgetsASmallSizeThatItHasOutgrown) {
  Recovery recovery(16, Recovery::kFirstPause);
  recovery.shrink({ErrorCode::out_of_memory, "full"}, 2);
  EXPECT_EQ(size_after_isolating(recovery, ErrorCode::internal), 1);
  while (recovery.batch_size() < 16) recovery.succeeded(1);
  EXPECT_EQ(size_after_isolating(recovery, ErrorCode::internal), 16);
}

TEST(Recovery, BlamesTheDeviceOnlyWhenASecondItemFails) {
  Recovery recovery(16, Recovery::kFirstPause);
  const Error fault(ErrorCode::internal, "a fault");
  EXPECT_EQ(size_after_isolating(recovery, ErrorCode::internal), 16);
  EXPECT_EQ(recovery.pause_after(fault), std::nullopt);
  EXPECT_EQ(size_after_isolating(recovery, ErrorCode::internal), 1);
  EXPECT_EQ(recovery.pause_after({ErrorCode::invalid_argument, "bad"}), std::nullopt);
  EXPECT_EQ(recovery.pause_after(fault), Recovery::kFirstPause);
  EXPECT_EQ(recovery.pause_after(fault), 2 * Recovery::kFirstPause);
}

TEST(EncodedFile, OfVersionOneOpensWhole) {
  const std::string header = read_file(PINNA_SOURCE_DIR "/tests/fuzz/seeds/encoded/header.json");
  const auto length = std::bit_cast<std::array<char, 8>>(header.size());
  const Scratch scratch;
  const encoded::EncodedFile file(
      scratch.write("a", std::string(length.begin(), length.end()) + header + std::string(32, 0)));
  EXPECT_EQ(file.samples, 9);
  const windowing::Excerpt excerpt = read_excerpt(file.excerpts.at(0));
  EXPECT_THAT(excerpt.spans, testing::ElementsAre(testing::FieldsAre(1, 2)));
  EXPECT_EQ(excerpt.window.speech.at(0).end, 1);
  EXPECT_THAT(excerpt.window.samples, testing::ElementsAre(0, 0));
  EXPECT_THAT(excerpt.window.encoding, testing::Optional(testing::FieldsAre(
                                           hub::StoredType::f32, 2, 3, testing::SizeIs(24))));
}

}  // namespace
}  // namespace pinna::test
