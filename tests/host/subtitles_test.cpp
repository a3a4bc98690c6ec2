#include <gtest/gtest.h>

#include <cstdio>
#include <random>

#include "base/strings.hpp"
#include "formats/cues.hpp"
#include "pinna/formats.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"
#include "text/unicode.hpp"

namespace pinna::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct ParsedCue {
  double start = 0;
  double end = 0;
  std::vector<std::string> lines;
};

double parse_time(const std::string& stamp) {
  EXPECT_THAT(stamp, testing::MatchesRegex("[0-9]{2,}:[0-5][0-9]:[0-5][0-9][,.][0-9]{3}"));
  const auto parts = split(stamp, ':');
  return (3600 * std::stod(parts.at(0))) + (60 * std::stod(parts.at(1))) + std::stoi(parts.at(2)) +
         (std::stod(parts.at(2).substr(3)) / 1000);
}

std::vector<ParsedCue> parse_cues(Format format, const Transcript& transcript,
                                  const SubtitleOptions& limits = {}) {
  const auto lines = split(render(format, "", transcript, limits), '\n');
  std::vector<ParsedCue> cues;
  for (std::size_t i = format == Format::vtt ? 2 : 0; i < lines.size(); ++i) {
    if (format == Format::srt) {
      EXPECT_EQ(lines[i++], std::to_string(cues.size() + 1));
    }
    const auto times = split(lines.at(i));
    ParsedCue& cue = cues.emplace_back(ParsedCue{parse_time(times.at(0)), parse_time(times.at(2))});
    while (!lines.at(++i).empty()) cue.lines.push_back(lines[i]);
  }
  return cues;
}

// A word every 0.3 s; "_" is a pause of a second.
Transcript spoken(const std::string& words) {
  Segment segment{.text = words};
  for (const std::string& word : split(words)) {
    const double start = std::exchange(segment.end, segment.end + (word == "_" ? 1 : 0.3));
    if (word != "_") segment.words.push_back({start, segment.end, word, 1});
  }
  return {.duration = segment.end, .segments = {segment}};
}

auto shows(const auto&... lines) {
  return testing::Field(&ParsedCue::lines, ElementsAre(lines...));
}

TEST(Subtitles, BreakAtSentencesCommasAndPauses) {
  EXPECT_THAT(parse_cues(Format::srt,
                         spoken("We went to see Mr. Brown at his house. He was out, so we left "
                                "a note with his neighbour _ and walked back to the station")),
              ElementsAre(shows("We went to see Mr. Brown at his house."),
                          shows("He was out, so we left", "a note with his neighbour"),
                          shows("and walked back to the station")));
  EXPECT_THAT(
      parse_cues(Format::vtt, spoken("If you can read these words, everything is working.")),
      ElementsAre(shows("If you can read these words,", "everything is working.")));
}

TEST(Subtitles, CountWideCharactersTwiceAndNeverStartALineWithTheirPunctuation) {
  const Transcript transcript{.duration = 4, .segments = {{0, 4, "今天天气很好，我们去公园。"}}};
  EXPECT_THAT(parse_cues(Format::srt, transcript, {.max_line_width = 16}),
              ElementsAre(shows("今天天气很好，", "我们去公园。")));
}

TEST(Subtitles, RoundTimesAsAWholeAndWriteHours) {
  const Transcript transcript{.duration = 3602,
                              .segments = {{59.9996, 61, "a"}, {3600, 3602, "b"}}};
  EXPECT_EQ(render(Format::srt, "", transcript),
            "1\n00:01:00,000 --> 00:01:01,200\na\n\n2\n01:00:00,000 --> 01:00:02,000\nb\n\n");
  EXPECT_THAT(render(Format::vtt, "", transcript), HasSubstr("\n01:00:00.000 --> 01:00:02.000\n"));
  EXPECT_EQ(render(Format::vtt, "", Transcript()), "WEBVTT\n\n");
}

TEST(Subtitles, KeepTextFromBecomingMarkup) {
  const auto line_of = [](Format format, const std::string& text) {
    return parse_cues(format, {.duration = 2, .segments = {{0, 2, text}}}).at(0).lines.at(0);
  };
  EXPECT_EQ(line_of(Format::vtt, "a --> <b>\n\nR&D\tc"), "a --&gt; &lt;b&gt; R&amp;D c");
  EXPECT_EQ(line_of(Format::srt, "a --> b\n\n1 < 2 > 0 &\tc"), "a --> b 1 < 2 > 0 & c");
  EXPECT_EQ(line_of(Format::srt, "<i>{y:b}"), "<\u2060i>{\u2060y:b}");
  EXPECT_EQ(line_of(Format::srt, "0:00:01,000 --> 0:00:02,000"),
            "0:00:01,000 -\u2060-> 0:00:02,000");
}

TEST(Subtitles, RefuseLimitsOutOfRange) {
  EXPECT_THAT([] { return render(Format::srt, "", Transcript(), {.max_lines = 0}); },
              fails_with(ErrorCode::invalid_argument, "max_lines"));
}

TEST(Subtitles, ForAnyWordsKeepThemAllWithinTheLimitsAndInOrder) {
  const std::vector<std::string> vocabulary{"a",    "word,", "stop.",    "Größe",
                                            "会议", "--",    "lengthy!", "12"};
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 generator(seed);
    const auto below = [&](int limit) { return static_cast<int>(generator() % limit); };
    const auto seconds = [&] {
      return below(3) == 0 ? 0 : below(below(20) == 0 ? 20000 : 500) / 1000.3;
    };
    Transcript transcript{.duration = 1};
    std::string letters;
    for (int i = below(100); i >= 0; --i) {
      const double start = transcript.duration + seconds();
      const Word word{start, transcript.duration = start + seconds(), vocabulary[below(8)]};
      if (transcript.segments.empty() || below(8) == 0) transcript.segments.push_back({start});
      Segment& segment = transcript.segments.back();
      segment.end = word.end;
      segment.text += (segment.text.empty() ? "" : " ") + word.text;
      segment.words.push_back(word);
      letters += word.text;
    }
    const SubtitleOptions limits{8 + below(50), 1 + below(3), 1.0 + below(8)};
    std::string shown;
    double time = 0;
    for (const auto& [start, end, lines] :
         parse_cues(seed % 2 == 0 ? Format::srt : Format::vtt, transcript, limits)) {
      EXPECT_TRUE(time <= start && start < end && end - start < limits.max_cue_seconds + 1e-6);
      EXPECT_THAT(lines,
                  testing::SizeIs(testing::AllOf(testing::Ge(1), testing::Le(limits.max_lines))));
      for (const std::string& line : lines) {
        EXPECT_LE(text::display_width(line), limits.max_line_width);
        shown += join(split(line), "");
      }
      time = end;
    }
    EXPECT_LE(time, transcript.duration + 0.0005);
    EXPECT_EQ(shown, letters);
  }
}

std::string srt_of(const char* text, double end, const SubtitleOptions& limits = {}) {
  return render(Format::srt, "",
                {.duration = 60, .segments = {{.start = 0, .end = end, .text = text}}}, limits);
}

TEST(Subtitles, StayLongEnoughToReadWhereSilenceFollows) {
  EXPECT_THAT(srt_of("This is said far too fast to read", 1), HasSubstr("--> 00:00:02,000"));
}

TEST(Subtitles, NeverPartFrenchMarksOrGroupedDigitsFromTheirWord) {
  for (int width = 8; width < 20; ++width) {
    EXPECT_THAT(srt_of("Il dit « vraiment ? » pour 12 500 000 € ou 30 % !", 9,
                       {.max_line_width = width, .max_lines = 1}),
                testing::AllOf(HasSubstr("« vraiment ? »"), HasSubstr("12 500 000 €"),
                               HasSubstr("30 % !")));
  }
}

TEST(Subtitles, TellPlayersOfRightToLeftText) {
  EXPECT_THAT(srt_of("שלום עולם.", 2), HasSubstr(text::encode_utf8(U"\n\x202B") + "שלום עולם." +
                                                 text::encode_utf8(U"\x202C\n")));
  EXPECT_THAT(srt_of("He said שלום to me.", 2), HasSubstr("\nHe said"));
}

TEST(Subtitles, OfTwoVoicesAtOnceKeepTheirOwnTimes) {
  const Transcript call{.duration = 9,
                        .segments = {{.start = 0, .end = 5, .text = "I was just going to say so."},
                                     {.start = 2, .end = 4, .text = "Yes, quite."}}};
  const auto cues = formats::make_cues(call, {}, 0);
  ASSERT_EQ(cues.size(), 2);
  EXPECT_EQ(cues[1].start, 2000);
}

}  // namespace
}  // namespace pinna::test
