#include "search/whisper/timing.hpp"

#include <gmock/gmock.h>

namespace pinna::test {
namespace {

using search::Token;
using testing::DoubleNear;

const search::WhisperRules& spelling_rules() {
  static const search::WhisperRules rules{
      .tokens = {"Ġone", "Ġtwo", ".", "ĠMr", ",", "Ġ\"", "ing"}};
  return rules;
}

// A word whose path runs from 0.8 s, through a pause from 1 to 2 s, to `end`.
search::Interval tightened(double start, double end, float attention_after_pause) {
  std::vector<float> attention(150);
  attention[48] = 1;
  attention[75] = 5;  // Heads rest in pauses.
  attention[103] = attention_after_pause;
  std::vector<search::TimedTokens> segments{{0, 3, {{0, 0, {start, end}}, {2, 0, {end, 3}}}}};
  attention.resize(300);
  search::tighten_times(segments, spelling_rules(), {150, attention, attention}, 0,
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
  for (const auto& segment : search::break_into_segments(spelling_rules(), tokens)) {
    for (const Token& token : segment.tokens) text += spelling_rules().spelling(token.id);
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
  search::drop_unspoken(spelling_rules(), tokens);
  EXPECT_EQ(tokens.size(), 5);
  tokens.insert(tokens.end(), {{1, 0, {0.9, 0.9}}, {2, 0, {0.9, 0.9}}});
  search::drop_unspoken(spelling_rules(), tokens);
  EXPECT_EQ(segmented(tokens), " one two.|");
  for (const std::size_t words : {1, 2}) {
    tokens.assign(words, {0, 0, {0, 0}});
    search::drop_unspoken(spelling_rules(), tokens);
    EXPECT_EQ(tokens.size(), words == 1 ? 1 : 0);
  }
}

}  // namespace
}  // namespace pinna::test
