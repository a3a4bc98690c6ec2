#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "base/strings.hpp"
#include "pinna/evaluation.hpp"
#include "speakers/clips.hpp"
#include "speakers/labels.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

TEST(VoicePlans, OfChunksLabelEachMomentOnceAndHearOnlyOneSpeaker) {
  ASSERT_THAT(speakers::chunk_starts(240000), testing::ElementsAre(0, 80000));
  std::vector<speakers::Activity> chunks(2, speakers::Activity(589, 1));
  std::fill_n(chunks[0].begin(), 100, 3);
  double labelled = 0;
  for (const auto& [voice, clip] : speakers::plan_chunks(240000, chunks)) {
    if (voice.speaker_in_chunk == 2) {
      EXPECT_NEAR(voice.times.back().end, 1.71, 1e-6);
      continue;
    }
    EXPECT_NEAR(std::exchange(labelled, voice.times.back().end), voice.times.front().start, 1e-6);
    EXPECT_GT(clip.front().start, 1.7);
  }
  EXPECT_NEAR(labelled, 15, 1e-6);
}

TEST(VoicePlans, OfOneSpeakerAreCutAtAPauseIfBothSidesAreLongEnough) {
  speakers::Activity frames(589, 1);
  std::fill_n(frames.begin() + 20, 60, 0);
  std::fill_n(frames.begin() + 300, 30, 0);
  const auto voice_plans = speakers::plan_chunks(160000, {&frames, 1});
  EXPECT_EQ(voice_plans.at(0).clip.size(), 2);
  for (const auto& [voice, clip] : voice_plans)
    EXPECT_TRUE(voice.heard.end < 5.1 || voice.heard.start > 5.5) << voice.heard.start;
}

TEST(VoicePlans, OfAnyActivityHaveTimesAndAClip) {
  for (int pause = 16; pause < 60; ++pause) {
    for (int start = 380; start < 420; ++start) {
      std::vector<speakers::Activity> chunks(2, speakers::Activity(589, 1));
      std::fill_n(std::fill_n(chunks[0].begin() + start, pause, 3), pause, 0);
      for (const auto& [voice, clip] : speakers::plan_chunks(240000, chunks))
        ASSERT_FALSE(voice.times.empty() || clip.empty()) << start << ' ' << pause;
    }
  }
}

TEST(VoicePlans, OverlappingChunksDecideTogetherHowManySpeak) {
  std::vector<std::vector<float>> logits(2, std::vector<float>(std::size_t{589} * 7));
  for (std::size_t frame = 0; frame < 589; ++frame) {
    logits[0][(7 * frame) + 2] = 9;
    logits[1][7 * frame] = 9;
    logits[1][(7 * frame) + 3] = 8;
  }
  const auto chunks = speakers::activities(240000, logits);
  EXPECT_EQ(chunks[0][300], 2);
  EXPECT_EQ(chunks[1][150], 4);
  EXPECT_EQ(chunks[1][500], 0);
}

TEST(VoicePlans, MeasureTheBackgroundAgainstTheVoice) {
  std::vector<float> window(64000);
  for (std::size_t i = 0; i < window.size(); ++i)
    window[i] = 0.3F + ((i % 2 == 0 ? 1.0F : -1.0F) * (i >= 16000 && i < 32000 ? 0.5F : 0.1F));
  auto voice_plans = speakers::plan_speech(std::array{search::Speech{{1, 2}}});
  speakers::measure_sound(window, voice_plans);
  EXPECT_NEAR(voice_plans.at(0).voice.noise, 0.2, 1e-3);
}

TEST(VoicePlans, TellATelephonesBandFromAWideOne) {
  const auto has_treble = [](double hertz, double level) {
    std::vector<float> window(48000);
    for (std::int64_t i = 0; float& sample : window) {
      const double turns = 2 * std::numbers::pi * static_cast<double>(i++) / 16000;
      sample = static_cast<float>(std::sin(300 * turns) + (level * std::sin(hertz * turns)));
    }
    auto voice_plans = speakers::plan_speech(std::array{search::Speech{{1, 2}}});
    speakers::measure_sound(window, voice_plans);
    return voice_plans.at(0).voice.has_treble;
  };
  EXPECT_FALSE(has_treble(3900, 1));
  EXPECT_FALSE(has_treble(6000, 0.001));
  EXPECT_TRUE(has_treble(6000, 0.01));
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
  speakers::label_words(*transcript.turns, transcript.segments);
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
