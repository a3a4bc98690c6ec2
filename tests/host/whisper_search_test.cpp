#include <gtest/gtest.h>

#include <random>
#include <set>

#include "search/autoregressive/loops.hpp"
#include "search/hotwords.hpp"
#include "support/errors.hpp"
#include "support/scripted_whisper.hpp"

namespace pinna::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Ids repeated(const Ids& unit, int times) {
  Ids ids;
  while (times-- > 0) ids.insert(ids.end(), unit.begin(), unit.end());
  return ids;
}

// Each next token is drawn from eight, so that no text is likely.
Odds mumbling(const Ids& said) {
  if (said.size() == 6) return {{kEnd, 1}};
  Odds odds;
  for (std::int32_t token = 2; token < 10; ++token) odds[token] = 0.125;
  return odds;
}

search::WindowRequest adaptive() {
  return {.timestamps = false, .safeguards = false, .beam_size = 3, .is_beam_adaptive = true};
}

TEST(WhisperSearch, DetectsAnAllowedLanguageAndReadsThePrompt) {
  ScriptedWhisper model{reciting({5}), {{12, 0.9}, {13, 0.005}, {14, 0.095}}};
  const Ids prompt{7, 8};
  EXPECT_THAT(text_of(model.run(
                  {.languages = {13, 14}, .target = "en", .timestamps = false, .prompt = prompt})),
              ElementsAre(5));
  EXPECT_THAT(model.prefix, ElementsAre(17, 7, 8, kStart, 14, 15, 99));
  EXPECT_TRUE(model.sure_of_language);
}

TEST(WhisperSearch, IsNotSureOfALanguageInDoubtOrOnMusic) {
  for (const Odds& odds : {Odds{{12, 0.55}, {13, 0.45}}, Odds{{12, 0.2}, {kNoSpeech, 0.8}}}) {
    ScriptedWhisper model{reciting({5}), odds};
    model.run({.timestamps = false});
    EXPECT_FALSE(model.sure_of_language);
  }
}

TEST(WhisperSearch, LeavesTheLanguageSoFarOnlyForASureAndLastingChange) {
  const auto hear = [](double odds, double seconds, bool may_defer) {
    ScriptedWhisper model{reciting({5}), {{12, 1 - odds}, {13, odds}}};
    const auto heard = model.run({.expected_language = 12,
                                  .may_defer = may_defer,
                                  .timestamps = false,
                                  .duration = seconds});
    return heard.is_deferred ? 0 : model.prefix.at(1);
  };
  EXPECT_EQ(hear(0.95, 20, true), 13);
  EXPECT_EQ(hear(0.4, 20, true), 12);
  EXPECT_EQ(hear(0.8, 20, true), 0);
  EXPECT_EQ(hear(0.95, 3, true), 0);
  EXPECT_EQ(hear(0.8, 20, false), 12);
}

TEST(WhisperSearch, InDoubtOfTheLanguageTakesTheOneWithTheLikelierText) {
  const auto hear = [](double odds_of_german) {
    ScriptedWhisper model{{}, {{12, 1 - odds_of_german}, {13, odds_of_german}}};
    model.next = [&](const Ids& said) {
      return model.prefix.at(1) == 12 ? reciting({3, 4})(said) : mumbling(said);
    };
    return text_of(model.run({.timestamps = false})) == Ids{3, 4};
  };
  EXPECT_TRUE(hear(0.8));
  EXPECT_FALSE(hear(0.95));
}

TEST(WhisperSearch, SaysWhichLanguageItHearsWhateverItIsTold) {
  ScriptedWhisper model{reciting({5}), {{12, 0.05}, {13, 0.95}}};
  const auto heard = model.run({.languages = {12}, .expected_language = 12, .timestamps = false});
  EXPECT_EQ(heard.likeliest_language, "de");
  EXPECT_NEAR(heard.likeliest_probability, 0.95, 1e-4);
}

TEST(Safeguards, LetAPromptChangeSomeWordsButNotTheLanguage) {
  const auto hear = [](std::int32_t language, const Ids& prompted, const Ids& prompt = {7}) {
    ScriptedWhisper model{{}, {{language, 1}}};
    model.next = [&](const Ids& said) {
      return reciting(model.prefix.front() == kStart ? Ids{3, 4, 5, 6} : prompted)(said);
    };
    return text_of(model.run({.timestamps = false, .prompt = prompt}));
  };
  EXPECT_THAT(hear(13, {3, 4, 7, 6}), ElementsAre(3, 4, 7, 6));
  EXPECT_THAT(hear(13, {7, 8, 9, 6}), ElementsAre(3, 4, 5, 6));
  EXPECT_THAT(hear(12, {7, 8, 9, 6}), ElementsAre(7, 8, 9, 6)) << "English is not translated";
  EXPECT_THAT(hear(13, {7, 8, 9, 6}, {0}), ElementsAre(7, 8, 9, 6)) << "it sets the script";
}

TEST(WhisperSearch, PrefersTimeWhenAllTimestampsOutweighTheBestText) {
  ScriptedWhisper model{[](const Ids& said) {
    if (said.size() == 2) return Odds{{4, 0.4}, {at(1), 0.25}, {at(2), 0.35}};
    return reciting({at(0), 3})(said);
  }};
  EXPECT_THAT(model.run({}).segments, ElementsAre(testing::FieldsAre(0, 2, testing::SizeIs(1))));
}

TEST(WhisperSearch, RefusesOutputThatIsNotFinite) {
  ScriptedWhisper model{[](const Ids&) { return Odds{{3, NAN}}; }};
  EXPECT_THAT([&] { model.run({.timestamps = false}); },
              fails_with(ErrorCode::internal, "not finite"));
}

TEST(WhisperSearch, ABeamFindsWhatGreedMisses) {
  ScriptedWhisper model{[](const Ids& said) -> Odds {
    if (said.empty()) return {{3, 0.5}, {4, 0.4}, {5, 0.1}};
    if (said == Ids{3}) return {{5, 0.35}, {6, 0.33}, {7, 0.32}};
    return {{said == Ids{4} ? 8 : kEnd, 1}};
  }};
  EXPECT_THAT(text_of(model.run({.timestamps = false})), ElementsAre(3, 5));
  EXPECT_THAT(text_of(model.run({.timestamps = false, .beam_size = 3})), ElementsAre(4, 8));
  EXPECT_THAT(text_of(model.run(adaptive())), ElementsAre(4, 8));
}

TEST(AdaptiveSearch, KeepsAnAlternativeOnlyWhileItIsCloseAndApart) {
  const Ids rest{5, 6, 7, 8, 9, 2, 0};
  const auto extra_rows = [&](const Odds& first) {
    ScriptedWhisper model{[&](const Ids& said) {
      if (said.empty()) return first;
      return reciting(rest)({said.begin() + (said.front() == 5 ? 0 : 1), said.end()});
    }};
    EXPECT_THAT(text_of(model.run(adaptive())), testing::IsSupersetOf(rest));
    return model.rows - model.steps;
  };
  EXPECT_EQ(extra_rows({{3, 0.9}, {4, 0.1}}), 0);
  EXPECT_EQ(extra_rows({{3, 0.6}, {4, 0.4}}), 2) << "another word";
  EXPECT_EQ(extra_rows({{3, 0.6}, {5, 0.4}}), 2) << "a comma";
  EXPECT_EQ(extra_rows({{5, 0.6}, {3, 0.4}}), 2) << "no comma";
}

TEST(AdaptiveSearch, ComparesRejoinedHypothesesAtTheSameWordAndByTheirMeans) {
  const auto hear = [](double odds_of_a_comma) {
    ScriptedWhisper model{[&](const Ids& said) -> Odds {
      if (said.empty()) return {{5, 1 - odds_of_a_comma}, {3, odds_of_a_comma}};
      if (said.back() == 6) return {{7, 0.5}, {8, 0.25}, {9, 0.25}};
      if (said.back() == 3) return {{5, 0.9}, {2, 0.1}};
      return {{said.back() == 5 ? 6 : kEnd, 1}};
    }};
    return text_of(model.run(adaptive()));
  };
  EXPECT_THAT(hear(0.4), ElementsAre(5, 6, 7));
  EXPECT_THAT(hear(0.51), ElementsAre(3, 5, 6, 7));
}

TEST(AdaptiveSearch, KeepsRepetitionsThatHaveRivals) {
  std::mt19937 generator(1);
  for (int round = 0; round < 200; ++round) {
    Ids spoken(8);
    for (std::int32_t& token : spoken) token = 3 + static_cast<std::int32_t>(generator() % 2);
    ScriptedWhisper model{[&](const Ids& said) -> Odds {
      if (std::ranges::mismatch(said, spoken).in1 != said.end())
        return {{7, 0.4}, {8, 0.3}, {9, 0.3}};
      if (said.size() == spoken.size()) return {{kEnd, 1}};
      return {{spoken[said.size()], 0.7}, {round % 2 == 0 ? 5 : 7 - spoken[said.size()], 0.3}};
    }};
    ASSERT_EQ(text_of(model.run(adaptive())), spoken) << round;
  }
}

TEST(AdaptiveSearch, NeverEndsEarlyBecauseTheRestIsHard) {
  ScriptedWhisper model{[](const Ids& said) -> Odds {
    if (said.size() < 6) return {{2 + said.size(), 1}};
    if (said.size() == 6) return {{8, 0.6}, {kEnd, 0.4}};
    return said.size() < 10 ? Odds{{3, 0.4}, {4, 0.3}, {5, 0.3}} : Odds{{kEnd, 1}};
  }};
  EXPECT_THAT(text_of(model.run(adaptive())), testing::SizeIs(10));
}

// The odds depend on all that a sequence holds, so one that was copied wrongly gives wrong odds.
TEST(WhisperSearch, EachSequenceOfABeamHoldsItsOwnPast) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    ScriptedWhisper model{[seed](const Ids& said) {
      std::seed_seq past(said.begin(), said.end());
      std::mt19937 generator(past);
      generator.discard(seed);
      const double share = static_cast<double>(1 + (generator() % 99)) / 100;
      return said.size() == 20 ? Odds{{kEnd, 1}} : Odds{{3, share}, {4, 1 - share}};
    }};
    Ids said;
    const search::WindowRequest plain{.timestamps = false, .safeguards = false, .beam_size = 4};
    const auto heard = model.run(seed < 20 ? plain : adaptive());
    for (const search::Token& token : heard.segments.at(0).tokens) {
      ASSERT_NEAR(token.logprob, std::log(model.next(said).at(token.id)), 1e-5) << seed;
      said.push_back(token.id);
    }
  }
}

TEST(WhisperSearch, AHotwordWinsANearMissAndNothingElse) {
  const std::vector<std::string> spellings{"", "", "", " pin", "a", "na", " peer", ".", "", ""};
  const search::Hotwords hotwords(std::array<std::string, 1>{"PINNA"}, 1,
                                  search::fold_spellings(spellings),
                                  [](std::string_view) { return Ids{3, 5}; });
  const auto hear = [&](double odds_of_the_ending) {
    ScriptedWhisper model{[&](const Ids& said) -> Odds {
      if (said.empty()) return {{6, 0.8}, {3, 0.2}};
      if (said == Ids{3}) return {{4, 1 - odds_of_the_ending}, {5, odds_of_the_ending}};
      return {{said.back() == 7 ? kEnd : 7, 1}};
    }};
    return text_of(model.run({.timestamps = false, .beam_size = 3, .bias = &hotwords}));
  };
  EXPECT_THAT(hear(0.5), ElementsAre(3, 5, 7));
  EXPECT_THAT(hear(1e-6), ElementsAre(6, 7));
}

TEST(Safeguards, DropDoubtfulTextOnlyWhereTheModelHearsNoSpeech) {
  ScriptedWhisper model{mumbling, {{kNoSpeech, 0.7}, {12, 0.3}}};
  EXPECT_THAT(model.run({.timestamps = false}).segments, IsEmpty());
  EXPECT_EQ(text_of(model.run({.timestamps = false, .safeguards = false})).size(), 6);
  model.next = reciting({3});
  EXPECT_THAT(text_of(model.run({.timestamps = false})), ElementsAre(3));
}

TEST(Safeguards, LeaveDoubtfulTextToItsOnePass) {
  ScriptedWhisper model{mumbling};
  EXPECT_EQ(text_of(model.run({.timestamps = false})).size(), 6);
  EXPECT_EQ(model.passes, 1);
}

TEST(Safeguards, StopALoopEarlyAndDrawAWayOutByTheSeed) {
  ScriptedWhisper model{[](const Ids& said) -> Odds {
    if (said.empty()) return {{3, 0.34}, {4, 0.33}, {5, 0.33}};
    return {{said[0] == 3 ? 3 : kEnd, 1}};
  }};
  std::set<Ids> outcomes;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Ids text = text_of(model.run({.timestamps = false, .seed = [=] { return seed; }}));
    EXPECT_LE(model.steps, 65 * (model.passes - 1) + 3);
    EXPECT_EQ(text, text_of(model.run({.timestamps = false, .seed = [=] { return seed; }})));
    outcomes.insert(text);
  }
  EXPECT_THAT(outcomes, ElementsAre(Ids{4}, Ids{5}));
}

TEST(Safeguards, GiveUpOnlyAFewSecondsToALoopWithNoWayOut) {
  ScriptedWhisper model{reciting(repeated({3, 4}, 300))};
  const auto heard = model.run({.timestamps = false});
  EXPECT_EQ(text_of(heard), repeated({3, 4}, 3));
  EXPECT_EQ(heard.resume_at, 5);
}

TEST(Safeguards, KeepRepetitionThatTheSpeechHasTimeFor) {
  ScriptedWhisper model{reciting(repeated({3, 4}, 15))};
  EXPECT_EQ(text_of(model.run({.timestamps = false, .duration = 8})), repeated({3, 4}, 15));
  EXPECT_EQ(text_of(model.run({.timestamps = false, .duration = 1})), repeated({3, 4}, 3));
}

TEST(Safeguards, KnowALoopWhosePeriodVaries) {
  std::vector<search::Token> loop;
  std::vector<search::Token> prose;
  for (std::int32_t i = 0; i < 40; ++i) {
    loop.insert(loop.end(), {{1}, {2}, {3}});
    if (i * i % 7 == 1) loop.insert(loop.end(), {{4}, {5}});
    prose.insert(prose.end(), {{1}, {2}, {10 + i}});
  }
  EXPECT_TRUE(search::is_repetitive(loop));
  EXPECT_FALSE(search::is_repetitive(std::span(loop).first(30)));
  EXPECT_FALSE(search::is_repetitive(prose));
}

TEST(Safeguards, HaveRepeatedSegmentsHeardAfresh) {
  Ids script;
  for (int i = 0; i < 10; ++i) {
    script.insert(script.end(), {at(2 * i), 3, 4, 5, 6, at((2 * i) + 2)});
  }
  ScriptedWhisper model{reciting(script)};
  const auto heard = model.run({});
  EXPECT_THAT(text_of(heard), ElementsAre(3, 4, 5, 6));
  EXPECT_EQ(heard.resume_at, 2);
  EXPECT_EQ(model.steps, 1 + (3 * 6));
}

TEST(Safeguards, LetTheTextNeitherEndBeforeTheSpeechNorOutlastIt) {
  const Ids script{at(0), 3, at(4), at(5), 4, at(9), at(9), 5, at(12)};
  const auto hear = [&](double speech_end, double odds_of_ending, double probability = 1) {
    ScriptedWhisper model{[&](const Ids& said) {
      Odds odds = reciting(script)(said);
      if (said.size() >= 3 && said.back() >= kTime) odds.emplace(kEnd, odds_of_ending);
      return odds;
    }};
    const std::array speech{search::Speech{{0, 3.9}}, search::Speech{{5, speech_end}, probability}};
    const auto heard = model.run({.speech = speech});
    EXPECT_FALSE(heard.resume_at);
    return text_of(heard);
  };
  EXPECT_THAT(hear(9.2, 5), ElementsAre(3, 4));
  EXPECT_THAT(hear(12, 5), ElementsAre(3, 4, 5));
  EXPECT_THAT(hear(12, 5, 0.7), ElementsAre(3)) << "what may be music is not forced into words";
  EXPECT_THAT(hear(8.9, 0.1), ElementsAre(3, 4));
}

TEST(Safeguards, LetNoWindowOfSureSpeechStayEmpty) {
  ScriptedWhisper model{[](const Ids& said) {
    return said.size() == 1 ? Odds{{kEnd, 0.9}, {3, 0.1}} : reciting({at(0), 3, at(2)})(said);
  }};
  const std::array speech{search::Speech{{0, 2}}};
  EXPECT_THAT(text_of(model.run({.speech = speech})), ElementsAre(3));
}

TEST(Safeguards, LetNoSegmentOpenPastUnheardSpeech) {
  ScriptedWhisper model{[](const Ids& said) {
    if (said.size() == 3) return Odds{{at(20), 0.8}, {at(4), 0.2}};
    return reciting({at(0), 3, at(4), 0, 4, at(25)})(said);
  }};
  const std::array speech{search::Speech{{0, 25}}};
  EXPECT_EQ(model.run({.speech = speech}).segments.at(1).start, 4);
}

}  // namespace
}  // namespace pinna::test
