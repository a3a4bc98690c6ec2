#include <gmock/gmock.h>

#include <bit>

#include "engine/batch_limit.hpp"
#include "engine/work_queue.hpp"
#include "support/fake_model.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

TEST(BatchLimit, HalvesRemembersAndProbesEverMoreRarely) {
  engine::BatchLimit limit(16);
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

TEST(EncodedFile, OfVersionOneOpensWhole) {
  const std::string header = read_file(PINNA_SOURCE_DIR "/tests/fuzz/seeds/encoded/header.json");
  const auto length = std::bit_cast<std::array<char, 8>>(header.size());
  const Scratch scratch;
  const engine::EncodedFile file(
      scratch.write("a", std::string(length.begin(), length.end()) + header + std::string(32, 0)));
  EXPECT_EQ(file.samples, 9);
  const engine::Excerpt excerpt = read_excerpt(file.excerpts.at(0));
  EXPECT_THAT(excerpt.spans, testing::ElementsAre(testing::FieldsAre(1, 2)));
  EXPECT_EQ(excerpt.window.speech.at(0).end, 1);
  EXPECT_THAT(excerpt.window.samples, testing::ElementsAre(0, 0));
  EXPECT_THAT(excerpt.window.encoding, testing::Optional(testing::FieldsAre(
                                           hub::StoredType::f32, 2, 3, testing::SizeIs(24))));
}

TEST(WorkQueue, BatchesTheOldestWithThoseNearestInLength) {
  const FakeModel model;
  const auto recording =
      std::make_shared<engine::Recording>(model, TranscribeOptions{.language = "en"}, [] {});
  engine::WorkQueue queue(1000, 1);
  queue.set_batch_size(0, 3);
  for (const std::int64_t length : {50, 10, 90, 55, 11, 48}) {
    queue.push(std::make_unique<engine::Ticket>(engine::Ticket{
        recording, {.spans = {{0, length}}, .window = {std::vector<float>(length)}}}));
  }
  const auto next_batch = [&] {
    std::vector<std::size_t> lengths;
    for (const auto& ticket : queue.take(0, 3, 0)) {
      lengths.push_back(ticket->excerpt.window.samples.size());
    }
    return lengths;
  };
  EXPECT_THAT(next_batch(), testing::ElementsAre(50, 48, 55));
  EXPECT_THAT(next_batch(), testing::ElementsAre(10, 11, 90));
}

}  // namespace
}  // namespace pinna::test
