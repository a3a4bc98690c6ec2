#include "search/timing/attention.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "search/timing/estimate.hpp"
#include "search/timing/forced.hpp"
#include "search/timing/words.hpp"

namespace pinna::test {
namespace {

using search::Token;
using testing::DoubleNear;

std::string spelled(std::int32_t token) {
  return std::array{" one", " two", ".", " Mr", ",", " \"", "ing"}.at(token);
}

// A word whose path runs from 0.8 s, through a pause from 1 to 2 s, to `end`.
search::Interval tightened(double start, double end, float attention_after_pause) {
  std::vector<float> attention(150);
  attention[48] = 1;
  attention[75] = 5;  // Heads rest in pauses.
  attention[103] = attention_after_pause;
  std::vector<search::TimedTokens> segments{{0, 3, {{0, 0, {start, end}}, {2, 0, {end, 3}}}}};
  attention.resize(300);
  search::tighten_times(segments, {spelled, 0, 0.02}, {150, attention, attention},
                        std::array{search::Speech{{0, 1}}, search::Speech{{2, 3}}});
  EXPECT_EQ(segments[0].tokens[1].time.end, segments[0].tokens[0].time.end);
  return segments[0].tokens[0].time;
}

TEST(TokenTimes, AWordLiesAfterAPauseIfItDrawsAttentionThereOrHasNoRoomBefore) {
  EXPECT_THAT(tightened(0.7, 2.2, 0.5).start, DoubleNear(1.94, 1e-6));
  EXPECT_THAT(tightened(0.95, 2.2, 0).start, DoubleNear(1.94, 1e-6));
  EXPECT_THAT(tightened(0.7, 2.2, 0.1), testing::FieldsAre(0.7, DoubleNear(1.06, 1e-6)));
}

std::string segmented(const std::vector<Token>& tokens) {
  std::string text;
  for (const auto& segment : search::break_into_segments(spelled, tokens)) {
    for (const Token& token : segment.tokens) text += spelled(token.id);
    text += '|';
  }
  return text;
}

std::vector<Token> evenly(const std::vector<std::int32_t>& ids, double seconds) {
  std::vector<Token> tokens;
  for (double time = 0; const std::int32_t id : ids) {
    tokens.push_back({id, 0, {time, time + seconds}});
    time += seconds;
  }
  return tokens;
}

TEST(TokenTimes, SegmentsEndWithSentencesAtLongPausesAndAtTheCommasOfLongOnes) {
  EXPECT_EQ(segmented(evenly({3, 2, 0, 4, 1, 2, 5, 6, 0}, 0.2)), " Mr. one, two.| \"ing one|");
  EXPECT_EQ(segmented(evenly({0, 1, 0, 4, 1}, 3)), " one two one,| two|");
  EXPECT_EQ(segmented({{0, 0, {0, 1}}, {1, 0, {2, 3}}}), " one| two|");
}

TEST(TokenTimes, WordsForWhichTheAudioHasNoTimeAreDropped) {
  std::vector<Token> tokens = evenly({0, 1, 2}, 0.3);
  tokens.insert(tokens.end(), 2, {0, 0, {0.9, 0.9}});
  search::drop_unspoken(spelled, tokens);
  EXPECT_EQ(tokens.size(), 5);
  tokens.insert(tokens.end(), {{1, 0, {0.9, 0.9}}, {2, 0, {0.9, 0.9}}});
  search::drop_unspoken(spelled, tokens);
  EXPECT_EQ(segmented(tokens), " one two.|");
  for (const std::size_t words : {1, 2}) {
    tokens.assign(words, {0, 0, {0, 0}});
    search::drop_unspoken(spelled, tokens);
    EXPECT_EQ(tokens.size(), words == 1 ? 1 : 0);
  }
}

std::vector<search::Speech> speech_at(std::initializer_list<search::Interval> times) {
  std::vector<search::Speech> speech;
  for (const search::Interval& time : times) speech.push_back({time});
  return speech;
}

TEST(EstimatedTimes, APauseFallsAfterTheSentence) {
  std::vector<Token> tokens = evenly({0, 1, 0, 2, 1, 0, 1, 0, 1, 2}, 0);
  search::estimate_times(tokens, spelled, speech_at({{1, 2.5}, {4, 5.5}}), 6);
  EXPECT_EQ(tokens[0].time.start, 1);
  EXPECT_EQ(tokens[2].time.end, 2.5);
  EXPECT_EQ(tokens[4].time.start, 4);
}

TEST(EstimatedTimes, AFewWordsDoNotCoverMuchSpeech) {
  std::vector<Token> tokens = evenly({0, 1, 2}, 0);
  search::estimate_times(tokens, spelled, speech_at({{0, 20}}), 20);
  EXPECT_LT(tokens.back().time.end, 5);
  tokens = evenly(std::vector(30, 0), 0);
  search::estimate_times(tokens, spelled, speech_at({{0, 20}}), 20);
  EXPECT_EQ(tokens.back().time.end, 20);
  search::estimate_times(tokens, spelled, speech_at({{0, 20}}), 20, /*is_cut_short=*/true);
  EXPECT_LT(tokens.back().time.end, 12);
}

TEST(EstimatedTimes, WordsAreInOrderWithinTheSpeechAndNoUtteranceGoesWithout) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp,bugprone-random-generator-seed)
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<search::Speech> speech;
    std::vector<Token> tokens;
    while (speech.size() < 8) {
      const double time = speech.empty() ? 0 : speech.back().end + 0.5;
      const std::size_t words = 3 + (random() % 12);
      const double pace = 0.25 + (0.01 * static_cast<double>(random() % 20));
      speech.push_back({{time, time + (pace * static_cast<double>(words))}});
      tokens.insert(tokens.end(), words, {0});
      if (random() % 2 == 0) tokens.push_back({2});
    }
    search::estimate_times(tokens, spelled, speech, speech.back().end);
    std::set<std::size_t> used;
    for (double reached = 0; const Token& token : tokens) {
      ASSERT_GE(token.time.start, std::exchange(reached, token.time.end) - 1e-9) << trial;
      const auto own =
          std::ranges::lower_bound(speech, token.time.end - 1e-9, {}, &search::Speech::end);
      ASSERT_GE(token.time.start, own->start) << trial;
      used.insert(own - speech.begin());
    }
    EXPECT_EQ(used.size(), speech.size()) << trial;
  }
}

TEST(EstimatedTimes, SpeechThatNoRoughTimeIsNearGetsNoWords) {
  std::vector<Token> tokens = evenly({0, 1, 0, 1, 0, 1}, 0.3);
  for (Token& token : std::span(tokens).last(3)) token.time.start += 11;
  search::even_out_times(tokens, spelled, speech_at({{0, 1}, {4, 9}, {12, 13}}), 13);
  EXPECT_EQ(tokens[2].time.end, 1);
  EXPECT_EQ(tokens[3].time.start, 12);
}

TEST(ForcedTimes, FollowTheAlignersScoresUnlessItLacksTheLetters) {
  const std::vector<std::string> letters{"", "O", "N", "E", "T", "W"};
  std::vector<float> logits;
  for (const int best : {0, 0, 1, 2, 3, 0, 0, 0, 4, 5, 1, 0}) {
    for (int token = 0; token < 6; ++token) logits.push_back(token == best ? 10 : 0);
  }
  search::WindowResult result{{{0, 1, evenly({0, 1, 2}, 0.1)}}};
  const search::Forcing forcing(letters);
  ASSERT_TRUE(search::force_times(result, spelled, {forcing, logits, 0.5}, true));
  ASSERT_EQ(result.segments.size(), 2);
  EXPECT_THAT(result.segments[0].tokens.at(0).time, testing::FieldsAre(1, 2.5));
  EXPECT_THAT(result.segments[1].tokens.at(0).time, testing::FieldsAre(4, 5.5));

  const search::Forcing russian(std::vector<std::string>{"", "а", "б", "в", "г", "д"});
  EXPECT_FALSE(search::force_times(result, spelled, {russian, logits, 1}, true));
  EXPECT_EQ(result.segments.at(1).start, 4);
}

}  // namespace
}  // namespace pinna::test
