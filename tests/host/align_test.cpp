#include "pinna/align.hpp"

#include <gmock/gmock.h>

#include <random>

#include "aligning/forcer.hpp"
#include "aligning/turns.hpp"
#include "base/strings.hpp"
#include "editing/tags.hpp"
#include "pinna/editing.hpp"
#include "pinna/formats.hpp"
#include "search/ctc/forcing.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

// Word `i` is said in second `i`.
Transcript said(const std::string& text) {
  Segment segment;
  std::istringstream words(text);
  for (std::string word; words >> word; ++segment.end)
    segment.words.push_back({segment.end, segment.end + 0.5, word});
  return {.duration = segment.end, .segments = {segment}};
}

std::string digest(const Transcript& transcript) {
  std::string all;
  for (const Segment& segment : transcript.segments) {
    all += concat('[', segment.start, ' ',
                  segment.tags.contains("alignment") ? segment.tags.at("alignment") + ": " : "",
                  segment.text, ']');
  }
  return all;
}

TEST(Align, KeepsTheTextsSpellingOverMisheardWords) {
  EXPECT_EQ(digest(align(said("lad cannot stop short the mayor did"),
                         "Lad, Kenneth stopped short. The mare did too.")),
            "[0 Lad, Kenneth stopped short.][4 The mare did too.]");
  EXPECT_EQ(digest(align(said("你好 世界"), "你好。世界！")), "[0 你好。][1 世界！]");
}

TEST(Align, GivesNoTimeThatRunsBackwardsWhereTwoSpeakAtOnce) {
  Transcript heard = said("one two three four");
  heard.segments.push_back(said("five six").segments.at(0));
  const Transcript aligned = align(heard, "One two three four and five six.");
  EXPECT_EQ(digest(aligned), "[0 One two three four and][0 five six.]");
  for (const Segment& segment : aligned.segments) {
    for (const Word& word : segment.words) EXPECT_LE(word.start, word.end) << word.text;
  }
}

TEST(Align, KeepsAMisheardPassageAtTheTimeOfItsSpeech) {
  const Transcript heard = said("one two three we met then we had some lunch four five six seven");
  const Transcript aligned =
      align(heard, "One two three, we met. Nobody ever would say this. Four five six seven.");
  EXPECT_EQ(digest(aligned),
            "[0 One two three, we met.][5 misheard: Nobody ever would say this.]"
            "[10 Four five six seven.]");
  EXPECT_EQ(aligned.segments.at(1).end, 9.5);
  EXPECT_THAT(aligned.warnings,
              testing::ElementsAre(testing::HasSubstr("5 words of the text were")));
}

TEST(Align, MatchesFiguresWithDigitsThatAreSpelledOut) {
  const Transcript aligned =
      align(said("415 5550 199"), "four one five, five five five zero, one nine nine");
  EXPECT_EQ(digest(aligned), "[0 four one five, five five five zero, one nine nine]");
  EXPECT_EQ(aligned.segments.at(0).words.at(3).start, 1);
  EXPECT_EQ(align(said("call four one five now"), "Call 415 now.").segments.at(0).words.at(1),
            (Word{1, 3.5, "415"}));
}

TEST(Align, PairsSimplifiedWithTraditionalChinese) {
  EXPECT_EQ(digest(align(said("廣州 市 佛 地產 中間 協會 飛行"), "广州市房地产中介协会分析")),
            "[0 广州市房地产中介协会分析]");
}

TEST(Align, KeepsSpacingAndLinesOfVerse) {
  const std::string text = "净空15米。于 2011 年完工";
  EXPECT_EQ(digest(align(said("净空 十五 米 于 2011 年 完工"), text)),
            "[0 净空15米。][3 于 2011 年完工]");
  const Transcript verse =
      align(said("we sail at dawn we sail far"), "* * *\r\n\r\nwe  sail\r\nat dawn\r\nwe sail far");
  EXPECT_EQ(digest(verse), "[0 * * * we  sail][2 at dawn][4 we sail far]");
  EXPECT_EQ(verse.text, "* * *\n\nwe  sail\nat dawn\nwe sail far");
  EXPECT_EQ(digest(align(said("colonel lee etc and so on"), "Col. Lee etc. and so ! On")),
            "[0 Col. Lee etc. and so !][5 On]");
}

TEST(Align, TakesSpeakersFromTheTextOrElseFromTheRecording) {
  Transcript heard = said("how are you fine thanks");
  heard.segments.push_back(heard.segments[0]);
  heard.segments[0].words.resize(3);
  std::erase_if(heard.segments[1].words, [](const Word& word) { return word.start < 3; });
  heard.segments[0].speaker = "A";
  heard.segments[1].speaker = "B";
  heard.turns = {{0, 2.5, "A"}, {3, 4.5, "B"}};
  EXPECT_EQ(render(Format::txt, "", align(heard, "How are you? Oh, fine, thanks.")),
            "A: How are you?\nB: Oh, fine, thanks.\n");
  const Transcript named = align(heard, "Ann: How are you?\nBob: Fine.\nAnn: Thanks.");
  EXPECT_EQ(named.turns, (std::vector<Turn>{{0, 2.5, "Ann"}, {3, 3.5, "Bob"}, {4, 4.5, "Ann"}}));
  for (const Format format : {Format::txt, Format::md, Format::json, Format::vtt})
    EXPECT_EQ(align(heard, render(format, "", named)).segments, named.segments)
        << to_string(format);
}

TEST(Align, RefusesTheTextOfAnotherRecording) {
  const Transcript heard =
      said("it was the last of the ships that came to the port in the winter of that year");
  EXPECT_THAT(
      [&] {
        std::ignore =
            align(heard, "Heat the oven, whisk the eggs in a bowl, and fold in the flour.");
      },
      fails_with(ErrorCode::invalid_argument, "not this recording's"));
  EXPECT_THAT([&] { std::ignore = align({.duration = 9}, "Heat the oven."); },
              fails_with(ErrorCode::invalid_argument, "no speech"));
}

TEST(Align, KeepsEveryWordInOrderWhateverWasHeard) {
  std::mt19937 random(2);
  const auto any_word = [&] {
    return std::string{char('a' + random() % 9), char('a' + random() % 9), 'x'};
  };
  for (int round = 0; round < 300; ++round) {
    std::string speech;
    std::string script;
    for (int run = 0; run < 12; ++run) {
      const auto kind = run % 2 == 0 ? 0 : random() % 4;
      for (auto words = (kind == 0 ? 6 : 1) + (random() % 8); words > 0; --words) {
        const std::string word = any_word();
        if (kind != 1) speech += (kind == 3 ? any_word() : word) + ' ';
        if (kind != 2)
          script += word + std::array{". ", "\n", " — ", " ", " ", " ", " "}[random() % 7];
      }
    }
    std::string kept;
    double now = 0;
    for (const Segment& segment : align(said(speech), script).segments) {
      if (!editing::is_unscripted(segment)) kept += segment.text;
      for (const Word& word : segment.words) {
        ASSERT_LE(now, word.start + 1e-9) << word.text << '\n' << speech << '\n' << script;
        ASSERT_LE(word.start, now = word.end) << word.text;
      }
    }
    for (std::string* each : {&kept, &script})
      std::erase_if(*each, [](char c) { return c == ' ' || c == '\n'; });
    ASSERT_EQ(kept, script);
  }
}

TEST(Align, MarksWhatOnlyOneSideHas) {
  const Transcript heard = said("we go north then we had some lunch we go south by sea at night");
  EXPECT_EQ(
      digest(align(heard, "We go north. We go south by sea. Nobody ever had said this. At night.")),
      "[0 We go north.][3 unscripted: then we had some lunch][8 We go south by sea.]"
      "[12.5 unspoken: Nobody ever had said this.][13 At night.]");
  EXPECT_THAT([&] { std::ignore = align(heard, "caf\xE9"); },
              fails_with(ErrorCode::invalid_argument, "UTF-8"));
  EXPECT_THAT([&] { std::ignore = align(heard, " \n"); },
              fails_with(ErrorCode::invalid_argument, "empty"));
}

TEST(Align, IsNotShiftedByALongPassageThatTheTextLacks) {
  std::string speech;
  std::string script;
  for (int i = 0; i < 9000; ++i) {
    speech += concat(i, ' ');
    if (i < 1000 || i >= 5000) script += concat(i, ' ');
  }
  const Transcript result = align(said(speech), script);
  EXPECT_THAT(result.warnings, testing::ElementsAre(testing::HasSubstr("4000 words are not in")));
  for (const Segment& segment : result.segments) {
    for (const Word& word : segment.words) ASSERT_EQ(word.start, std::stoi(word.text));
  }
}

TEST(Align, KeepsTheGapsOfWhatWasHeard) {
  Transcript heard = said("one two");
  heard.complete = false;
  heard.gaps = {{2, 9}};
  const Transcript result = align(heard, "One two three.");
  EXPECT_FALSE(result.complete);
  EXPECT_EQ(result.gaps, heard.gaps);
}

TEST(Align, KeepsOnlyTheGapsThatTheTextMarks) {
  Transcript heard = said("one two three four");
  heard.gaps = {{1.6, 1.9, Gap::Reason::no_words}};
  heard.warnings = {"speech from 1.6 s to 1.9 s got no words"};
  const Transcript whole = align(heard, "One two three four.");
  EXPECT_EQ(render(Format::md, "", whole), "[00:00:00] One two three four.\n");
  EXPECT_THAT(whole.warnings, testing::ElementsAre(testing::StartsWith("at 1.6 s, 0.3 s of")));
  EXPECT_EQ(align(heard, "One two [inaudible 00:01] three four.").gaps, heard.gaps);
}

TEST(Align, KeepsTheTextsLinesInEveryFormatForPeople) {
  const std::string text = "We um sail to\nthe sea\n\n1. at dawn\n- or dusk\n";
  const Transcript aligned = align(said("we um sail to the sea 1 at dawn or dusk"), text);
  const Transcript verse = read_transcript(render(Format::json, "", aligned)).transcript;
  EXPECT_EQ(render(Format::txt, "", verse), text);
  const std::string md = render(Format::md, "", verse);
  EXPECT_EQ(md, "[00:00:00] We um sail to  \nthe sea\n\n[00:00:06] 1. at dawn  \n\\- or dusk\n");
  EXPECT_EQ(correct(verse, md), verse);
  EXPECT_THAT(render(Format::srt, "", verse), testing::HasSubstr("sail to\n"));
  Transcript english = verse;
  english.language = "en";
  EXPECT_THAT(render(Format::txt, "", edit(english, {.fillers = false})),
              testing::StartsWith("We sail to\nthe sea\n\n"));
}

TEST(Align, LeavesNoStrayWordsAtAPauseOrAnUnspokenPassage) {
  Transcript heard = said("paul went to the old market");
  heard.segments[0].words[0] = {0, 0.1, "paul"};
  for (Word& word : std::span(heard.segments[0].words).subspan(1))
    word = {word.start + 3, word.end + 3, word.text};
  heard.duration = 10;
  EXPECT_EQ(digest(align(heard, "Paul went to the old market.")),
            "[0 Paul went to the old market.]");
  EXPECT_EQ(digest(align(
                said("we go north paul left then we go south"),
                "We go north. Paul, whom nobody there had ever expected, left. Then we go south.")),
            "[0 We go north.][3 unspoken: Paul, whom nobody there had ever expected, left.]"
            "[5 Then we go south.]");
}

TEST(Align, ShowsSpeechThatTheTextLacksOnlyInJson) {
  const Transcript aligned =
      align(said("we go north then we had some lunch we go south"), "We go north. We go south.");
  for (int i = 0; i <= static_cast<int>(Format::manifest); ++i) {
    const auto format = static_cast<Format>(i);
    EXPECT_EQ(render(format, "", aligned).find("lunch") != std::string::npos,
              format == Format::json || format == Format::jsonl)
        << to_string(format);
  }
  EXPECT_EQ(check_subtitles(aligned).cues, 2);
  EXPECT_EQ(correct(aligned, aligned.text), aligned);
}

TEST(Align, NamesAFileThatIsNotUtf8) {
  const Scratch scratch;
  EXPECT_THAT([&] { std::ignore = read_text(scratch.write("draft.txt", "a\ncaf\xE9")); },
              fails_with(ErrorCode::io, "draft.txt, line 2: it is not UTF-8"));
}

TEST(Align, TakesATextOfUpTo4MiBInLinesOfAnyLength) {
  const Scratch scratch;
  EXPECT_EQ(read_text(scratch.write("text", std::string(2 << 20, 'a'))).size(), (2 << 20) + 1);
  EXPECT_THAT([&] { std::ignore = read_text(scratch.write("text", std::string(5 << 20, '\n'))); },
              fails_with(ErrorCode::io, "limit of 4 MiB"));
  EXPECT_THAT([&] { std::ignore = align({}, 'a' + std::string(4 << 20, ' ') + 'b'); },
              fails_with(ErrorCode::invalid_argument, "limit of 4 MiB"));
}

// Each character of `frames` is the best token in a frame, and "_" is the blank. Each character of
// `seconds` is the next best.
std::vector<float> logits_of(std::string_view alphabet, std::string_view frames,
                             std::string_view seconds) {
  std::vector<float> logits(frames.size() * alphabet.size(), -20);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    logits[(i * alphabet.size()) + alphabet.find(seconds[i])] = -2;
    logits[(i * alphabet.size()) + alphabet.find(frames[i])] = 0;
  }
  return logits;
}

TEST(Forcing, FindsWordsThatAreNotTheLikeliest) {
  const search::Forcing forcing(std::vector<std::string>{"", " A", "b", "c", "bc"});
  const auto spans = [&](std::string_view frames, std::string_view seconds,
                         const std::vector<std::u32string>& words) {
    std::string all;
    for (const auto& word : forcing.force(logits_of("_abcX", frames, seconds), words)
                                .value_or(std::vector<search::ForcedWord>()))
      all += concat(word.first, '-', word.end, ' ');
    return all;
  };
  EXPECT_EQ(spans("_a___c__", "_____X__", {U"a", U"bc"}), "1-2 5-6 ");
  EXPECT_EQ(spans("a_bc_b__a", "_________", {U"a", U"7", U"a"}), "0-1 2-6 8-9 ");
  EXPECT_EQ(spans("aaa", "___", {U"a", U"a"}), "0-1 2-3 ");
  EXPECT_EQ(spans("aa", "__", {U"a", U"a"}), "");
}

// Its frames last half a second, after one of tags.
class Emitter final : public inference::Model {
 public:
  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return capabilities_;
  }
  [[nodiscard]] hub::Shape output_shape(std::int64_t /*samples*/) const override { return {1, 5}; }
  [[nodiscard]] std::optional<inference::EmissionFrames> emission_frames() const override {
    return {{1, 0.5}};
  }
  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return std::array{"", "a", "b", "c", "d"}.at(token);
  }

 private:
  inference::Capabilities capabilities_;
};

TEST(Forcing, TimesWhatWasMissedInOnlyTheWindowsThatHoldIt) {
  Transcript heard = said("a d");
  heard.segments[0].words = {{10, 10.5, "a"}, {13, 13.5, "d"}};
  heard.duration = 20;
  for (const hub::StoredType type : {hub::StoredType::f32, hub::StoredType::f16}) {
    aligning::Alignment alignment(heard, aligning::read_script_to_align("a b c d"));
    const auto forcer = aligning::make_forcer(Emitter(), alignment);
    windowing::Excerpt first{.end = 160000, .spans = {{0, 160000}}};
    windowing::Excerpt second{.begin = 160000, .end = 320000, .spans = {{160000, 64000}}};
    EXPECT_TRUE(forcer->recall(first));
    EXPECT_FALSE(forcer->recall(second));
    inference::Encoding& encoding = second.window.encoding.emplace(inference::Encoding{type, 9, 5});
    for (const float logit : logits_of("_abcd", "ca_____d_", "___b__c__")) {
      const std::uint16_t half = logit == 0 ? 0 : (logit == -2 ? 0xC000 : 0xCD00);
      std::ranges::copy(type == hub::StoredType::f32
                            ? std::as_bytes(std::span<const float>(&logit, 1))
                            : std::as_bytes(std::span<const std::uint16_t>(&half, 1)),
                        std::back_inserter(encoding.bytes));
    }
    forcer->take(second, {}, {});
    forcer->finish({}, heard);
    const std::vector<Word> words = aligning::transcript_of(alignment).segments.at(0).words;
    EXPECT_EQ(words.at(1).start, 11);
    EXPECT_EQ(words.at(2).start, 12.5);
    EXPECT_NEAR(words.at(2).probability, 0.119, 1e-3);
  }
}

// "A:one two." is a segment of speaker A. Each word takes a second, and so does each "_".
Transcript stored(const std::vector<std::string>& lines, bool has_words = true) {
  Transcript transcript{.turns = std::vector<Turn>()};
  double& now = transcript.duration;
  for (const std::string& line : lines) {
    if (line[0] == '_') {
      now += static_cast<double>(line.size());
      continue;
    }
    Segment segment{
        .start = now, .text = line.substr(2), .tokens = {1}, .speaker = line.substr(0, 1)};
    std::istringstream words(segment.text);
    for (std::string word; words >> word; segment.end = ++now) {
      if (has_words) segment.words.push_back({now, now + 1, word, 0.5, segment.speaker});
    }
    transcript.text += (transcript.text.empty() ? "" : " ") + segment.text;
    transcript.turns->push_back({segment.start, segment.end, segment.speaker});
    transcript.segments.push_back(std::move(segment));
  }
  return transcript;
}

std::string dialogue(const Transcript& transcript) {
  std::string all;
  for (const Segment& segment : transcript.segments) {
    all += concat('[', segment.start, ' ', segment.speaker, ": ", segment.text, ']');
    std::string spelled;
    for (const Word& word : segment.words) {
      spelled += (spelled.empty() ? "" : " ") + word.text;
      EXPECT_EQ(word.speaker, segment.speaker);
    }
    EXPECT_THAT(spelled, testing::AnyOf("", segment.text));
  }
  for (const Turn& turn : transcript.turns.value_or(std::vector<Turn>()))
    all += concat(' ', turn.speaker, turn.start);
  return all;
}

std::vector<std::string> call_lines() {
  return {"A:We wait here.", "A:We go now.", "____", "B:Is it far away?", "A:Not at all."};
}

TEST(Correct, GivesBackAnyTranscriptForItsOwnText) {
  const std::vector<std::string> parts{
      "we",      "We",    "go", "go.", "Note:", "A:", "15",         "fifteen", "*", "**so**",
      "[00:01]", "a\\_b", "—",  "語",  "カー",  "。", "well-known", "(0:10)",  "#", "<b>"};
  std::mt19937 random(3);
  for (int round = 0; round < 400; ++round) {
    std::vector<std::string> lines(1 + (random() % 8));
    for (std::string& line : lines) {
      line = random() % 2 == 0 ? "A:" : "B:";
      for (auto words = 1 + (random() % 6); words > 0; --words)
        line += parts[random() % parts.size()] + (words > 1 ? " " : "");
    }
    Transcript transcript = stored(lines, round % 2 == 0);
    for (Segment& segment : transcript.segments) {
      if (round % 3 == 0) segment.channel = 1 + static_cast<int>(random() % 2);
      if (round % 5 == 0) segment.end += 2;
      if (round % 4 == 0) aligning::set_speaker(segment, "");
    }
    if (round % 4 == 0) transcript.turns.reset();
    if (round % 7 == 0)
      transcript.gaps = {{transcript.segments[0].end, transcript.segments[0].end + 1}};
    for (const Format format : {Format::txt, Format::md}) {
      const std::string text = render(format, "", transcript);
      const Transcript result = correct(transcript, text);
      ASSERT_TRUE(result == transcript) << text << render(Format::tsv, "", result);
    }
  }
}

TEST(Correct, ChangesOnlyTheSegmentThatWasEdited) {
  for (const bool has_words : {true, false}) {
    const Transcript before = stored(call_lines(), has_words);
    Transcript after = correct(
        before, "A: We wait here. We leave just now.\r\nB: Is it\r\nfar away?\r\nA: Not at all.");
    EXPECT_EQ(dialogue(after),
              "[0 A: We wait here.][3 A: We leave just now.][10 B: Is it far away?][14 A: Not at "
              "all.] A0 A3 B10 A14");
    EXPECT_EQ(after.text, "We wait here. We leave just now. Is it far away? Not at all.");
    EXPECT_EQ(after.segments[1].words.empty(), !has_words);
    after.segments[1] = before.segments[1];
    EXPECT_EQ(after.segments, before.segments);
  }
}

TEST(Correct, RenamesAndReassignsSpeakers) {
  for (const bool has_words : {true, false}) {
    const Transcript before = stored(call_lines(), has_words);
    EXPECT_EQ(
        dialogue(correct(
            before, "B: We wait here. We go now.\nthe guest: Is it far away?\nB: Not at all.")),
        "[0 B: We wait here.][3 B: We go now.][10 the guest: Is it far away?][14 B: Not at all.] "
        "B0 B3 the guest10 B14");
    EXPECT_EQ(dialogue(correct(before,
                               "A: We wait here. We\nCy: go now.\nB: Is it far away? Not at all.")),
              "[0 A: We wait here.][3 A: We][4 Cy: go now.][10 B: Is it far away?][14 B: Not at "
              "all.] A0 A3 Cy4 B10 B14");
    EXPECT_EQ(correct(before, before.text), before);
  }
}

TEST(Correct, DeletesAndAddsWholeSentences) {
  Transcript before = stored(call_lines());
  EXPECT_EQ(dialogue(correct(before, "A: We go now.\nB: Is it far away?\nA: Not at all.")),
            "[3 A: We go now.][10 B: Is it far away?][14 A: Not at all.] A3 B10 A14");
  EXPECT_EQ(
      dialogue(correct(
          before, "A: We wait here. We go now.\nB: Is it late? Is it far away?\nA: Not at all.")),
      "[0 A: We wait here.][3 A: We go now.][6 B: Is it late?][10 B: Is it far away?][14 A: Not at "
      "all.] A0 A3 B6 B10 A14");
  const Transcript cramped = correct(
      before, "A: We wait here.\nB: Why?\nA: We go now.\nB: Is it far away?\nA: Not at all.");
  EXPECT_EQ(cramped.segments.at(1).speaker, "B");
  EXPECT_LT(cramped.segments.at(1).start, cramped.segments.at(1).end);

  before.gaps = {{7, 9, Gap::Reason::no_words}};
  const Transcript filled =
      correct(before, "A: We wait here. We go now. Come on.\nB: Is it far away?\nA: Not at all.");
  EXPECT_EQ(filled.segments.at(2).start, 7);
  EXPECT_THAT(filled.gaps, testing::IsEmpty());
}

// The md of `before` with its first `old` replaced, and taken as corrections.
Transcript with_edit(const Transcript& before, const std::string& old, const std::string& fresh) {
  std::string text = render(Format::md, "", before);
  return correct(before, text.replace(text.find(old), old.size(), fresh));
}

TEST(Correct, TakesNoRubricForASpeakerAndNoMarkupForSpeech) {
  const Transcript before = stored(call_lines());
  const auto text_of = [&](const std::string& old, const std::string& fresh) {
    return render(Format::txt, "", with_edit(before, old, fresh));
  };
  for (const char* rubric : {"\n\nImportant: We go", "\n\n**Important:** We go"}) {
    EXPECT_EQ(text_of(" We go", rubric),
              "A: We wait here. Important: We go now.\nB: Is it far away?\nA: Not at all.\n");
  }
  EXPECT_EQ(text_of("**B** [00:00:10]", "**Ann**"),
            "A: We wait here. We go now.\nAnn: Is it far away?\nA: Not at all.\n");
  EXPECT_EQ(with_edit(before, "**B**", "---\n\n## The journey\n\n**B**"), before);
  EXPECT_EQ(with_edit(before, "**A**", "# Minutes\n**A**"), before);
  EXPECT_EQ(with_edit(before, "wait here.", "*wait* _here_."), before);
  EXPECT_EQ(with_edit(before, "We go", "***We go***"), before);
}

TEST(Correct, PutsWhatIsTypedForAMarkIntoItsGap) {
  Transcript before = stored(call_lines());
  before.warnings = {"speech from 7.0 s to 9.0 s got no words"};
  for (const Gap::Reason reason : {Gap::Reason::no_words, Gap::Reason::unreadable}) {
    before.gaps = {{7, 9, reason}};
    const Transcript filled = with_edit(before, "now. [inaudible 00:07]", "now to the station.");
    EXPECT_EQ(filled.segments.at(1).words.at(3).start, 7);
    EXPECT_EQ(filled.segments.at(1).end, 9);
    for (const Transcript& each : {filled, with_edit(before, " [inaudible 00:07]", "")}) {
      EXPECT_THAT(each.gaps, testing::IsEmpty());
      EXPECT_THAT(each.warnings, testing::IsEmpty());
    }
    EXPECT_EQ(with_edit(before, "wait", "stay").gaps, before.gaps);
    EXPECT_EQ(correct(before, render(Format::txt, "", before)).gaps, before.gaps);
  }
}

TEST(Correct, GivesCrampedWordsTimeToBeSaid) {
  Transcript before = stored({"A:We wait here for them.", "B:Yes.", "A:Not at all today."});
  before.segments[0].end = before.segments[0].words.back().end = 5.4;
  before.segments[1].start = before.segments[1].words[0].start = 5.4;
  before.segments[1].end = before.segments[1].words[0].end = 5.6;
  before.segments[2].start = before.segments[2].words[0].start = 5.6;
  for (const auto& [old, fresh] : std::vector<std::pair<const char*, const char*>>{
           {"Yes.", "Yes, that is just what they had told us."},
           {"Yes.", "Yes. That is just what they had told us."},
           {"wait", "wait, as they had told us to do when we last spoke,"}}) {
    double now = 0;
    for (const Segment& segment : with_edit(before, old, fresh).segments) {
      for (const Word& word : segment.words) {
        EXPECT_GE(word.start + 1e-9, std::exchange(now, word.end)) << word.text;
        EXPECT_GT(word.end - word.start, 0.025 * static_cast<double>(word.text.size()))
            << word.text;
      }
    }
  }
  std::string essay = "Yes.";
  for (int i = 0; i < 20; ++i) essay += " Nobody said this sentence.";
  EXPECT_THAT([&] { std::ignore = with_edit(before, "Yes.", essay); },
              fails_with(ErrorCode::invalid_argument, "more words than can have been said"));
}

TEST(Correct, CountsWhatIsLeftOutAndRefusesWhatIsMoved) {
  const std::string first = "The ship left port early.\n";
  const std::string second = "Nobody on board had slept during that long night.\n";
  const std::string third = "Rain came later, and stayed until we saw land.\n";
  const auto said_by_a = [](const std::string& line) {
    return "A:" + line.substr(0, line.size() - 1);
  };
  const Transcript before = stored({said_by_a(first), said_by_a(second), said_by_a(third)});
  EXPECT_THAT(correct(before, second).warnings,
              testing::ElementsAre(testing::HasSubstr("leaves out 2 segments")));
  EXPECT_THAT(
      [&] { std::ignore = correct(before, second + third + first); },
      fails_with(ErrorCode::invalid_argument, "has moved \"The ship left port early.\" at 0.0"));
  for (const Format format : {Format::srt, Format::vtt}) {
    EXPECT_THAT([&] { std::ignore = correct(before, render(format, "", before)); },
                fails_with(ErrorCode::invalid_argument, "not from subtitles"));
  }
}

TEST(Correct, FindsEditsInALongTextThatRepeatsItself) {
  std::vector<std::string> lines;
  while (lines.size() < 3000) std::ranges::copy(call_lines(), std::back_inserter(lines));
  const Transcript before = stored(lines);
  std::string text = render(Format::txt, "", before);
  for (const std::size_t from : {100, 9000, 20000})
    text.replace(text.find("far away", from), 8, "so very distant");
  const Transcript after = correct(before, text);
  ASSERT_EQ(after.segments.size(), before.segments.size());
  int changed = 0;
  for (std::size_t i = 0; i < after.segments.size(); ++i)
    changed += after.segments[i] != before.segments[i] ? 1 : 0;
  EXPECT_EQ(changed, 3);
}

TEST(Correct, RefusesATextThatNoLongerFits) {
  EXPECT_THAT(
      [] {
        std::ignore = correct(stored(call_lines()),
                              "A: Heat the oven, whisk the eggs in a bowl, and fold it.");
      },
      fails_with(ErrorCode::invalid_argument, "no longer fits"));
  EXPECT_THAT([] { std::ignore = correct(stored(call_lines()), "\n"); },
              fails_with(ErrorCode::invalid_argument, "empty"));
}

}  // namespace
}  // namespace pinna::test
