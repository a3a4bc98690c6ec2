#include "engine/review.hpp"

#include <gmock/gmock.h>

#include "engine/unheard.hpp"
#include "support/fake_model.hpp"

namespace pinna::test {
namespace {

using search::Hypothesis;
using search::TimedTokens;
using testing::DoubleNear;
using testing::ElementsAre;

// One token each half second, numbered from `id`.
TimedTokens said(int id, double start, double end, float logprob = 0) {
  TimedTokens segment{start, end};
  for (int i = 0; i < std::lround(2 * (end - start)); ++i) {
    segment.tokens.push_back({id + i, logprob, {start + (i * 0.5), start + ((i + 1) * 0.5)}});
  }
  return segment;
}

auto stretches(double start, double end) {
  return testing::FieldsAre(DoubleNear(start, 1e-3), DoubleNear(end, 1e-3));
}

class Reviews : public testing::Test {
 protected:
  Reviews() { model_.own_capabilities.decoding = engine::Decoding::ctc; }

  void start(std::vector<TimedTokens> heard) {
    review_ = std::make_unique<engine::Review>(model_, window_, Hypothesis{std::move(heard)});
  }

  [[nodiscard]] double stretch_seconds() const {
    return audio::seconds(std::ssize(review_->stretch().samples));
  }

  [[nodiscard]] std::vector<int> text() const {
    std::vector<int> ids;
    for (const TimedTokens& segment : review_->result().segments) {
      for (const search::Token& token : segment.tokens) ids.push_back(token.id);
    }
    return ids;
  }

  FakeModel model_;
  engine::Window window_{.samples = numbered(count_from(1, 12)).values,
                         .speech = {{{0, 1}}, {{2, 4}}, {{10, 11}}},
                         .options = {.asked = std::make_shared<TranscribeOptions>()}};
  std::unique_ptr<engine::Review> review_;
};

TEST(Unheard, IsClearSpeechThatNoWordComesNear) {
  const auto unheard = [](double probability, std::vector<TimedTokens> heard) {
    return engine::unheard_speech(std::array{search::Speech{{1, 9}, probability}}, heard);
  };
  EXPECT_THAT(unheard(1, {said(1, 1, 3), said(9, 6, 9)}), ElementsAre(stretches(3, 6)));
  EXPECT_THAT(unheard(1, {said(1, 3, 7)}), ElementsAre(stretches(0.7, 3), stretches(7, 9.3)));
  EXPECT_THAT(unheard(1, {said(1, 1, 4), said(9, 5, 8.5)}), testing::IsEmpty());
  EXPECT_THAT(unheard(0.7, {}), testing::IsEmpty()) << "it may be music";
  EXPECT_THAT(unheard(1, {{1, 9, {{.id = 1}}}}), testing::IsEmpty()) << "only the segment is timed";
}

TEST_F(Reviews, PutWhatWasLeftOutInItsPlaceEvenWithinASegmentAndInEveryReading) {
  TimedTokens one = said(1, 0, 1);
  std::ranges::copy(said(3, 10, 11).tokens, std::back_inserter(one.tokens));
  one.end = 11;
  window_.options.prompt = {5};
  review_ = std::make_unique<engine::Review>(model_, window_,
                                             Hypothesis{.segments = {one}, .readings = {{{one}}}});
  ASSERT_FALSE(review_->finished());
  EXPECT_NEAR(stretch_seconds(), 2.6, 1e-3);
  EXPECT_THAT(review_->stretch().options.prompt, testing::IsEmpty());
  review_->take({{said(20, 0.3, 2.3)}});
  ASSERT_TRUE(review_->finished());
  EXPECT_THAT(text(), ElementsAre(1, 2, 20, 21, 22, 23, 3, 4));
  EXPECT_NEAR(review_->result().segments.at(1).tokens.at(0).time.start, 2, 1e-6);
  EXPECT_EQ(review_->result().readings.at(0).text, "1 2 20 21 22 23 3 4");
  EXPECT_THAT(review_->result().unheard, testing::IsEmpty());
}

TEST_F(Reviews, DoNotTrustAnAlignmentBesideAGap) {
  model_.own_capabilities.decoding = engine::Decoding::attention;
  start({said(1, 0, 1), said(3, 10, 11)});
  for (const auto& [seconds, found] :
       {std::pair(5.0, said(30, 3, 4)), {5.5, said(20, 0.5, 2.5)}, {1.5, said(10, 0, 1)}}) {
    ASSERT_FALSE(review_->finished());
    EXPECT_NEAR(stretch_seconds(), seconds, 1e-3);
    review_->take({{found}});
  }
  EXPECT_TRUE(review_->finished());
  EXPECT_THAT(text(), ElementsAre(10, 11, 20, 21, 22, 23, 30, 31));
}

TEST_F(Reviews, NoteWhatStillHasNoWordsOrHasNoAudio) {
  start({said(1, 0, 1), said(3, 10, 11)});
  review_->take({});
  ASSERT_TRUE(review_->finished());
  EXPECT_THAT(review_->result().unheard, ElementsAre(stretches(1.7, 4.3)));

  window_.samples.clear();
  start({said(1, 0, 1), said(3, 10, 11)});
  ASSERT_TRUE(review_->finished());
  EXPECT_THAT(review_->result().unheard, ElementsAre(stretches(1.7, 4.3)));
}

TEST_F(Reviews, TryAnEmptyWindowInHalvesAndComeToAnEnd) {
  start({});
  EXPECT_LT(stretch_seconds(), 7);
  int tries = 0;
  for (; !review_->finished(); ++tries) review_->take({});
  EXPECT_THAT(tries, testing::AllOf(testing::Ge(2), testing::Le(16)));
  EXPECT_FALSE(review_->result().unheard.empty());
}

TEST_F(Reviews, DoNothingWithoutSafeguards) {
  window_.options.asked =
      std::make_shared<TranscribeOptions>(TranscribeOptions{.safeguards = false});
  start({});
  EXPECT_TRUE(review_->finished());
  EXPECT_THAT(review_->result().unheard, testing::IsEmpty());
}

TEST_F(Reviews, KeepTheSurerTextOfAnUtteranceThatMayBeInAnotherLanguage) {
  const std::vector garbled{said(1, 0, 1), said(10, 2, 4, -0.7F), said(3, 10, 11)};
  start(garbled);
  EXPECT_TRUE(review_->finished());

  model_.own_capabilities.mixes_languages = true;
  for (const auto& [logprob, third] : {std::pair(-0.1F, 20), {-2.0F, 10}}) {
    start(garbled);
    EXPECT_NEAR(stretch_seconds(), 5.5, 1e-3);
    review_->take({{said(20, 0.5, 2.5, logprob)}});
    ASSERT_TRUE(review_->finished());
    EXPECT_THAT(text(), ElementsAre(1, 2, third, third + 1, third + 2, third + 3, 3, 4));
  }
}

}  // namespace
}  // namespace pinna::test
