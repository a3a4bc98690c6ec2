#include "live/diarizer.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace pinna::test {
namespace {

// A sample's value is its speaker, and 0 is silence. Each second is one voice.
class LiveDiarizer : public testing::Test {
 protected:
  using Type = LiveEvent::Type;
  using Ending = LiveEvent::Ending;

  void turn_on() {
    const speakers::DiarizationOptions options{.traits = {kWidth, 0.9, 0.9, 0.67, 0.6, 0.1}};
    diarizer_.configure(std::make_shared<speakers::DiarizationOptions>(options),
                        std::bind_front(&LiveDiarizer::find, this));
  }

  speakers::Voices find(std::span<const float> samples) {
    searched_ += audio::seconds(std::ssize(samples));
    speakers::Voices voices;
    for (std::size_t at = 8000; at < samples.size(); at += 16000) {
      if (samples[at] == 0) continue;
      const double time = audio::seconds(static_cast<std::int64_t>(at));
      const speakers::Interval own{time - 0.5, time + 0.5};
      std::vector<float> embedding(kWidth);
      embedding.at(static_cast<std::size_t>(samples[at])) = 0.9F;
      embedding.at(next_sound_++) = std::sqrt(1 - 0.81F);
      voices.push_back({.times = {own}, .evidence = 1, .embedding = embedding, .heard = own});
    }
    return voices;
  }

  // A second for each digit, and a word for each that is not 0.
  void utter(std::string_view digits, Ending ending = Ending::pause) {
    Segment segment{.start = now_};
    diarizer_.take({.type = Type::speech, .segment = segment});
    for (const char digit : digits) {
      diarizer_.push({std::vector(16000, static_cast<float>(digit - '0'))});
      now_ += 1;
      if (digit == '0') continue;
      segment.words.push_back({now_ - 1, now_ - 0.4, {digit}});
      segment.text += digit;
      segment.end = segment.words.back().end;
      diarizer_.take({.words = {segment.words.back()}});
    }
    diarizer_.take({.type = Type::segment, .heard = now_, .segment = segment, .ending = ending});
  }

  static constexpr std::size_t kWidth = 32;
  std::size_t next_sound_ = 3;
  double now_ = 0;
  double searched_ = 0;
  std::vector<std::tuple<std::string, std::string, Ending>> segments_;
  live::Diarizer diarizer_{[this](const LiveEvent& event) {
    if (event.type == Type::segment)
      segments_.emplace_back(event.segment.text, event.segment.speaker, event.ending);
  }};
};

TEST_F(LiveDiarizer, SplitsAnUtteranceWhereTheSpeakerChanges) {
  utter("110");
  turn_on();
  utter("111122220");
  utter("10");
  using testing::FieldsAre;
  EXPECT_THAT(segments_, testing::ElementsAre(FieldsAre("11", "", Ending::pause),
                                              FieldsAre("1111", "SPEAKER_00", Ending::speaker),
                                              FieldsAre("2222", "SPEAKER_01", Ending::pause),
                                              FieldsAre("1", "SPEAKER_00", Ending::pause)));
}

TEST_F(LiveDiarizer, SearchesEachSoundOnceAndNoneThatIsDiscarded) {
  turn_on();
  utter("1111", Ending::length);
  utter("2222", Ending::flush);
  utter("1111", Ending::discard);
  using testing::FieldsAre;
  EXPECT_THAT(segments_, testing::ElementsAre(FieldsAre("1111", "SPEAKER_00", Ending::length),
                                              FieldsAre("2222", "SPEAKER_01", Ending::flush),
                                              FieldsAre("1111", "SPEAKER_01", Ending::discard)));
  EXPECT_DOUBLE_EQ(searched_, 8);
}

TEST_F(LiveDiarizer, LabelsWordsLongBeforeTheirUtteranceEnds) {
  turn_on();
  utter("111" + std::string(300, '0'));
  EXPECT_THAT(segments_,
              testing::ElementsAre(testing::FieldsAre("111", "SPEAKER_00", Ending::pause)));
  EXPECT_LT(searched_, 70);
}

}  // namespace
}  // namespace pinna::test
