#include <gmock/gmock.h>

#include <random>

#include "base/strings.hpp"
#include "pinna/pinna.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

constexpr std::size_t kSecond = 16000;
// The sample's second sentence.
constexpr std::size_t kSentenceBegin = 64000;
constexpr std::size_t kSentenceEnd = 118000;
constexpr const char* kSentence = "This short recording was made by a computer. ";

class MessyAudio : public testing::TestWithParam<const char*> {
 protected:
  // Faint noise with the sentence at each of the times.
  [[nodiscard]] std::vector<float> scene(std::size_t seconds,
                                         const std::vector<std::size_t>& times) const {
    std::minstd_rand generator;
    std::vector<float> samples(seconds * kSecond);
    for (float& sample : samples) {
      sample = std::uniform_real_distribution(-0.003F, 0.003F)(generator);
    }
    for (const std::size_t time : times) {
      std::copy(&sample_[kSentenceBegin], &sample_[kSentenceEnd], &samples[time * kSecond]);
    }
    return samples;
  }

  static std::string sentence(std::size_t times) { return join(std::vector(times, kSentence), ""); }

  std::vector<float> sample_ = sample_audio().values;
  Transcriber transcriber_{{.model = GetParam(), .device = "cpu"}};
};

TEST_P(MessyAudio, NoiseGivesNoWords) {
  std::vector<float> noise = scene(20, {});
  for (float& sample : noise) sample *= 50;
  const Transcript heard = transcriber_.transcribe(Samples{noise});
  EXPECT_EQ(heard, (Transcript{.duration = 20,
                               .language = heard.language,
                               .language_probability = heard.language_probability}));
}

TEST_P(MessyAudio, RepeatedSpeechBetweenLongPausesIsAllThereOnTheOriginalClock) {
  const std::vector<std::size_t> times{40, 55, 70, 85, 100};
  const Transcript heard =
      transcriber_.transcribe(Samples{scene(110, times)}, {.word_timestamps = true});
  // wav2vec2 may drop a letter of this synthetic voice, but no word.
  ASSERT_LE(word_errors(sentence(5), heard.text), GetParam() == kWav2Vec2 ? 2 : 0) << heard.text;
  ASSERT_EQ(std::ranges::count(heard.text, ' '), 39) << heard.text;
  EXPECT_EQ(heard.language, "en");
  // Where the words start in the sample. Both families' methods agree on it to 0.1 s.
  const std::array starts{0.55, 0.9, 1.23, 1.72, 2.0, 2.28, 2.5, 2.62};
  std::size_t count = 0;
  for (const Segment& segment : heard.segments) {
    for (const Word& word : segment.words) {
      EXPECT_NEAR(word.start, static_cast<double>(times.at(count / 8)) + starts.at(count % 8), 0.2)
          << word.text;
      EXPECT_LT(word.end - word.start, 1) << word.text;
      EXPECT_THAT(word.probability, testing::AllOf(testing::Gt(0.1), testing::Le(1)));
      ++count;
    }
  }
  EXPECT_EQ(count, 40);
}

TEST_P(MessyAudio, VeryQuietSpeechSurvives) {
  for (float& sample : sample_) sample /= 1000;
  const std::string text = transcriber_.transcribe(Samples{sample_}).text;
  EXPECT_LE(word_errors(sample_text(), text), 1) << text;
}

TEST_P(MessyAudio, ChannelsCanBePickedOrHeardApart) {
  const std::array sides{scene(16, {1, 11}), scene(16, {3})};
  Samples call{.channels = 2};
  for (std::size_t i = 0; i < sides[0].size(); ++i) {
    call.values.insert(call.values.end(), {sides[0][i], sides[1][i]});
  }
  EXPECT_EQ(word_errors(sentence(1), transcriber_.transcribe(call, {.channel = 2}).text), 0);
  const Transcript both = transcriber_.transcribe(call, {.split_channels = true});
  EXPECT_EQ(word_errors(sentence(3), both.text), 0) << both.text;
  const auto starts = [](int channel, double time) {
    return testing::AllOf(testing::Field(&Segment::channel, channel),
                          testing::Field(&Segment::start, testing::DoubleNear(time, 0.3)));
  };
  EXPECT_THAT(both.segments, testing::ElementsAre(starts(1, 1.5), starts(2, 3.5), starts(1, 11.5)));
  EXPECT_THAT(transcriber_.transcribe(call).segments,
              testing::ElementsAre(starts(0, 1.5), starts(0, 3.5), starts(0, 11.5)));
}

// Each seed picks a scale, pauses of digital silence, and one of four ways to fill two channels.
TEST_P(MessyAudio, EditsThatKeepTheWordsLoseAndDoubleNone) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::mt19937 generator(seed);
    const float scale = std::array{1e-3F, 1.0F, 32768.0F}.at(generator() % 3);
    Samples call{.channels = 2};
    for (int turn = 0; turn < 3; ++turn) {
      const float other = std::array{1.0F, -1.0F, 0.05F, 0.0F}.at(generator() % 4);
      const std::size_t side = generator() % 2;
      call.values.resize(call.values.size() + (2 * kSecond * (1 + (generator() % 3))));
      for (std::size_t i = kSentenceBegin; i < kSentenceEnd; ++i) {
        std::array<float, 2> frame{};
        frame.at(side) = scale * sample_[i];
        frame.at(1 - side) = other * frame.at(side);
        call.values.insert(call.values.end(), frame.begin(), frame.end());
      }
    }
    const std::string text = transcriber_.transcribe(call).text;
    EXPECT_LE(word_errors(sentence(3), text), 2) << seed << ": " << text;
  }
}

INSTANTIATE_TEST_SUITE_P(To, MessyAudio, testing::Values(kWhisper, kWav2Vec2),
                         [](const auto& test) { return test.index == 0 ? "whisper" : "wav2vec2"; });

}  // namespace
}  // namespace pinna::test
