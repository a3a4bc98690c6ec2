#include "aligning/script.hpp"

#include <gmock/gmock.h>

#include <random>

#include "aligning/labels.hpp"
#include "base/strings.hpp"

namespace pinna::test {
namespace {

// Each line as "channel speaker> text", after "|" if it starts a line of its own. `said` is heard.
std::string read_as(const std::string& text, const std::string& said = "") {
  aligning::Tokens heard;
  heard.add(said, 0, true);
  aligning::Script script = aligning::read_script(text);
  aligning::settle_labels(script, heard);
  std::string all;
  for (const aligning::Line& line : script) {
    all += line.before >= aligning::Break::line ? "|" : "~";
    if (line.inaudible) all += concat('(', *line.inaudible, ')');
    if (line.channel != 0) all += concat(line.channel, ' ');
    all += concat(line.speaker, line.speaker.empty() ? "" : "> ", line.text);
  }
  return all;
}

TEST(ScriptReading, TakesLabelsChannelsAndTimesOutOfTheWords) {
  EXPECT_EQ(read_as("Ann: Hello.\nDr. van Dijk: Hi: there.\nMore."),
            "|Ann> Hello.|Dr. van Dijk> Hi: there.|Dr. van Dijk> More.");
  EXPECT_EQ(read_as("\uFEFF[1] agent: Hello.\r\n[2] the caller: Hi.\r\n\r\n"),
            "|1 agent> Hello.|2 the caller> Hi.");
  EXPECT_EQ(read_as("[1] Hello. [2] Hi."), "|1 Hello.~2 Hi.");
  EXPECT_EQ(read_as("See [2] below."), "|See [2] below.");
  EXPECT_EQ(read_as("Ann (00:12):\nHello.\n\nSpeaker 2  1:03\nHi [01:05] you."),
            "|Ann> Hello.|Speaker 2> Hi you.");
  EXPECT_EQ(read_as("张三：你好。\n李四：再见。"), "|张三> 你好。|李四> 再见。");
  EXPECT_EQ(read_as("[00:01.20]La la\n[00:03.00]Di da"), "|La la|Di da");
}

TEST(ScriptReading, TakesNoSentenceWithAColonForALabel) {
  EXPECT_EQ(read_as("Fire: it is hot.", "fire it is hot"), "|Fire: it is hot.");
  EXPECT_EQ(read_as("Ann: it is hot.", "it is hot"), "|Ann> it is hot.");
  EXPECT_EQ(read_as("Warning: it is hot.", "it is hot"), "|Warning: it is hot.");
  EXPECT_EQ(read_as("Chorus:\nla la\nChorus:\ndi da"), "|Chorus:|la la|Chorus:|di da");
  EXPECT_EQ(read_as("So.\nBudget: a\nYes.\nStaff: b"), "|So.|Budget: a|Yes.|Staff: b");
  EXPECT_EQ(read_as("He said: go.\nHe said: stay.", "he said go he said stay"),
            "|He said: go.|He said: stay.");
  EXPECT_EQ(read_as("Title: Tides\n\nWe met at 10:30 today."),
            "|Title: Tides|We met at 10:30 today.");
  EXPECT_EQ(read_as("Bob: Thanks, Ann.\nAnn: Yes.\nFirst: we eat.", "thanks ann yes first we eat"),
            "|Bob> Thanks, Ann.|Ann> Yes.|Ann> First: we eat.");
}

TEST(ScriptReading, ReadsMarkdownParagraphs) {
  EXPECT_EQ(
      read_as("\\[2\\] **A\\*n** [00:01:23] Note: 2 \\* 3. [inaudible 01:40] \\[00:01\\] on.\n\n"
              "\\[1\\] **Bob** [00:02:10] Yes. [inaudible 1:02:03]\n"),
      "|2 A*n> Note: 2 * 3.~(100)2 A*n> [00:01] on.|1 Bob> Yes.~(3723)1 Bob> ");
  EXPECT_EQ(read_as("**Ann:** Hi.\n\n**Very** good.", "hi very good"), "|Ann> Hi.|Ann> Very good.");
  EXPECT_EQ(read_as("# Tides\n\n**Ann** Hi, *f**k* a_b.\n\n## Part two\n\nSo.", "hi part two so"),
            "|Ann> Hi, f**k a_b.|Ann> Part two|Ann> So.");
  EXPECT_EQ(read_as("So *sighs* yes"), "|So *sighs* yes");
  EXPECT_EQ(read_as("C:\\*.txt"), "|C:\\*.txt");
}

TEST(ScriptReading, ReadsSubtitles) {
  EXPECT_EQ(
      read_as("1\n00:00:01,000 --> 00:00:02,000\n{\\an8}[Ann] <i>If a<b</i>\n42\n\n"
              "2\n00:00:03,000 --> 00:00:04,000\n[Bob] <font color=\"red\">x &amp; y</font>\n"),
      "|Ann> If a<b|Ann> 42|Bob> x &amp; y");
  EXPECT_EQ(read_as("1\n00:00:01,000 --> 00:00:02,000\nHi.\n[SIGHS] So.\n[SIGHS] No.\n"),
            "|Hi.|[SIGHS] So.|[SIGHS] No.");
  EXPECT_EQ(
      read_as(
          "WEBVTT - A talk\nKind: captions\n\nNOTE by\nhand\n\nfirst\n"
          "00:01.000 --> 00:02.000 align:start\n<v.loud A &amp; B>It&#39;s &lt;i&gt;</v>\n\n"
          "STYLE\n::cue {}\n\n00:03.000 --> 00:04.000\n<v Channel 2><ruby>日<rt>に</rt></ruby>\n"),
      "|A & B> It's <i>|2 A & B> 日");
  EXPECT_EQ(read_as("WEBVTT\n\n00:01.000 --> 00:02.000\n \nso<00:01.500><c> then</c>\n\n"
                    "00:02.000 --> 00:03.000\nso then\nwe<00:02.500><c> go</c>\n"),
            "|so then|we go");
}

TEST(ScriptReading, TellsVerseFromWrappedProse) {
  EXPECT_EQ(read_as("the tide comes in\nand we go out\nto meet it"),
            "|the tide comes in|and we go out|to meet it");
  EXPECT_EQ(read_as("The tide came in over the flats that morning, and all of\n"
                    "the boats that had been lying on their sides stood up at\nonce."),
            "|The tide came in over the flats that morning, and all of"
            "~the boats that had been lying on their sides stood up at~once.");
  const std::string line = "Over the flats in the morning the tide came in to the harbour";
  EXPECT_EQ(read_as(concat(line, '\n', line, '\n', line)), concat('|', line, '|', line, '|', line));
}

TEST(ScriptReading, GivesTokensThatSpellAnyText) {
  const std::vector<std::string> parts{"a",  "B",  " ",     "\n",    "7", "twelve", "-",
                                       "。", "語", "ー",    "カ",    "[", "]",      ":",
                                       "**", "\\", "00:01", " --> ", "<", "&#",     "«"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text = round % 3 == 0 ? "WEBVTT\n\n00:01.000 --> 00:02.000\n" : "";
    for (int i = 0; i < 12; ++i) text += parts[random() % parts.size()];
    aligning::Script script = aligning::read_script(text);
    aligning::settle_labels(script, {});
    const aligning::Tokens tokens = aligning::tokens_of(script);
    std::string spelled = tokens.text(0, tokens.size());
    std::string whole = aligning::text_of(script);
    for (std::string* each : {&spelled, &whole})
      std::erase_if(*each, [](char c) { return c == ' ' || c == '\n'; });
    ASSERT_EQ(spelled, whole) << text;
  }
}

}  // namespace
}  // namespace pinna::test
