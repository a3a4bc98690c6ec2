#include <gmock/gmock.h>

#include <bit>
#include <random>

#include "pinna/formats.hpp"
#include "speakers/diarize.hpp"
#include "speakers/groups.hpp"
#include "speakers/roster.hpp"
#include "support/errors.hpp"

namespace pinna::test {
namespace {

class Clustering : public testing::Test {
 protected:
  static constexpr std::size_t kWidth = 128;

  // Each letter speaks for so many clips of 0.8 s, and then pauses.
  speakers::Voices talk(std::string_view letters, int clips = 8) {
    speakers::Voices voices;
    for (const char letter : letters) {
      for (int i = 0; i < clips; ++i, now_ += 0.8) {
        const speakers::Interval time{now_, now_ + 0.8};
        voices.push_back(
            {.times = {time}, .evidence = 0.8, .embedding = voice_of(letter, 1), .heard = time});
      }
      now_ += 0.3;
    }
    return voices;
  }

  // As clustering compares them, two clips of a letter have a cosine of 0.8, and two letters' means
  // are `apart_` apart, squared.
  std::vector<float> voice_of(char letter, double noise) {
    std::vector<float> embedding(kWidth);
    std::normal_distribution<float> normal(0, std::sqrt(0.2F / kWidth));
    for (std::size_t k = 0; k < kWidth; ++k) {
      const auto sign = [&](unsigned row) { return std::popcount(row & k) % 2 == 0 ? 1 : -1; };
      const double value = (std::sqrt((0.8 - (apart_ / 2)) / kWidth) * sign(0)) +
                           (std::sqrt(apart_ / 2 / kWidth) * sign(letter - 'A' + 1)) +
                           (noise * normal(random_));
      embedding[k] = static_cast<float>(value * std::abs(value));
    }
    speakers::normalize(embedding);
    return embedding;
  }

  Transcript found(std::vector<speakers::Voices> tracks, const TranscribeOptions& options) {
    Transcript transcript;
    speakers::diarize(std::move(tracks), options.split_channels,
                      *speakers::diarization_options(options, traits_), transcript);
    return transcript;
  }

  // Each turn as the last character of its speaker's name.
  std::string digest(const speakers::Voices& voices,
                     const TranscribeOptions& options = {.speakers = "auto"}) {
    std::string all;
    for (const Turn& turn : found({voices}, options).turns.value_or(std::vector<Turn>()))
      all += turn.speaker.back();
    return all;
  }

  // A sample whose cosine with the letter's voice is this.
  std::vector<float> voice_near(char letter, float cosine) {
    std::vector<float> own = voice_of(letter, 0);
    std::vector<float> other = voice_of('Z', 0);
    const float shared = speakers::dot(own, other);
    for (std::size_t k = 0; k < kWidth; ++k) other[k] -= shared * own[k];
    speakers::normalize(other);
    for (std::size_t k = 0; k < kWidth; ++k)
      own[k] = (cosine * own[k]) + (std::sqrt(1 - (cosine * cosine)) * other[k]);
    return own;
  }

  double now_ = 0;
  double apart_ = 0.4;
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp)
  speakers::Traits traits_{.width = kWidth,
                           .known_speaker = 0.85,
                           .known_on_telephone = 0.93,
                           .within_speaker = 0.8,
                           .surely_same = 0.76,
                           .between_speakers = 0.1};
};

TEST_F(Clustering, FindsTheSpeakersAndNumbersThemByAppearance) {
  EXPECT_EQ(digest(talk("CACBA")), "01021");
  EXPECT_EQ(digest(talk("A", 3000)), "0");
  EXPECT_EQ(digest({}), "");
}

TEST_F(Clustering, KeepsASpeakerWhoReturnsAfterHours) {
  std::string letters = "C";
  for (int i = 0; i < 300; ++i) letters += "AB";
  const std::string turns = digest(talk(letters + "C"));
  EXPECT_EQ(turns.size(), 602);
  EXPECT_THAT(turns, testing::MatchesRegex("0(12)+0"));
}

TEST_F(Clustering, TakesANumberOrARange) {
  EXPECT_EQ(digest(talk("ABC"), {.speakers = "1"}), "0");
  EXPECT_EQ(found({talk("ABC")}, {.speakers = "1-2"}).speakers.size(), 2);
  EXPECT_EQ(found({talk("AB")}, {.speakers = "3-9"}).speakers.size(), 3);
  EXPECT_THAT(found({talk("AB", 1)}, {.speakers = "5"}).warnings,
              testing::ElementsAre(testing::HasSubstr("too little speech for 5")));
  for (const char* wrong : {"0", "3-2", "51", "2-", "two", "-1"}) {
    EXPECT_THAT([&] { found({}, {.speakers = wrong}); },
                fails_with(ErrorCode::invalid_argument, "must be auto"));
  }
}

TEST_F(Clustering, NamesAKnownSpeakerWhoIsNotThere) {
  const Speaker ann{"Ann", found({talk("C")}, {.speakers = "1"}).speakers.at(0).voice};
  const TranscribeOptions options{.speakers = "auto", .known_speakers = {ann}};
  EXPECT_THAT(found({talk("AC")}, options).warnings, testing::IsEmpty());
  EXPECT_THAT(found({talk("AB")}, options).warnings,
              testing::ElementsAre(testing::HasSubstr("Ann")));
}

TEST_F(Clustering, CountsAnyNumberOfSpeakersInAnyOrder) {
  for (std::size_t count = 1; count <= 12; ++count) {
    std::string letters;
    for (std::size_t i = 0; i < 3 * count; ++i) letters += static_cast<char>('A' + (i % count));
    std::ranges::shuffle(letters, random_);
    EXPECT_EQ(found({talk(letters, 5)}, {.speakers = "auto"}).speakers.size(), count) << letters;
  }
}

TEST_F(Clustering, TellsLikeVoicesApartOnlyIfTheyTakeTurns) {
  apart_ = 0.085;
  EXPECT_EQ(digest(talk("ABABABAB", 10)), "01010101");
  EXPECT_EQ(digest(talk("AB", 40)), "0");
}

TEST_F(Clustering, TakesNoChangeOfBackgroundForASpeaker) {
  apart_ = 0.14;
  speakers::Voices voices = talk("ABA", 25);
  EXPECT_EQ(digest(voices), "010");
  for (speakers::Voice& voice : std::span(voices).subspan(25, 25)) voice.noise = 0.25;
  EXPECT_EQ(digest(voices), "0");
}

TEST_F(Clustering, TakesNoRepeatedSoundForASpeaker) {
  const speakers::Voices once = talk("AA", 4);
  speakers::Voices looped = talk(std::string(100, 'A'), 4);
  for (std::size_t i = 0; i < looped.size(); ++i) looped[i].embedding = once[i % 8].embedding;
  EXPECT_EQ(digest(looped), "0");
}

TEST_F(Clustering, FindsSomeoneWhoOnlyGivesShortReplies) {
  speakers::Voices voices;
  for (int i = 0; i < 3; ++i) {
    std::ranges::copy(talk("A", 40), std::back_inserter(voices));
    voices.push_back(talk("B", 1).front());
    voices.back().evidence = 0.4;
  }
  EXPECT_EQ(digest(voices, {.speakers = "2"}), "010101");
}

TEST_F(Clustering, BelievesASegmentationThatTellsLikeVoicesApart) {
  apart_ = 0.05;
  speakers::Voices voices = talk("ABABABABABAB", 6);
  EXPECT_EQ(digest(voices), "0");
  for (std::size_t i = 0; i < voices.size(); ++i) {
    voices[i].chunk = voices[i - (i % 12)].times.front().start;
    voices[i].speaker_in_chunk = i % 12 < 6 ? 1 : 2;
  }
  EXPECT_EQ(digest(voices), "010101010101");
}

TEST_F(Clustering, BelievesTracksThatTellLikeVoicesApart) {
  const auto in_two_tracks = [&](speakers::Voices voices) {
    for (std::size_t i = 0; i < voices.size(); ++i) voices[i].track = i / 8 % 2;
    return voices;
  };
  apart_ = 0.055;
  const speakers::Voices voices = talk("ABABABABABAB");
  EXPECT_EQ(digest(voices), "0");
  EXPECT_EQ(digest(in_two_tracks(voices)), "010101010101");
  EXPECT_EQ(digest(in_two_tracks(talk("AAAAAAAAAAAA"))), "0");
}

TEST_F(Clustering, GivesWordsTheSpeakerOfTheirOwnTrack) {
  std::vector<speakers::Voices> tracks{talk("A")};
  now_ = 0;
  tracks.push_back(talk("B"));
  for (speakers::Voice& voice : tracks[1]) voice.track = 1;
  Transcript transcript{.segments = {{.text = "b", .words = {{1, 2, "b"}}, .channel = 2},
                                     {.text = "a", .words = {{1, 2, "a"}}, .channel = 1},
                                     {.text = "c", .words = {{3, 4, "c"}}, .channel = 3}}};
  speakers::diarize(tracks, false, {.traits = traits_}, transcript);
  EXPECT_EQ(render(Format::txt, "", transcript), "SPEAKER_01: b\nSPEAKER_00: a c\n");
  EXPECT_THAT(transcript.turns,
              testing::Optional(testing::ElementsAre(testing::Field(&Turn::channel, 0),
                                                     testing::Field(&Turn::channel, 0))));
}

TEST_F(Clustering, GivesATurnToWordsThatTheDetectorMissed) {
  const auto turns = [&](speakers::Voices voices) {
    Transcript transcript{
        .segments = {{.text = "a b", .words = {{9, 9.5, "a"}, {9.7, 10, "b"}}, .channel = 1}}};
    speakers::diarize({std::move(voices)}, false, {.traits = traits_}, transcript);
    return transcript.turns.value_or(std::vector<Turn>());
  };
  EXPECT_THAT(turns(talk("A")), testing::ElementsAre(testing::_, Turn{9, 10, "SPEAKER_00"}));
  EXPECT_THAT(turns({}), testing::ElementsAre(Turn{9, 10, "UNKNOWN"}));
}

class Rosters : public Clustering {
 protected:
  // Each letter is an utterance.
  std::string hear(std::string_view letters, speakers::DiarizationOptions options = {}) {
    options.traits = traits_;
    std::string all;
    for (const char letter : letters) {
      for (const Turn& turn : roster_.add(talk({&letter, 1}), options)) all += turn.speaker.back();
    }
    return all;
  }

  speakers::Roster roster_;
};

TEST_F(Rosters, KeepEachNameForLongerThanTheyRememberVoices) {
  EXPECT_EQ(hear("CACB"), "0102");
  for (int i = 0; i < 30; ++i) ASSERT_EQ(hear("AB"), "12");
  EXPECT_EQ(hear("CD"), "03");
}

TEST_F(Rosters, ForgetAPasserByButNotASpeaker) {
  EXPECT_EQ(hear("BCC"), "011");
  now_ += 3600;
  for (int i = 0; i < 60; ++i) ASSERT_EQ(hear("A"), "2");
  EXPECT_EQ(hear("CB"), "13");
}

TEST_F(Rosters, TakeANumberAsALimitAndKnowSamples) {
  const speakers::DiarizationOptions options{2, 2, {{"b", voice_of('B', 0)}}};
  EXPECT_EQ(hear("AAB", options), "00b");
  EXPECT_THAT(hear("CCCCD", options), testing::MatchesRegex("[01]+"));
  EXPECT_EQ(roster_.add({}, options).size(), 1);
}

TEST_F(Rosters, BelieveLikeVoicesSoonerIfTheyAreExpected) {
  apart_ = 0.062;
  const speakers::Voices voices = talk("ABABABAB", 10);
  EXPECT_EQ(speakers::Roster().add(voices, {.traits = traits_}).size(), 1);
  EXPECT_EQ(speakers::Roster().add(voices, {2, 2, {}, traits_}).size(), 8);
}

TEST_F(Rosters, GiveAnotherTracksFirstWordsAnotherSpeaker) {
  const auto turns = [&](std::string_view reply, std::size_t track, bool are_lines = true) {
    speakers::Voices voices = talk("A", 40);
    voices.push_back(talk(reply, 1).front());
    voices.back().track = track;
    return speakers::Roster().add(voices, {.traits = traits_}, are_lines).size();
  };
  apart_ = 0.2;
  EXPECT_EQ(turns("B", 0), 1);
  EXPECT_EQ(turns("B", 1), 2);
  EXPECT_EQ(turns("A", 1), 1);
  EXPECT_EQ(turns("B", 1, false), 1);
}

TEST_F(Rosters, StopUsingANameThatNoLongerFits) {
  EXPECT_EQ(hear("AA", {.known = {{"a", voice_of('A', 0)}}}), "aa");
  EXPECT_EQ(hear("A", {.known = {{"a", voice_near('A', 0.8F)}}}), "0");
}

TEST_F(Clustering, NeedsACloserLikenessForANameOnTheTelephone) {
  const TranscribeOptions options{.speakers = "1",
                                  .known_speakers = {{"a", voice_near('A', 0.9F)}}};
  speakers::Voices voices = talk("A", 40);
  EXPECT_EQ(digest(voices, options), "0");
  for (speakers::Voice& voice : voices) voice.has_treble = true;
  EXPECT_EQ(digest(voices, options), "a");
}

TEST_F(Clustering, NeedsASampleToBeCloserThanTheOtherSpeakersAre) {
  apart_ = 0.05;
  const TranscribeOptions options{.speakers = "auto",
                                  .known_speakers = {{"a", voice_near('A', 0.88F)}}};
  traits_.known_on_telephone = traits_.known_speaker;
  traits_.between_speakers = 0.04;
  EXPECT_EQ(digest(talk("AAAA", 30), options), "a");
  EXPECT_EQ(digest(talk("ABAB", 30), options), "0101");
}

TEST_F(Clustering, GivesNoNameThatIsInDoubt) {
  const Speaker a{"a", voice_of('A', 0)};
  const auto with_rival = [&](float cosine) {
    return digest(talk("A", 40),
                  {.speakers = "auto", .known_speakers = {a, {"b", voice_near('A', cosine)}}});
  };
  EXPECT_EQ(with_rival(0.95F), "a");
  EXPECT_EQ(with_rival(0.99F), "0");
  EXPECT_THAT([&] { with_rival(1); }, fails_with(ErrorCode::invalid_argument, "the same sample"));
  EXPECT_EQ(digest(talk("A", 40), {.speakers = "auto", .known_speakers = {a, a}}), "a");
  EXPECT_THAT(found({talk("AA", 40)}, {.speakers = "2", .known_speakers = {a}}).speakers,
              testing::Each(testing::Field(&Speaker::name, testing::StartsWith("SPEAKER"))));
}

TEST_F(Clustering, TellsLikeVoicesApartByTheirSamples) {
  apart_ = 0.085;
  const speakers::Voices voices = talk("AB", 40);
  const std::vector<Speaker> known{{"a", voice_of('A', 0)}, {"b", voice_of('B', 0)}};
  EXPECT_EQ(digest(voices), "0");
  EXPECT_EQ(digest(voices, {.speakers = "auto", .known_speakers = known}), "ab");
  EXPECT_EQ(digest(talk("AA", 40), {.speakers = "auto", .known_speakers = known}), "a");
}

TEST_F(Clustering, GivesANameOnlyToItsVoice) {
  const std::vector<Speaker> known{{"b", voice_of('B', 0)}, {"z", voice_of('Z', 0)}};
  EXPECT_EQ(digest(talk("ABC"), {.speakers = "auto", .known_speakers = known}), "0b1");
  EXPECT_THAT([&] { found({}, {.speakers = "2", .known_speakers = {{"a", {1}}}}); },
              fails_with(ErrorCode::invalid_argument, "not from this speaker model"));
  EXPECT_THAT([&] { found({}, {.speakers = "2", .known_speakers = {{"a\nb", known[0].voice}}}); },
              fails_with(ErrorCode::invalid_argument, "one line"));
}

TEST_F(Clustering, KeepsChannelsApart) {
  std::vector<speakers::Voices> tracks{talk("A"), talk("A")};
  for (speakers::Voice& voice : tracks[1]) voice.track = 1;
  using testing::_;
  EXPECT_THAT(found(tracks, {.split_channels = true, .speakers = "auto"}).turns,
              testing::Optional(testing::ElementsAre(testing::FieldsAre(_, _, "SPEAKER_00", 1),
                                                     testing::FieldsAre(_, _, "SPEAKER_01", 2))));
}

}  // namespace
}  // namespace pinna::test
