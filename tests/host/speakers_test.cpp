#include <gmock/gmock.h>

#include <random>

#include "base/strings.hpp"
#include "pinna/evaluation.hpp"
#include "speakers/clips.hpp"
#include "speakers/groups.hpp"
#include "speakers/labels.hpp"
#include "speakers/turns.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

class Clustering : public testing::Test {
 protected:
  static constexpr std::size_t kWidth = 128;

  // Each letter speaks for so many clips of 0.8 s.
  speakers::Voices talk(std::string_view letters, int clips = 8) {
    speakers::Voices voices;
    for (const char letter : letters) {
      for (int i = 0; i < clips; ++i) {
        const double start = 0.8 * static_cast<double>(voices.size());
        voices.push_back({{{start, start + 0.8}}, 0.8, voice_of(letter, 0.07F)});
      }
    }
    return voices;
  }

  std::vector<float> voice_of(char letter, float noise) {
    std::vector<float> embedding(kWidth);
    for (float& value : embedding) value = noise * std::normal_distribution<float>()(random_);
    embedding.at(letter - 'A') += 1;
    embedding.back() += 0.5;
    speakers::normalize(embedding);
    return embedding;
  }

  Transcript found(std::vector<speakers::Voices> tracks, const TranscribeOptions& options) {
    Transcript transcript;
    const bool are_channels = tracks.size() > 1;
    speakers::add_turns(std::move(tracks), are_channels,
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

  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp)
  speakers::Traits traits_{kWidth, 0.7, 0.6};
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

TEST_F(Clustering, BelievesASegmentationThatTellsLikeVoicesApart) {
  speakers::Voices voices = talk("ABABABAB", 3);
  traits_.same_speaker = 0.1;
  EXPECT_EQ(digest(voices), "0");
  for (std::size_t i = 0; i < voices.size(); ++i) {
    voices[i].chunk = voices[i - (i % 6)].times.front().start;
    voices[i].speaker_in_chunk = i % 6 < 3 ? 1 : 2;
  }
  EXPECT_EQ(digest(voices), "01010101");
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
  EXPECT_THAT(
      found({talk("A"), talk("A")}, {.speakers = "auto"}).turns,
      testing::Optional(testing::ElementsAre(testing::FieldsAre(0, testing::_, "SPEAKER_00", 1),
                                             testing::FieldsAre(0, testing::_, "SPEAKER_01", 2))));
}

TEST(VoicePlans, OfChunksLabelEachMomentOnceAndHearOnlyOneSpeaker) {
  ASSERT_THAT(speakers::chunk_starts(240000), testing::ElementsAre(0, 80000));
  std::vector<speakers::Activity> chunks(2, speakers::Activity(589, 1));
  std::fill_n(chunks[0].begin(), 100, 3);
  const auto voice_plans = speakers::plan_chunks(240000, chunks);
  ASSERT_EQ(voice_plans.size(), 3);
  EXPECT_THAT(voice_plans[0].voice.times, testing::ElementsAre(testing::FieldsAre(0, 7.5)));
  EXPECT_NEAR(voice_plans[0].clips.front().front().start, 1.71, 1e-6);
  EXPECT_NEAR(voice_plans[1].voice.times.front().end, 1.71, 1e-6);
  EXPECT_THAT(voice_plans[2].voice.times, testing::ElementsAre(testing::FieldsAre(7.5, 15)));
}

TEST(VoicePlans, OfOneSpeakerAreCutAtAPauseIfBothSidesAreLongEnough) {
  speakers::Activity frames(589, 1);
  std::fill_n(frames.begin() + 20, 60, 0);
  std::fill_n(frames.begin() + 300, 30, 0);
  const auto voice_plans = speakers::plan_chunks(160000, {&frames, 1});
  ASSERT_EQ(voice_plans.size(), 2);
  EXPECT_EQ(voice_plans[0].voice.times.size(), 2);
  EXPECT_NEAR(voice_plans[1].clips.front().front().start, 5.59, 0.01);
}

// Each word takes 0.3 s.
Transcript dialogue(const std::string& text, std::vector<Turn> turns) {
  Segment segment{.text = text};
  std::istringstream words(text);
  for (std::string word; words >> word; segment.end += 0.3) {
    segment.tokens.push_back(static_cast<int>(segment.words.size()));
    segment.token_scores.push_back({' ' + word});
    segment.words.push_back({segment.end, segment.end + 0.3, word});
  }
  Transcript transcript{
      .duration = 9, .text = text, .segments = {segment}, .turns = std::move(turns)};
  speakers::label_words(transcript);
  return transcript;
}

TEST(Labels, AChangeMovesToANearSentenceEndAndStealsNoWord) {
  const Transcript late = dialogue("Is it so? Yes it is so.", {{0, 1.25, "A"}, {1.25, 3, "B"}});
  EXPECT_EQ(render(Format::txt, "", late), "A: Is it so?\nB: Yes it is so.\n");
  EXPECT_THAT(late.segments.at(1).tokens, testing::ElementsAre(3, 4, 5, 6));
  EXPECT_DOUBLE_EQ(late.segments.at(1).start, 0.9);
  const std::vector<Turn> cough{{0, 0.9, "A"}, {0.9, 1.2, "B"}, {1.2, 3, "A"}};
  EXPECT_EQ(dialogue("And so it was said then", cough).segments.size(), 1);
  EXPECT_EQ(dialogue("It was so. Yes. And then", cough).segments.size(), 3);
}

TEST(Labels, NamesStayTextInEveryFormat) {
  const Transcript named = dialogue("One. Two.", {{0, 0.3, "<i>A</i>"}, {0.3, 0.6, "=B C"}});
  EXPECT_THAT(render(Format::srt, "", named),
              testing::AllOf(testing::HasSubstr("[<\u2060i>A<\u2060/i>] One.\n\n2\n"),
                             testing::HasSubstr("[=B C] Two.")));
  EXPECT_THAT(render(Format::vtt, "", named), testing::HasSubstr("<v &lt;i&gt;A&lt;/i&gt;>One.\n"));
  EXPECT_THAT(render(Format::tsv, "", named), testing::EndsWith("300\t600\tTwo.\t =B C\n"));
  EXPECT_THAT(render(Format::rttm, "my talk.wav", named),
              testing::EndsWith("SPEAKER my_talk 1 0.300 0.300 <NA> <NA> =B_C <NA> <NA>\n"));
}

TEST(SpeakerEvaluation, ReadsRttmAndResultsAndNamesABadLine) {
  const Scratch scratch;
  const auto truth = scratch.write(
      "t.rttm", ";; note\r\nSPEAKER a 1 0 4 <NA> <NA> x\r\nSPEAKER\tb 1 0 2 <NA> <NA> x\r\n");
  const auto heard = scratch.write(
      "r.jsonl", R"({"file":"in/a.wav","text":"","turns":[{"start":1,"end":6,"speaker":"s"}]})");
  const pinna::SpeakerEvaluation scores = evaluate_speakers(heard, truth, 0);
  EXPECT_THAT(scores.errors, testing::FieldsAre(3, 2, 0, 6));
  EXPECT_THAT(scores.missing, testing::ElementsAre("b"));
  EXPECT_THAT(
      [&] { evaluate_speakers(scratch.write("h.rttm", "SPEAKER a 1 0 1,5 <NA> <NA> x"), truth); },
      fails_with(ErrorCode::invalid_argument, "line 1"));
}

}  // namespace
}  // namespace pinna::test
