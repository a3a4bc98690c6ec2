#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "audio/source.hpp"
#include "support/excerpts.hpp"
#include "support/speech.hpp"
#include "vad/silero.hpp"

namespace pinna::test {
namespace {

std::vector<windowing::Excerpt> excerpts_of(std::span<const float> samples) {
  return cut_track(samples, 0.5);
}

double speech_seconds(std::span<const float> samples) {
  double sum = 0;
  for (const auto& excerpt : excerpts_of(samples)) {
    for (const auto& run : excerpt.window.speech) sum += run.end - run.start;
  }
  return sum;
}

// The expected values are those of silero-vad 6.3's own ONNX model under ONNX Runtime.
TEST(Silero, GivesItsMakersProbabilities) {
  constexpr double kPi = std::numbers::pi;
  std::vector<float> vowel(40 * vad::kFrameSamples);
  for (std::int64_t i = 0; i < std::ssize(vowel); ++i) {
    const double t = audio::seconds(i);
    double sum = 0;
    for (int k = 1; k <= 12; ++k) {
      sum += std::sin(2 * kPi * k * ((120 * t) + (25 * t * t))) *
             std::exp(-std::pow(((k * 130) - 600) / 400.0, 2));
    }
    vowel[i] = static_cast<float>(sum * 0.1 * std::pow(std::sin(kPi * t * 3), 2));
  }
  vad::Silero silero;
  vowel.insert(vowel.begin(), vad::kContextSamples, 0);
  constexpr std::size_t kFirst = 7 * vad::kFrameSamples;
  std::array<vad::Silero::State, 2> states;
  const auto hear = [&](std::span<const float> part) {
    const auto both = silero(vad::silero_features(silero.isa(), part), states);
    EXPECT_EQ(both.at(0), both.at(1));
    return both.at(0);
  };
  std::vector<float> heard = hear(std::span(vowel).first(vad::kContextSamples + kFirst));
  std::ranges::copy(hear(std::span(vowel).subspan(kFirst)), std::back_inserter(heard));
  const std::array expected{0.4768, 0.3148, 0.3747, 0.7739, 0.1148,
                            0.2458, 0.0171, 0.0084, 0.0161, 0.0064};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(heard.at(4 * i), expected.at(i), 2e-3) << i;
  }
}

TEST(VoiceDetection, FindsSpeechAtAnyLevelOrOffset) {
  const std::vector<float> speech = sample_audio().values;
  const double usual = speech_seconds(speech);
  EXPECT_NEAR(usual, 9.2, 0.4);
  for (const auto& [gain, offset] : {std::pair{1e-3F, 0.0F}, {0.1F, 0.5F}, {32768.0F, 0.0F}}) {
    std::vector<float> changed = speech;
    for (float& sample : changed) sample = (sample * gain) + offset;
    EXPECT_NEAR(speech_seconds(changed), usual, 0.3) << gain;
  }
}

TEST(VoiceDetection, HearsAReplyFortyDecibelsDown) {
  std::vector<float> sound = sample_audio().values;
  const double loud = speech_seconds(sound);
  sound.resize(sound.size() + 8000);
  const Samples reply = sample_audio();
  for (const float sample : std::span(reply.values).first(48000)) sound.push_back(sample / 100);
  EXPECT_GT(speech_seconds(sound), loud + 2.3);
}

TEST(VoiceDetection, DoesNotGoDeafOnAWordThatIsRepeated) {
  const Samples speech = sample_audio();
  std::vector<float> sound;
  for (int i = 0; i < 20; ++i) {
    std::copy_n(&speech.values[3000], 4000, std::back_inserter(sound));
    sound.resize(sound.size() + 3200);
  }
  EXPECT_EQ(excerpts_of(sound).at(0).length(), sound.size());
}

TEST(VoiceDetection, KeepsAQuarterSecondOfSpeechAndPassesOverNoiseAndTones) {
  std::minstd_rand generator;
  std::vector<float> sound(std::size_t{8} * audio::kSampleRate);
  for (std::size_t i = 0; i < sound.size(); ++i) {
    const bool is_tone = i < sound.size() / 4;
    sound[i] = is_tone ? 0.2F * std::sin(0.17F * static_cast<float>(i))
                       : static_cast<float>(generator() % 100) / 1e4F;
  }
  EXPECT_EQ(speech_seconds(sound), 0);
  std::copy_n(&sample_audio().values[3000], 4000, &sound[std::size_t{5} * audio::kSampleRate]);
  const auto spans = excerpts_of(sound).at(0).spans;
  ASSERT_EQ(spans.size(), 1);
  EXPECT_NEAR(audio::seconds(spans[0].begin), 4.6, 0.15);
  EXPECT_NEAR(audio::seconds(spans[0].length), 1.1, 0.25);
}

}  // namespace
}  // namespace pinna::test
