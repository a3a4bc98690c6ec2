// The rules of live captions, on scripted runs.

#include "live/captioner.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "live/agreement.hpp"
#include "live/languages.hpp"

namespace pinna::test {
namespace {

using Words = std::vector<Word>;

constexpr live::Pace kPace{
    .step = 0.5, .pause = 0.8, .context = 7, .keeps_context_across_pauses = true, .sure = 0.95};

// Each word takes 0.4 s. One that ends in "_" takes 0.4 s more for each, and "_" is a gap.
Words said(const std::string& text, double start = 0, double probability = 0.5) {
  Words words;
  std::istringstream parts(text);
  for (std::string part; parts >> part;) {
    const std::string word = part.substr(0, part.find('_'));
    const std::size_t beats = part.size() - word.size() + (word.empty() ? 0 : 1);
    const double end = start + (0.4 * static_cast<double>(beats));
    if (!word.empty()) words.push_back({start, end, word, probability});
    start = end;
  }
  return words;
}

struct Captions {
  std::string text;
  Words words;
  std::vector<double> delays;
  double longest_context = 0;
  std::vector<double> segment_ends;
};

// `stretches` are the seconds of sound and of silence, in turn. A run gets those of the script's
// words that lie within its audio.
Captions caption(std::initializer_list<double> stretches,
                 const std::function<Words(double start, double end)>& script,
                 const live::Pace& pace = kPace) {
  Captions captions;
  const live::Captioner* clock = nullptr;
  const auto transcribe_run = [&](std::span<const float> samples) {
    const double end = clock->heard();
    const double start = end - audio::seconds(std::ssize(samples));
    captions.longest_context = std::max(captions.longest_context, end - start);
    Segment segment;
    for (const Word& word : script(start, end)) {
      if (word.start < start - 1e-3 || word.end > end + 1e-3) continue;
      segment.words.push_back({word.start - start, word.end - start, word.text, word.probability});
    }
    return Transcript{.segments = {segment}};
  };
  live::Captioner captioner(pace, transcribe_run, [&](const LiveEvent& event) {
    if (event.type == LiveEvent::Type::segment) captions.segment_ends.push_back(event.segment.end);
    for (const Word& word : event.words) {
      captions.text += (captions.text.empty() ? "" : " ") + word.text;
      captions.words.push_back(word);
      captions.delays.push_back(event.heard - word.end);
    }
  });
  clock = &captioner;
  for (float level = 1; const double seconds : stretches) {
    captioner.push(std::vector(std::lround(seconds * audio::kSampleRate), level));
    level = 1 - level;
  }
  captioner.flush();
  return captions;
}

TEST(Captioner, CutsLongSpeechLaterInTheOpening) {
  std::string text;
  for (int i = 0; i < 60; ++i) text += "so it goes. ";
  const auto script = [&](double, double) { return said(text); };
  live::Pace pace = kPace;
  const auto about = [](double time) { return testing::DoubleNear(time, 2.5); };
  EXPECT_THAT(caption({29}, script, pace).segment_ends, testing::ElementsAre(about(17), about(29)));
  pace.opening = 25;
  EXPECT_THAT(caption({50}, script, pace).segment_ends,
              testing::ElementsAre(about(27), about(43), about(50)));
}

TEST(Captioner, WritesANumberOnceWheneverTheRunsChangeItsForm) {
  const std::string spelled = "it cost three thousand dollars or fifteen percent of all we had";
  const std::string figures = "it cost _ $3,000 _ or 15% _ of all we had";
  for (int step = 1; step < 10; ++step) {
    for (const bool ends_spelled : {false, true}) {
      const auto script = [&](double, double end) {
        return said((end > 0.5 * step) == ends_spelled ? spelled : figures);
      };
      EXPECT_THAT(caption({5}, script).text,
                  testing::MatchesRegex("it cost (three thousand dollars|.3,000) or "
                                        "(fifteen percent|15%) of all we had"));
    }
  }
}

TEST(Captioner, DoesNotRepeatTheFigureThatEndedTheUtteranceBefore) {
  const auto script = [](double, double end) {
    return said(end < 3 ? "about 15%" : "about fifteen percent. ____ Not more");
  };
  EXPECT_EQ(caption({1.2, 1.6, 1}, script).text, "about 15% Not more");
}

TEST(Captioner, HoldsAnEndlessNumberOnlyForAWhile) {
  std::string digits = "0";
  for (int i = 1; i < 100; ++i) digits += ' ' + std::to_string(i);
  const Captions captions = caption({40}, [&](double, double) { return said(digits); });
  EXPECT_EQ(captions.text, digits);
  EXPECT_LT(captions.longest_context, 12);
}

TEST(Captioner, KeepsTheRestOfAWordThatARunJoinsToAFinalOne) {
  for (const auto& [early, late, expected] :
       {std::tuple("a bat lie", "a bat-like_ wing", "a bat like wing"),
        {"a groß ma", "a Großmutter_ sang", "a groß mutter sang"},
        {"so a nice", "so a nice and", "so a nice and"},
        {"he judge it", "he judged it so", "he judge it so"}}) {
    const auto script = [&](double, double end) { return said(end < 2 ? early : late); };
    EXPECT_EQ(caption({3}, script).text, expected);
  }
}

TEST(Captioner, TakesBackACutAfterWhichTheModelGivesNothing) {
  const std::string text = "a b c d e f g h i j k l m n o p q r s t u v w x y z";
  const auto script = [&](double start, double) { return start < 0.1 ? said(text) : Words(); };
  EXPECT_EQ(caption({10.5}, script).text, text);
}

TEST(Captioner, HearsAnUtteranceAfterTheOneBeforeUnlessThatIsLongGone) {
  const auto second_word = [](double pause, const live::Pace& pace) {
    const auto script = [&](double start, double) {
      Words words = said("one_");
      words.push_back(said(start < 0.1 ? "after" : "alone", 0.8 + pause).front());
      return words;
    };
    return caption({0.8, pause, 0.6}, script, pace).words.at(1).text;
  };
  EXPECT_EQ(second_word(2, kPace), "after");
  EXPECT_EQ(second_word(20, kPace), "alone");
  EXPECT_EQ(second_word(2, {.step = 0.5, .pause = 0.8, .context = 15}), "alone");
}

TEST(Captioner, NeedsOneRunForASureWordButLetsItDropNone) {
  const auto first_delay = [](double probability) {
    const auto script = [&](double, double) { return said("_ so it is", 0.1, probability); };
    return caption({3}, script, {.step = 1.5, .pause = 0.8, .context = 7, .sure = 0.95}).delays[0];
  };
  EXPECT_LT(first_delay(0.99), first_delay(0.5) - 1);

  const auto skips_once = [](double, double end) {
    return end > 3 && end < 4 ? said("he kept _ _ for ducks", 0, 0.99)
                              : said("he kept it there for ducks");
  };
  EXPECT_EQ(caption({4}, skips_once, {.step = 1, .pause = 0.8, .context = 7, .sure = 0.95}).text,
            "he kept it there for ducks");
}

TEST(Captioner, GivesEveryWordALength) {
  const Captions captions = caption(
      {1}, [](double, double) { return Words{{0.1, 0.5, "a"}, {0.5, 0.5, "b"}, {0.5, 0.5, "c"}}; });
  ASSERT_EQ(captions.text, "a b c");
  for (double last = 0; const Word& word : captions.words) {
    EXPECT_GE(word.start, std::exchange(last, word.end));
    EXPECT_GT(word.end, word.start + 0.01);
  }
}

TEST(Agreement, FindsTheSettledWordsHoweverTheyAreSpelledOrTimed) {
  const auto count = [](const std::string& settled, const std::string& pending, const Words& run) {
    const Word last = said(settled).back();
    return live::count_already_final(last, said(pending, last.end), run);
  };
  EXPECT_EQ(count("Is any one", "", said("is anyone_ there")), 2);
  EXPECT_EQ(count("go to bed", "", said("go to bed now", 0.4)), 3);
  EXPECT_EQ(count("go to bad", "now", said("go to bed now", 0.4)), 3);
  EXPECT_EQ(count("no no", "no", said("no no no no")), 2);
  EXPECT_EQ(count("lost words", "", said("new ones", 1)), 0);
  EXPECT_EQ(count("it cost another $3,000__ in", "",
                  said("it cost another three thousand dollars in all")),
            7);
  EXPECT_EQ(live::count_agreed(said("Well. I do"), said("well, I don't")), 2);
}

TEST(Languages, FollowsASureChangeAndDoubtsALanguageThatIsNew) {
  live::Languages languages;
  const auto follow = [&](const std::string& likeliest, double probability, double duration) {
    const auto transcribe_run = [&](const std::vector<std::string>& among) {
      return Transcript{.duration = duration,
                        .language = among.empty() ? likeliest : among.front(),
                        .text = "words",
                        .language_probability = probability};
    };
    return languages.follow(transcribe_run).language;
  };
  EXPECT_EQ(follow("cy", 0.4, 1), "cy");
  EXPECT_EQ(follow("en", 0.6, 6), "en");
  EXPECT_EQ(follow("cy", 0.4, 1), "en");
  EXPECT_EQ(follow("es", 0.9, 2), "es");
  EXPECT_EQ(follow("es", 0.4, 2), "en");
  EXPECT_EQ(follow("es", 0.9, 6), "es");
  EXPECT_EQ(follow("es", 0.4, 1), "es");
  EXPECT_EQ(follow("en", 0.4, 1), "en");
}

}  // namespace
}  // namespace pinna::test
