#include <gmock/gmock.h>

#include <random>

#include "audio/source.hpp"
#include "support/excerpts.hpp"

namespace pinna::test {
namespace {

constexpr std::size_t kSecond = audio::kSampleRate;
constexpr std::int64_t kFrame = vad::kFrameSamples;

std::vector<windowing::Excerpt> plan_all(const std::vector<float>& samples) {
  return cut_track(samples, std::nullopt);
}

// Each sample is the number of its frame.
std::vector<windowing::Excerpt> plan_speech(const std::vector<float>& probabilities) {
  windowing::SpeechGate gate(0.5);
  windowing::Planner planner(30 * kSecond);
  std::vector<windowing::Excerpt> all;
  for (std::int64_t i = 0; i < std::ssize(probabilities); ++i) {
    const auto block = std::make_shared<std::vector<float>>(kFrame, static_cast<float>(i));
    gate.push({i * kFrame, *block, block, probabilities[i]});
    if (i + 1 == std::ssize(probabilities)) gate.finish();
    while (auto frame = gate.pop()) {
      if (auto excerpt = planner.push(std::move(*frame))) all.push_back(std::move(*excerpt));
    }
  }
  while (auto excerpt = planner.finish()) all.push_back(std::move(*excerpt));
  return all;
}

std::vector<float> runs(const std::vector<std::pair<std::size_t, float>>& lengths_and_values) {
  std::vector<float> values;
  for (const auto& [length, value] : lengths_and_values) values.insert(values.end(), length, value);
  return values;
}

std::vector<float> hiss(std::size_t count) {
  std::minstd_rand generator(count);
  std::vector<float> samples(count);
  for (float& sample : samples) sample = static_cast<float>(generator() % 100) / 100;
  return samples;
}

TEST(Planner, WithoutDetectionLosesNoSampleAndLeavesNoScrap) {
  for (const std::size_t count :
       {std::size_t{0}, std::size_t{1}, 30 * kSecond, (30 * kSecond) + 1, 95 * kSecond}) {
    const auto samples = hiss(count);
    std::vector<float> rejoined;
    for (const auto& excerpt : plan_all(samples)) {
      const auto& part = excerpt.window.samples;
      EXPECT_EQ(excerpt.begin, rejoined.size());
      EXPECT_LE(part.size(), 30 * kSecond);
      EXPECT_GE(part.size(), std::min(count, 2 * kSecond));
      rejoined.insert(rejoined.end(), part.begin(), part.end());
    }
    EXPECT_TRUE(rejoined == samples) << count;
  }
  EXPECT_EQ(plan_all(hiss(30 * kSecond)).size(), 1);
}

TEST(Planner, CutsInThePauseRatherThanInAShortDip) {
  auto samples = hiss(50 * kSecond);
  std::fill_n(&samples[25 * kSecond], kSecond * 3 / 10, 0.9F);  // Quiet, at a constant offset.
  std::fill_n(&samples[29 * kSecond], kSecond / 20, 0.0F);
  EXPECT_NEAR(audio::seconds(plan_all(samples).at(1).begin), 25.15, 0.04);
}

TEST(Planner, TakesOutLongPausesClicksAndDoubtThatNeverBecomesSpeech) {
  const auto excerpts = plan_speech(runs({{100, 0},
                                          {5, 0.4F},
                                          {5, 1},
                                          {26, 0},
                                          {3, 1},
                                          {100, 0},
                                          {2, 1},
                                          {100, 0},
                                          {50, 0.4F},
                                          {48, 0},
                                          {10, 1}}));
  ASSERT_EQ(excerpts.size(), 1);
  EXPECT_NEAR(excerpts[0].window.speech.at(0).probability, 0.7, 1e-6);
  EXPECT_THAT(excerpts[0].spans,
              testing::ElementsAre(testing::FieldsAre(87 * kFrame, 65 * kFrame),
                                   testing::FieldsAre(426 * kFrame, 23 * kFrame)));
}

TEST(SpeechGate, KeepsWhatOnlyTheSecondOpinionFindsAndMarksIt) {
  const std::vector first = runs({{10, 1}, {190, 0}});
  const std::vector second = runs({{15, 1}, {85, 0.1F}, {10, 0.25F}, {90, 0}});
  windowing::SpeechGate gate(0.5);
  for (std::size_t i = 0; i < first.size(); ++i) gate.push({0, {}, {}, first[i], second[i]});
  gate.finish();
  for (int i = 0; const auto frame = gate.pop(); ++i) {
    EXPECT_EQ(frame->is_doubtful, i >= 100 && i < 110) << i;
    EXPECT_EQ(frame->kept, i < 23 || (i >= 87 && i < 123)) << i;
  }
}

TEST(Planner, ForAnySpeechKeepsItAllWithItsMarginsInFullWindowsCutInPauses) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 generator(seed);
    std::vector<float> speech;
    while (speech.size() < 5000) {
      speech.insert(speech.end(), 8 + (generator() % (generator() % 5 == 0 ? 900 : 30)), 0);
      speech.insert(speech.end(), 3 + (generator() % 200), 1);
    }
    std::vector<int> kept(speech.size());
    std::int64_t position = 0;
    const auto excerpts = plan_speech(speech);
    for (std::size_t i = 0; i < excerpts.size(); ++i) {
      const auto& [track, begin, end, spans, window, checksum, order] = excerpts[i];
      ASSERT_EQ(begin, std::exchange(position, end));
      EXPECT_EQ(speech[begin / kFrame], 0);
      EXPECT_LE(window.samples.size(), 30 * kSecond);
      if (i + 1 < excerpts.size()) {
        EXPECT_GT(window.samples.size(), 16 * kSecond);
      }
      std::size_t at = 0;
      for (const windowing::Span& span : spans) {
        EXPECT_TRUE(span.begin >= begin && span.begin + span.length <= end);
        for (std::int64_t frame = span.begin / kFrame; frame < (span.begin + span.length) / kFrame;
             ++frame, at += kFrame) {
          ASSERT_EQ(window.samples.at(at), frame);
          ++kept[frame];
        }
      }
      EXPECT_EQ(at, window.samples.size());
    }
    EXPECT_EQ(position, std::ssize(speech) * kFrame);
    for (std::int64_t frame = 0; frame < std::ssize(speech); ++frame) {
      const auto first = speech.begin() + std::max<std::int64_t>(frame - 13, 0);
      const auto last = speech.begin() + std::min(frame + 14, std::ssize(speech));
      ASSERT_EQ(kept[frame], *std::max_element(first, last)) << frame;
    }
  }
}

TEST(Planner, HoldsNoSpeechBackThroughALongSilence) {
  const auto excerpts = plan_speech(runs({{50, 1}, {3000, 0}, {50, 1}}));
  EXPECT_LT(audio::seconds(excerpts.front().end), 33);
  EXPECT_EQ(excerpts.front().window.speech.size(), 1);
}

// Speech from 10.4 to 12.6 s and from 50.4 to 52.6 s.
windowing::Excerpt two_spans() {
  return {.end = 60 * kSecond,
          .spans = {{10 * kSecond, 3 * kSecond}, {50 * kSecond, 3 * kSecond}},
          .window = {std::vector<float>(6 * kSecond), {{{0.4, 2.6}}, {{3.4, 5.6}}}}};
}

auto lasts(double start, double end) {
  return testing::AllOf(testing::Field(&search::Interval::start, testing::DoubleNear(start, 1e-9)),
                        testing::Field(&search::Interval::end, testing::DoubleNear(end, 1e-9)));
}

TEST(Excerpt, PutsTimesOnTheSideOfACutWhereTheirSpeechIs) {
  const windowing::Excerpt excerpt = two_spans();
  EXPECT_THAT(excerpt.on_recording({1, 5}), lasts(11, 52));
  EXPECT_THAT(excerpt.parts_on_recording({1, 5}),
              testing::ElementsAre(lasts(11, 12.75), lasts(50.25, 52)));
  EXPECT_THAT(excerpt.on_recording({0, 3.5}), lasts(10.25, 12.75));
  EXPECT_THAT(excerpt.on_recording({2.5, 30}), lasts(50.25, 52.75));
  EXPECT_THAT(excerpt.word_on_recording({2.3, 3.8}), lasts(50.25, 50.8));
  EXPECT_THAT(excerpt.word_on_recording({2.1, 3.5}), lasts(12.1, 12.75));
}

TEST(Excerpt, KeepsItsClockWhenSplit) {
  windowing::Excerpt first = two_spans();
  const windowing::Excerpt rest = first.split(2 * kSecond);
  EXPECT_EQ(first.end, 12 * kSecond);
  EXPECT_EQ(rest.begin, first.end);
  EXPECT_EQ(rest.end, 60 * kSecond);
  EXPECT_THAT(rest.window.speech, testing::ElementsAre(lasts(0, 0.6), lasts(1.4, 3.6)));
  EXPECT_THAT(rest.on_recording({0.1, 3}), lasts(12.1, 52));
}

}  // namespace
}  // namespace pinna::test
