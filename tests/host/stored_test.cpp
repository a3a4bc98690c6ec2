#include <gmock/gmock.h>

#include <random>

#include "base/json.hpp"
#include "editing/retime.hpp"
#include "pinna/editing.hpp"
#include "pinna/formats.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

class StoredJson : public testing::Test {
 protected:
  double uniform(double most) { return std::uniform_real_distribution(0.0, most)(random_); }

  std::string some_word() {
    constexpr std::array kWords{"the", "Dr.", "meeting,", "ended.", "<b>", "=1", "naïve", "*"};
    return kWords.at(random_() % kWords.size());
  }

  Transcript some_transcript(bool has_words) {
    Transcript transcript{.language = "en", .language_probability = uniform(1)};
    std::vector<Turn>& turns = transcript.turns.emplace();
    double& now = transcript.duration;
    for (int i = 0; i < 30; ++i) {
      Segment segment{.start = now += uniform(2), .avg_logprob = -uniform(1)};
      segment.speaker = random_() % 2 == 0 ? "A" : "B";
      for (std::size_t count = 1 + (random_() % 12); count > 0; --count) {
        const Word word{now, now + 0.02 + uniform(0.5), some_word(), uniform(1), segment.speaker};
        segment.end = now = word.end;
        segment.text += (segment.text.empty() ? "" : " ") + word.text;
        if (has_words) segment.words.push_back(word);
      }
      turns.push_back({segment.start, segment.end, segment.speaker});
      transcript.segments.push_back(std::move(segment));
    }
    transcript.text = editing::whole_text(transcript.segments);
    transcript.gaps.push_back({now, now + 1, Gap::Reason::no_words});
    return transcript;
  }

  template <class Change>
  static StoredTranscript edited(const Change& change) {
    const Transcript call{.duration = 9,
                          .text = "I red it. Good. Bye.",
                          .segments = {{.start = 0,
                                        .end = 3,
                                        .text = "I red it.",
                                        .words = {{0, 1, "I", 0.5, "A"},
                                                  {1, 2, "red", 0.2, "A"},
                                                  {2, 3, "it.", 0.5, "A"}},
                                        .speaker = "A"},
                                       {.start = 4,
                                        .end = 5,
                                        .text = "Good.",
                                        .words = {{4, 5, "Good.", 0.5, "A"}},
                                        .speaker = "A"},
                                       {.start = 6,
                                        .end = 7,
                                        .text = "Bye.",
                                        .words = {{6, 7, "Bye.", 0.5, "B"}},
                                        .speaker = "B"}},
                          .turns = {{{0, 5, "A"}, {6, 7, "B"}}}};
    auto json = nlohmann::json::parse(render(Format::json, "a.wav", call));
    change(json);
    return read_transcript(json.dump());
  }

  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp)
};

TEST_F(StoredJson, GivesTheSameBytesInEveryFormat) {
  for (int round = 0; round < 20; ++round) {
    const Transcript run = some_transcript(round % 2 == 0);
    const StoredTranscript stored = read_transcript(render(Format::json, "a b.wav", run));
    EXPECT_THAT(stored.notes, testing::IsEmpty());
    for (int i = 0; i <= static_cast<int>(Format::manifest); ++i) {
      const auto format = static_cast<Format>(i);
      ASSERT_EQ(render(format, stored.file, stored.transcript), render(format, "a b.wav", run));
    }
  }
}

TEST_F(StoredJson, TimesAnEditedSegmentsWordsAgain) {
  const Transcript fixed =
      edited([](auto& json) { json["segments"][0]["text"] = "I have read it!"; }).transcript;
  EXPECT_EQ(fixed.text, "I have read it! Good. Bye.");
  EXPECT_THAT(fixed.segments.at(0).words,
              testing::ElementsAre(Word{0, 1, "I", 0.5, "A"}, Word{1, 1.5, "have", 1, "A"},
                                   Word{1.5, 2, "read", 1, "A"}, Word{2, 3, "it!", 0.5, "A"}));
}

TEST_F(StoredJson, KeepsWordsInOrderAndWithinTheirSegmentAfterAnyEdit) {
  for (int round = 0; round < 10; ++round) {
    for (Segment& segment : some_transcript(true).segments) {
      segment.text.clear();
      for (const Word& word : segment.words) {
        if (random_() % 4 != 0) segment.text += word.text + ' ';
        while (random_() % 4 == 0) segment.text += some_word() + ' ';
      }
      segment.text += "end";
      editing::retime(segment);
      ASSERT_TRUE(editing::words_spell_text(segment));
      for (double now = segment.start; const Word& word : segment.words) {
        ASSERT_TRUE(now <= word.start && word.start < word.end && word.end <= segment.end)
            << segment.text;
        now = word.end;
      }
    }
  }
}

TEST_F(StoredJson, LetsTheTurnsFollowASegmentsSpeaker) {
  const Transcript moved =
      edited([](auto& json) { json["segments"][1]["speaker"] = "B"; }).transcript;
  EXPECT_EQ(moved.turns, (std::vector<Turn>{{0, 3.5, "A"}, {3.5, 5, "B"}, {6, 7, "B"}}));
  EXPECT_EQ(moved.segments.at(1).words.at(0).speaker, "B");
  const Transcript swapped = edit(moved, {.speakers = {{"A", "B"}, {"B", "A"}}});
  EXPECT_EQ(render(Format::txt, "", swapped), "B: I red it.\nA: Good. Bye.\n");
  EXPECT_THAT([&] { return edit(moved, {.speakers = {{"A", "x\ny"}}}); },
              fails_with(ErrorCode::invalid_argument, "one line"));
}

TEST_F(StoredJson, DropsAnEmptiedSegmentAndTellsOfAnEditThatItCannotTake) {
  EXPECT_EQ(edited([](auto& json) { json["segments"][1]["text"] = " "; }).transcript.text,
            "I red it. Bye.");
  const StoredTranscript stored =
      edited([](auto& json) { json["text"] = "I read it. Good. Bye."; });
  EXPECT_THAT(stored.notes, testing::ElementsAre(testing::HasSubstr("segments")));
}

TEST_F(StoredJson, OfAnotherToolOrVersionIsReadOrRefusedWithItsCause) {
  const char* whispers = R"({"text":" Hi.","segments":[{"id":0,"start":0,"end":2,"text":" Hi."}]})";
  EXPECT_EQ(render(Format::tsv, "", read_transcript(whispers).transcript),
            "start\tend\ttext\n0\t2000\tHi.\n");
  for (const auto& [json, cause] : std::vector<std::pair<std::string, const char*>>{
           {R"({"transcription":[]})", "has no \"segments\""},
           {R"({"version":2,"segments":[]})", "later Pinna"},
           {R"({"segments":[{"start":"0:01","end":2,"text":""}]})", "segments[0].start must be"},
           {R"({"segments":[{"start":3,"end":2,"text":""}]})", "ends before"},
           {R"({"segments":[)", "not valid JSON"},
           {R"({"error":{"code":"io","message":"gone"}})", "gone"},
           {"[]", "no transcript"},
           {std::string(100000, '[') + std::string(100000, ']'), "not an object"}}) {
    EXPECT_THAT([&] { return read_transcript(json); },
                fails_with(ErrorCode::invalid_argument, cause));
  }
}

TEST_F(StoredJson, ThatListsNoGapsClaimsNoneAndIsIncompleteByItsWarning) {
  const std::string json =
      R"({"file":"a.mp3","duration":2.0,"language":"en","text":"Hi.",)"
      R"("segments":[{"start":0.0,"end":2.0,"text":"Hi.","avg_logprob":-0.5}],)"
      R"("warnings":["the file is cut short"]})";
  const Transcript transcript = read_transcript(json).transcript;
  EXPECT_FALSE(transcript.complete);
  EXPECT_EQ(render(Format::jsonl, "a.mp3", transcript), json + '\n');
}

TEST_F(StoredJson, InAFileMayBeSeveralResults) {
  const Scratch scratch;
  const Error lost(ErrorCode::bad_audio, "no sound");
  const std::string lines =
      render(Format::jsonl, "a", some_transcript(true)) + render(Format::jsonl, "b", lost);
  const auto all = read_transcripts(scratch.write("r.jsonl", "\xEF\xBB\xBF" + lines + "\r\n"));
  ASSERT_EQ(all.size(), 2);
  EXPECT_THAT(all[1].error, testing::Optional(testing::Property(&Error::code, lost.code())));
}

TEST(Markdown, HasParagraphsWithSpeakersTimesAndGaps) {
  const Transcript talk{
      .segments = {{.start = 1, .end = 2, .text = "A *b* <i>.", .speaker = "A_1"},
                   {.start = 2, .end = 3, .text = "Then.", .speaker = "A_1"},
                   {.start = 3700, .end = 3701, .text = "Late.", .speaker = "A_1"}},
      .gaps = {{23, 30}}};
  EXPECT_EQ(render(Format::md, "", talk),
            "**A_1** [00:00:01] A \\*b\\* \\<i\\>. Then. [inaudible 00:23]\n\n**A_1** "
            "[01:01:40] Late.\n");
}

TEST(Markdown, PutsAGapBetweenTheWordsAroundIt) {
  const Segment segment{
      .start = 1, .end = 9, .text = "We _left_", .words = {{1, 2, "We"}, {8, 9, "_left_"}}};
  EXPECT_EQ(render(Format::md, "", Transcript{.segments = {segment}, .gaps = {{1, 1.2}, {3, 7}}}),
            "[00:00:01] [inaudible 00:01] We [inaudible 00:03] \\_left\\_\n");
}

TEST_F(StoredJson, ForgetsTheWarningOfAGapThatIsGone) {
  const Transcript transcript =
      edited([](auto& json) {
        json["gaps"] = {{{"start", 7.04}, {"end", 8}, {"reason", "no_words"}}};
        json["warnings"] = {"speech from 3.0 s to 4.0 s got no words",
                            "speech from 7.0 s to 8.0 s got no words"};
      }).transcript;
  EXPECT_THAT(transcript.warnings, testing::ElementsAre(testing::HasSubstr("7.0")));
}

TEST(ManifestRows, OfACorpusJobsRowAreAtItsPlaceInTheRecording) {
  const StoredTranscript row = read_transcript(
      R"({"file":"a.wav","offset":60,"channel":2,"segments":[{"start":1,"end":3,"text":"a"}]})");
  EXPECT_THAT(render(Format::manifest, row.file, row.transcript),
              testing::AllOf(testing::HasSubstr(R"("offset":61.0,"duration":2.0)"),
                             testing::HasSubstr(R"("channel":2)")));
}

TEST(ManifestRows, HaveASegmentsPlaceAndConfidence) {
  const Segment segment{
      .start = 1, .end = 2.5, .text = "a b", .words = {{1, 2, "a", 0.5}, {2, 2.5, "b", 1}}};
  EXPECT_EQ(
      render(Format::manifest, "a.wav", Transcript{.segments = {segment}}),
      R"({"audio_filepath":"a.wav","offset":1.0,"duration":1.5,"text":"a b","confidence":0.75})"
      "\n");
}

}  // namespace
}  // namespace pinna::test
