#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "base/strings.hpp"
#include "pinna/formats.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"
#include "text/punctuation.hpp"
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
  EXPECT_THAT([] { return check_subtitles({}, {.max_cps = 0}); },
              fails_with(ErrorCode::invalid_argument, "max_cps"));
  EXPECT_THAT([] { return render(Format::vtt, "", Transcript(), {.min_gap = std::nan("")}); },
              fails_with(ErrorCode::invalid_argument, "min_gap"));
}

std::string srt_of(const char* text, double end, const SubtitleOptions& limits = {}) {
  return render(Format::srt, "",
                {.duration = 60, .segments = {{.start = 0, .end = end, .text = text}}}, limits);
}

TEST(Subtitles, StayLongEnoughToReadWhereSilenceFollows) {
  EXPECT_THAT(srt_of("This is said far too fast to read", 1), HasSubstr("--> 00:00:01,942"));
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

std::vector<std::string> lines_in(const Transcript& transcript, const SubtitleOptions& limits) {
  std::vector<std::string> lines;
  for (const ParsedCue& cue : parse_cues(Format::srt, transcript, limits))
    lines.insert(lines.end(), cue.lines.begin(), cue.lines.end());
  return lines;
}

// Expects that at no width from `narrowest` on does a line match the regular expression.
void expect_no_line(const std::string& pattern, const std::string& language,
                    const std::string& text, int narrowest) {
  const Transcript transcript{.duration = 9, .language = language, .segments = {{0, 9, text}}};
  for (int width = narrowest; width <= 42; ++width) {
    for (const int max_lines : {1, 2}) {
      EXPECT_THAT(lines_in(transcript, {width, max_lines}),
                  testing::Each(testing::Not(testing::ContainsRegex(pattern))))
          << width;
    }
  }
}

TEST(Subtitles, EndNoLineWithAnArticleAPrepositionAConjunctionOrATitle) {
  for (const bool is_named : {true, false}) {
    expect_no_line("(^| )(The|the|of|with|and|a|Capt\\.|Col\\.|between)$", is_named ? "en" : "",
                   "The crew of the ship sailed with Capt. Brown and Col. Husband between a rock "
                   "and the shore",
                   18);
    expect_no_line("(^| )(Le|la|de|dans|d'une|et|les|jusqu'au)$", is_named ? "fr" : "",
                   "Le pilote de la course roule dans les rues d'une ville et revient jusqu'au "
                   "garage",
                   18);
    expect_no_line("(^| )(Der|mit|dem|durch|die|und|einen|zum)$", is_named ? "de" : "",
                   "Der Mann fährt mit dem Rad durch die Stadt und bringt einen Brief zum Amt", 18);
  }
  expect_no_line("(^| )(в|на|и|через)$", "ru", "Мы пошли в парк и сели на траву через час", 12);
}

TEST(Subtitles, FollowEachSegmentsOwnLanguage) {
  // "Die" is an article only in German.
  Transcript transcript = spoken("Kinder lieben die kleinen Katzen");
  transcript.language = "en";
  EXPECT_THAT(lines_in(transcript, {22}), ElementsAre("Kinder lieben die", "kleinen Katzen"));
  transcript.segments[0].language = "de";
  EXPECT_THAT(lines_in(transcript, {22}), ElementsAre("Kinder lieben", "die kleinen Katzen"));
}

TEST(Subtitles, BreakJapaneseAndChineseAtPhrases) {
  expect_no_line("^(は|の|を|に|で|と|て|ま|し|す|い|っ|館|書|達|強)", "ja",
                 "私は昨日の午後に友達と図書館で日本語を勉強していました", 16);
  expect_no_line("^(的|了|们|书|馆|习|史|午)|在$", "zh",
                 "我们昨天下午在北京的图书馆里学习了中国的历史", 14);
}

TEST(Subtitles, StartALineWithEachSegment) {
  EXPECT_THAT(parse_cues(Format::srt,
                         {.duration = 3, .segments = {{0, 0.5, "Ask not"}, {0.5, 2, "what I do"}}}),
              ElementsAre(shows("Ask not", "what I do")));
}

TEST(Subtitles, RunOnFromASegmentThatEndsWithAPrepositionUnlessTheBreakIsTheUsers) {
  Transcript transcript{
      .duration = 3, .language = "en", .segments = {{0, 1, "We went to"}, {1, 2, "Paris."}}};
  EXPECT_THAT(lines_in(transcript, {}), ElementsAre("We went to Paris."));
  transcript.segments[1].tags["break"] = "line";
  EXPECT_THAT(lines_in(transcript, {}), ElementsAre("We went to", "Paris."));
}

TEST(Subtitles, StartEarlyIfOnlyTheSilenceBeforeCanHelp) {
  const Transcript transcript{.duration = 6,
                              .segments = {{5, 6, "This is said far too fast to read"}}};
  EXPECT_THAT(render(Format::srt, "", transcript), HasSubstr("00:00:04,058 --> 00:00:06,000"));
  EXPECT_THAT(render(Format::srt, "", transcript, {.max_cps = 40}), HasSubstr("00:00:05,000 -->"));
  EXPECT_EQ(check_subtitles(transcript).message, "");
}

TEST(Subtitles, ThatAreBothTooFastShareTheirTimeEvenly) {
  const auto cues = parse_cues(Format::srt,
                               {.duration = 2,
                                .segments = {{0, 1, "This is said quite hurriedly."},
                                             {1, 2, "And this is said even faster than that."}}},
                               {.max_lines = 1});
  ASSERT_EQ(cues.size(), 2);
  EXPECT_NEAR(29 / (cues[0].end - cues[0].start), 39 / (cues[1].end - cues[1].start), 0.1);
}

TEST(Subtitles, SayHowManyBreakEachLimit) {
  const Transcript transcript{.duration = 0.5, .segments = {{0, 0.5, "Incomprehensibilities"}}};
  EXPECT_EQ(check_subtitles(transcript, {.max_line_width = 20}).message,
            "1 of 1 subtitle breaks a limit: 1 over 17 characters a second, 1 wider than 20 "
            "characters, 1 shorter than 5/6 s");
}

Segment said_by(const char* speaker, double start, double end, const char* text, int channel = 0) {
  return {.start = start, .end = end, .text = text, .channel = channel, .speaker = speaker};
}

TEST(Subtitles, NameASpeakerOnlyOnAChangeButTagEveryVoice) {
  const Transcript call{
      .duration = 20,
      .segments = {said_by("Ann", 0, 1, "One."), said_by("Ann", 5, 6, "Two."),
                   said_by("Bob", 10, 11, "Six."), said_by("Ann", 15, 16, "Ten.")}};
  EXPECT_THAT(lines_in(call, {}), ElementsAre("[Ann] One.", "Two.", "[Bob] Six.", "[Ann] Ten."));
  EXPECT_THAT(lines_in(call, {8}),
              ElementsAre("[Ann]", "One.", "Two.", "[Bob]", "Six.", "[Ann]", "Ten."));
  EXPECT_THAT(parse_cues(Format::vtt, call, {8}),
              ElementsAre(shows("<v Ann>One."), shows("<v Ann>Two."), shows("<v Bob>Six."),
                          shows("<v Ann>Ten.")));
}

TEST(Subtitles, OfTwoVoicesAtOnceTakeTurnsAtAClause) {
  const Transcript call{
      .duration = 9,
      .segments = {said_by("", 0, 8, "I was going to say so, but then the bell rang for lunch.", 1),
                   said_by("", 2, 3, "Quite.", 2)}};
  const auto cues = parse_cues(Format::srt, call);
  ASSERT_THAT(cues, ElementsAre(shows("[1] I was going to say so,"), shows("[2] Quite."),
                                shows("[1] but then the bell rang for lunch.")));
  EXPECT_NEAR(cues[1].start, 2.5, 0.6);
  EXPECT_EQ(check_subtitles(call).message, "");
}

TEST(Subtitles, OfTwoVoicesThatBothGoOnNeverFlashBy) {
  Transcript quarrel{.duration = 34};
  for (int i = 0; i < 10; ++i) {
    quarrel.segments.push_back(
        said_by("", 3 * i, (3 * i) + 3, "I shall not stop until you have heard me.", 1));
    quarrel.segments.push_back(
        said_by("", (3 * i) + 0.2, (3 * i) + 3.2, "Nobody here wants to hear any more of it.", 2));
  }
  for (const ParsedCue& cue : parse_cues(Format::srt, quarrel))
    EXPECT_LT(text::display_width(join(cue.lines, " ")) / (cue.end - cue.start), 40) << cue.start;
}

TEST(Subtitles, OfALiveStreamKeepTheirGapAndTheirSpeaker) {
  LiveRenderer srt(Format::srt);
  const auto next = [&](const Segment& segment, double heard) {
    return srt({.type = LiveEvent::Type::segment, .heard = heard, .segment = segment});
  };
  EXPECT_EQ(next(said_by("Ann", 1, 2, "One."), 2),
            "1\n00:00:01,000 --> 00:00:02,000\n[Ann] One.\n\n");
  EXPECT_EQ(next(said_by("Ann", 2, 4, "Two."), 5), "2\n00:00:02,084 --> 00:00:03,700\nTwo.\n\n");
  EXPECT_THAT(next(said_by("Bob", 6, 6.5, "Six."), 8), HasSubstr("06,900\n[Bob] Six."));
}

// Random speech, in which each word's number tells its channel, its segment and its time.
struct RandomTalk {
  struct Source {
    int channel;
    std::size_t segment;
    double start;
  };

  // A rough talk has channels that overlap, and words that last no time or a very long time.
  RandomTalk(unsigned seed, bool is_rough) : generator(seed) {
    const std::vector<std::string> stems{"a", "word", "Größe", "会议", "--", "long"};
    const std::vector<std::string> marks{"x", "x", "x", "x", "x,", "x."};
    const auto seconds = [&] {
      return below(3) == 0 ? 0 : below(below(20) == 0 ? 20000 : 500) / 1000.3;
    };
    const int channels = is_rough ? below(3) : 0;
    for (int channel = std::min(channels, 1); channel <= channels; ++channel) {
      double time = 1;
      for (int i = 0, count = 1 + below(100); i < count; ++i) {
        const double start = time + (is_rough || below(8) == 0 ? seconds() : 0);
        time = start + (is_rough ? seconds() : 0.25 + (below(400) / 1000.3));
        if (i == 0 || below(8) == 0) {
          transcript.segments.push_back({.start = start, .channel = channel});
          if (seed % 3 == 0) transcript.segments.back().speaker = below(2) == 0 ? "A" : "B";
        }
        Segment& segment = transcript.segments.back();
        const std::string word = concat(stems[below(6)], '#', sources.size(), marks[below(6)]);
        segment.end = time;
        segment.text += (segment.text.empty() ? "" : " ") + word;
        segment.words.push_back({start, time, word});
        sources.push_back({channel, transcript.segments.size(), start});
      }
      transcript.duration = std::max(transcript.duration, time);
    }
    std::ranges::stable_sort(transcript.segments, {}, &Segment::start);
    limits = {16 + below(50), 1 + below(3), 1.0 + below(8), 10.0 + below(20), below(4) * 0.05};
  }

  int below(int limit) { return static_cast<int>(generator() % limit); }

  static std::vector<std::size_t> numbers_in(const std::string& line) {
    std::vector<std::size_t> numbers;
    for (std::size_t at = 0; (at = line.find('#', at)) != std::string::npos;)
      numbers.push_back(std::stoul(line.substr(++at)));
    return numbers;
  }

  std::mt19937 generator;
  Transcript transcript;
  std::vector<Source> sources;
  SubtitleOptions limits;
};

bool is_too_fast(const ParsedCue& cue, const SubtitleOptions& limits) {
  return text::display_width(join(cue.lines, " ")) > limits.max_cps * (cue.end - cue.start) + 1e-6;
}

TEST(Subtitles, ForAnyWordsKeepThemAllWithinTheLimitsAndInOrder) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const RandomTalk talk(seed, true);
    const SubtitleOptions& limits = talk.limits;
    const auto cues = parse_cues(Format::srt, talk.transcript, limits);
    std::vector<std::size_t> shown;
    double free_from = 0;
    for (const auto& [start, end, lines] : cues) {
      EXPECT_TRUE(free_from <= start + 1e-6 && start < end);
      EXPECT_LE(end - start, limits.max_cue_seconds + 1e-6);
      EXPECT_LE(std::ssize(lines), limits.max_lines);
      for (const std::string& line : lines) {
        const auto numbers = RandomTalk::numbers_in(line);
        EXPECT_TRUE(text::display_width(line) <= limits.max_line_width ||
                    (numbers.size() == 1 && limits.max_lines == 1));
        for (const std::size_t number : numbers) {
          EXPECT_EQ(talk.sources[number].segment, talk.sources[numbers.front()].segment);
          shown.push_back(number);
        }
      }
      free_from = end + limits.min_gap;
    }
    EXPECT_LE(cues.back().end, talk.transcript.duration + 0.0005);
    std::ranges::stable_sort(shown, {}, [&](std::size_t i) { return talk.sources[i].channel; });
    std::vector<std::size_t> all(talk.sources.size());
    std::iota(all.begin(), all.end(), 0);
    EXPECT_EQ(shown, all);
    EXPECT_EQ(parse_cues(Format::vtt, talk.transcript, limits).size(), cues.size());
  }
}

TEST(Subtitles, ForAnySpeechKeepNearItAndAreTooFastOnlyWithNoSilenceToUse) {
  std::size_t all_too_fast = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const RandomTalk talk(seed, false);
    const SubtitleOptions& limits = talk.limits;
    const auto cues = parse_cues(Format::srt, talk.transcript, limits);
    std::size_t too_fast = 0;
    for (std::size_t i = 0; i < cues.size(); ++i) {
      const auto numbers = RandomTalk::numbers_in(join(cues[i].lines));
      const double lead = talk.sources[numbers.front()].start - cues[i].start;
      EXPECT_TRUE(lead > -0.501 && lead < 1.501) << lead;
      EXPECT_GT(cues[i].end + 0.001, talk.sources[numbers.back()].start);
      if (!is_too_fast(cues[i], limits)) continue;
      ++too_fast;
      if (cues[i].end - cues[i].start > limits.max_cue_seconds - 0.001) continue;
      const double from = i > 0 ? cues[i - 1].end + limits.min_gap : 0;
      EXPECT_TRUE(cues[i].start < from + 0.001 || lead > 1.499) << i;
      EXPECT_NEAR(
          cues[i].end,
          i + 1 < cues.size() ? cues[i + 1].start - limits.min_gap : talk.transcript.duration,
          0.001)
          << i;
    }
    EXPECT_EQ(check_subtitles(talk.transcript, limits).too_fast, too_fast);
    all_too_fast += too_fast;
  }
  EXPECT_GT(all_too_fast, 100);
}

TEST(Subtitles, DependOnlyOnTimesInWholeMilliseconds) {
  const auto round_off = [](double& time) { time = std::round(time * 1000) / 1000; };
  for (unsigned seed = 0; seed < 60; ++seed) {
    Transcript transcript = RandomTalk(seed, true).transcript;
    for (Segment& segment : transcript.segments) {
      if (seed % 2 == 0) segment.words.clear();
    }
    const std::string exact = render(Format::srt, "", transcript);
    round_off(transcript.duration);
    for (Segment& segment : transcript.segments) {
      for (double* time : {&segment.start, &segment.end}) round_off(*time);
      for (Word& word : segment.words) {
        for (double* time : {&word.start, &word.end}) round_off(*time);
      }
    }
    EXPECT_EQ(render(Format::srt, "", transcript), exact) << seed;
  }
}

TEST(Closing, TellsATitleFromTheEndOfASentence) {
  for (const char* title : {"Mr.", "Col.", "Cmdr.", "(Capt.", "Prof.", "J.", "É.", "e.g.", "z.B."})
    EXPECT_EQ(text::closing_of(title), text::Closing::title) << title;
  for (const char* last : {"TV.", "Hmm.", "I.", "No.", "sig.", "Dr.\"", "Mr?", ".", "5."})
    EXPECT_EQ(text::closing_of(last), text::Closing::sentence) << last;
}

}  // namespace
}  // namespace pinna::test
