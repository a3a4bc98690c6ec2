#include "safeguards/review.hpp"

#include <gmock/gmock.h>

#include <random>

#include "safeguards/invented.hpp"
#include "safeguards/missed_speech.hpp"
#include "support/fake_model.hpp"

namespace pinna::test {
namespace {

using search::TimedTokens;
using search::WindowResult;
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

// The numbers 1 to 12, one in the first half of each second.
class Reviews : public testing::Test {
 protected:
  Reviews() {
    for (int second = 0; second < 12; ++second)
      window_.speech.push_back({{1.0 * second, second + 0.5}});
  }

  // As a model that leaves out the numbers for which `skips` holds.
  static WindowResult hear(const inference::Window& window, const std::function<bool(int)>& skips) {
    WindowResult heard{numbers_in(window.samples)};
    std::erase_if(heard.segments,
                  [&](const TimedTokens& each) { return skips(each.tokens[0].id); });
    if (!heard.segments.empty()) heard.hypotheses.push_back({heard.segments});
    return heard;
  }

  // The numbers that are left after the review.
  std::vector<int> review(WindowResult first,
                          const std::function<WindowResult(inference::Window&)>& again) {
    safeguards::Review review(model_, window_, std::move(first));
    for (tries_ = 0; !review.finished(); ++tries_) review.take(again(review.stretch()));
    result_ = review.result();
    std::vector<int> ids;
    ids.reserve(result_.segments.size());
    for (const TimedTokens& segment : result_.segments) ids.push_back(segment.tokens.at(0).id);
    return ids;
  }

  static bool is_middle(int number) { return number >= 5 && number <= 8; }
  static WindowResult transcribe_all(const inference::Window& window) {
    return hear(window, [](int) { return false; });
  }

  FakeModel model_;
  inference::Window window_{.samples = numbered(count_from(1, 12)).values,
                            .options = {.asked = std::make_shared<TranscribeOptions>()}};
  WindowResult result_;
  int tries_ = 0;
};

TEST(MissedSpeech, IsClearSpeechThatNoWordComesNear) {
  const auto missed = [](double probability, std::vector<TimedTokens> heard) {
    return safeguards::missed_speech(std::array{search::Speech{{1, 9}, probability}}, heard);
  };
  EXPECT_THAT(missed(1, {said(1, 1, 3), said(9, 6, 9)}), ElementsAre(stretches(3, 6)));
  EXPECT_THAT(missed(1, {said(1, 3, 7)}), ElementsAre(stretches(0.7, 3), stretches(7, 9.3)));
  EXPECT_THAT(missed(1, {said(1, 1, 4), said(9, 5, 8.5)}), testing::IsEmpty());
  EXPECT_THAT(missed(0.7, {}), testing::IsEmpty()) << "it may be music";
  EXPECT_THAT(missed(1, {{1, 9, {{.id = 1}}}}), testing::IsEmpty()) << "only the segment is timed";
}

TEST(Invented, IsWhatNeitherTheDetectorNorTheModelBelieves) {
  const auto stays = [](search::Speech speech, float logprob, double no_speech) {
    WindowResult heard{.segments = {said(1, 1, 2, logprob)}, .no_speech = no_speech};
    safeguards::drop_hallucinations(std::array{speech}, [](std::int32_t) { return " the"; }, heard);
    return !heard.segments.empty();
  };
  EXPECT_FALSE(stays({{1, 2}, 0.8}, -1, 0.85)) << "a stock phrase for a laugh";
  EXPECT_TRUE(stays({{1, 2}, 0.8}, -1, 0.1)) << "the same words, spoken";
  EXPECT_TRUE(stays({{1, 1.3}, 0.9}, -3, 0.85)) << "a word alone, of which Whisper is seldom sure";
  EXPECT_TRUE(stays({{0, 4}, 0.4, true}, -0.3F, 0.2)) << "a whisper";
  EXPECT_FALSE(stays({{0, 4}, 0.4, true}, -1.5F, 0.5)) << "music";
  EXPECT_FALSE(stays({{1, 1.1}, 0.3, true}, -0.3F, 0)) << "one note";
}

TEST(Invented, IsNotALoneWordThatTheDetectorAndTheModelBothFind) {
  const auto stays = [](search::Speech speech, const char* words, double no_speech) {
    WindowResult heard{.segments = {said(1, 1, 1.5, -3)}, .no_speech = no_speech};
    safeguards::drop_hallucinations(std::array{speech}, [&](std::int32_t) { return words; }, heard);
    return !heard.segments.empty();
  };
  EXPECT_TRUE(stays({{1, 1.3}, 0.8}, " 6", 0.3));
  EXPECT_FALSE(stays({{1, 1.3}, 0.8}, " Ha", 0.7)) << "a laugh";
  EXPECT_FALSE(stays({{1, 1.3}, 0.8}, " a", 0)) << "a model with no detector of its own";
  EXPECT_FALSE(stays({{1, 1.3}, 0.8}, " I am", 0.3)) << "a phrase";
  EXPECT_FALSE(stays({{1, 1.3}, 0.8, true}, " 6", 0.3)) << "only the second opinion found it";
  EXPECT_FALSE(stays({{1, 1.1}, 0.8}, " 6", 0.3)) << "too short for a word";
  EXPECT_FALSE(stays({{3, 3.3}, 0.8}, " 6", 0.3)) << "at another time";
  EXPECT_FALSE(stays({{1, 4}, 0.8}, " 6", 0.3)) << "too long for one";
}

TEST_F(Reviews, PutWhatWasLeftOutInItsPlaceAndInEveryReading) {
  EXPECT_EQ(review(hear(window_, is_middle), transcribe_all), count_from(1, 12));
  EXPECT_EQ(tries_, 2);
  EXPECT_NEAR(result_.segments.at(10).tokens.at(0).time.start, 10, 1e-3);
  EXPECT_EQ(result_.hypotheses.at(0).text, "1 2 3 4 5 6 7 8 9 10 11 12");
  EXPECT_THAT(result_.missed, testing::IsEmpty());
}

TEST_F(Reviews, TrySpeechThatIsNotClearOnceAndDoNotReportIt) {
  for (search::Speech& run : window_.speech) run.probability = 0.6;
  const auto careless = [](const inference::Window& window) { return hear(window, is_middle); };
  EXPECT_EQ(review(careless(window_), transcribe_all), count_from(1, 12));
  EXPECT_EQ(review(careless(window_), careless).size(), 8);
  EXPECT_EQ(tries_, 2);
  EXPECT_THAT(result_.missed, testing::IsEmpty());
}

TEST_F(Reviews, ReportSpeechWhoseWordsTheyDrop) {
  for (search::Speech& run : window_.speech) run.probability = 0.6;
  WindowResult guessed = transcribe_all(window_);
  guessed.no_speech = 0.67;
  EXPECT_THAT(review(guessed, transcribe_all), testing::IsEmpty());
  EXPECT_THAT(result_.missed, ElementsAre(stretches(0, 11.8)));
  guessed.no_speech = 0.9;
  EXPECT_THAT(review(guessed, transcribe_all), testing::IsEmpty());
  EXPECT_THAT(result_.missed, testing::IsEmpty()) << "music, in which the model found no speech";
}

TEST_F(Reviews, ReportDroppedWordsBesideOthersAfterARetry) {
  for (search::Speech& run : std::span(window_.speech).last(4)) run.probability = 0.6;
  const auto unsure = [](const inference::Window& window) {
    WindowResult heard = transcribe_all(window);
    heard.no_speech = 0.67;
    return heard;
  };
  EXPECT_EQ(review(unsure(window_), unsure), count_from(1, 8));
  EXPECT_GT(tries_, 0);
  EXPECT_THAT(result_.missed, ElementsAre(stretches(7.7, 11.8)));
}

TEST_F(Reviews, WithoutSafeguardsKeepNoWordsOfDoubtfulSound) {
  window_.options.asked =
      std::make_shared<TranscribeOptions>(TranscribeOptions{.safeguards = false});
  for (search::Speech& run : std::span(window_.speech).last(4)) run.is_doubtful = true;
  EXPECT_EQ(review(transcribe_all(window_), transcribe_all), count_from(1, 8));
}

TEST_F(Reviews, LeaveThePromptOutWhereSpeechWasPassedOver) {
  window_.options.prompt = {5};
  const auto misled = [](const inference::Window& window) {
    return window.options.prompt.empty() ? transcribe_all(window) : hear(window, is_middle);
  };
  EXPECT_EQ(review(misled(window_), misled), count_from(1, 12));
}

TEST_F(Reviews, KeepTheFirstTextUnlessTheNewOneHasMoreAndNoteWhatHasNoWords) {
  const auto nothing = [](const inference::Window&) { return WindowResult(); };
  for (const bool has_audio : {true, false}) {
    const WindowResult first = hear(window_, is_middle);
    if (!has_audio) window_.samples.clear();
    EXPECT_THAT(review(first, nothing), ElementsAre(1, 2, 3, 4, 9, 10, 11, 12));
    EXPECT_THAT(result_.missed, ElementsAre(stretches(3.7, 7.8)));
    EXPECT_EQ(tries_ > 0, has_audio);
  }
}

// The first text's times are wrong too, as an alignment's are beside a gap.
TEST_F(Reviews, NeverDoubleOrReorderAWordAndComeToAnEnd) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 generator(seed);
    const auto careless = [&](const inference::Window& window) {
      const int first = static_cast<int>(generator() % 12);
      const int end = first + static_cast<int>(generator() % 6);
      return hear(window, [&](int number) { return number > first && number <= end; });
    };
    WindowResult first = careless(window_);
    first.hypotheses.clear();
    for (double start = 0; TimedTokens& each : first.segments) {
      each = said(each.tokens[0].id, start, start + 0.5);
      ++start;
    }
    const std::vector<int> numbers = review(first, careless);
    EXPECT_GE(numbers.size(), first.segments.size()) << seed;
    EXPECT_EQ(std::ranges::adjacent_find(numbers, std::greater_equal()), numbers.end()) << seed;
    EXPECT_LE(tries_, 16);
  }
}

TEST_F(Reviews, DoNothingWithoutSafeguards) {
  window_.options.asked =
      std::make_shared<TranscribeOptions>(TranscribeOptions{.safeguards = false});
  EXPECT_THAT(review({}, transcribe_all), testing::IsEmpty());
  EXPECT_THAT(result_.missed, testing::IsEmpty());
}

}  // namespace
}  // namespace pinna::test
