#include "assembly/assembler.hpp"

#include <gmock/gmock.h>

#include <random>

#include "assembly/segments.hpp"
#include "audio/source.hpp"
#include "support/fake_model.hpp"

namespace pinna::test {
namespace {

TEST(Segments, AreSpelledAndTimedOnTheRecording) {
  const windowing::Excerpt excerpt{.begin = 16000, .end = 48000, .spans = {{16000, 32000}}};
  const search::WindowResult heard{{{0, 1.5, {{1, -1, {0.25, 0.5}}, {2, -3, {0.5, 1}}}},
                                    {0, 0, {}},
                                    {1, 9, {{7, 0, {0.75, 9}}}}}};
  EXPECT_THAT(
      assembly::make_segments(FakeModel(), excerpt, heard, false),
      testing::ElementsAre(
          Segment{.start = 1,
                  .end = 2.5,
                  .text = "1 2",
                  .avg_logprob = -2,
                  .tokens = {1, 2},
                  .token_scores = {{" 1", -1}, {" 2", -3}}},
          Segment{
              .start = 2.5, .end = 3, .text = "7", .tokens = {7}, .token_scores = {{" 7", 0}}}));
  const auto timed = assembly::make_segments(FakeModel(), excerpt, heard, true);
  ASSERT_THAT(timed, testing::SizeIs(2));
  EXPECT_THAT(std::tuple(timed[0].start, timed[0].end, timed[0].words.size()),
              testing::FieldsAre(1.25, 2, 2));
  EXPECT_EQ(timed[1], (Segment{.start = 2,
                               .end = 3,
                               .text = "7",
                               .words = {{2, 3, "7", 1}},
                               .tokens = {7},
                               .token_scores = {{" 7", 0}}}));
}

// An excerpt with cuts, and what a model with no sense of time made of it.
std::vector<Segment> wild_segments(std::mt19937& generator, windowing::Excerpt& excerpt,
                                   int& word) {
  const auto below = [&](int limit) { return static_cast<std::int64_t>(generator() % limit); };
  std::int64_t length = 0;
  for (excerpt.end = excerpt.begin; excerpt.spans.empty() || below(3) > 0;) {
    const windowing::Span& span =
        excerpt.spans.emplace_back(windowing::Span{excerpt.end + below(99999), 1 + below(99999)});
    excerpt.end = span.begin + span.length;
    excerpt.window.speech.push_back({{audio::seconds(length + (span.length / 3)),
                                      audio::seconds(length + (span.length / 2) + 1)}});
    length += span.length;
  }
  const auto time = [&] { return audio::seconds(below(480000) - 16000); };
  search::WindowResult heard;
  for (auto count = below(4); count > 0; --count) {
    heard.segments.push_back(
        {time(), time(), {{word, -1, {time(), time()}}, {word + 1, -1, {time(), time()}}}});
    word += 2;
  }
  return assembly::make_segments(FakeModel(), excerpt, heard, below(2) == 0);
}

TEST(Assembler, ForAnyOrderOfArrivalGivesEveryWordOnceWithTimesThatNeverGoBack) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 generator(seed);
    const std::size_t tracks = 1 + (seed % 3);
    std::vector<std::pair<windowing::Excerpt, std::vector<Segment>>> pieces;
    int words = 0;
    for (std::size_t track = 0; track < tracks; ++track) {
      for (int i = 0; i < 6; ++i) {
        windowing::Excerpt excerpt{.track = track, .begin = i == 0 ? 0 : pieces.back().first.end};
        auto segments = wild_segments(generator, excerpt, words);
        for (Segment& segment : segments) {
          EXPECT_TRUE(segment.start >= audio::seconds(excerpt.begin) &&
                      segment.end <= audio::seconds(excerpt.end));
          segment.channel = static_cast<int>(track);
        }
        pieces.emplace_back(excerpt, segments);
      }
    }
    const auto assemble = [&] {
      std::ranges::shuffle(pieces, generator);
      assembly::Assembler assembler;
      assembler.set_tracks(tracks);
      std::vector<Segment> streamed;
      for (const auto& [excerpt, segments] : pieces) {
        std::ranges::copy(assembler.add(excerpt.track, excerpt.begin, excerpt.end, segments),
                          std::back_inserter(streamed));
      }
      std::ranges::copy(assembler.finish(), std::back_inserter(streamed));
      EXPECT_EQ(assembler.take().segments, streamed);
      return streamed;
    };
    const std::vector<Segment> segments = assemble();
    EXPECT_EQ(assemble(), segments);
    EXPECT_EQ(2 * segments.size(), words);
    EXPECT_TRUE(std::ranges::is_sorted(segments, {}, &Segment::start));
    std::vector<std::vector<double>> times(tracks);
    for (const Segment& segment : segments) {
      auto& its = times[segment.channel];
      its.push_back(segment.start);
      for (const Word& word : segment.words) its.insert(its.end(), {word.start, word.end});
      its.push_back(segment.end);
    }
    for (const auto& its : times) EXPECT_TRUE(std::ranges::is_sorted(its));
  }
}

TEST(Assembler, PutsNoSpaceBetweenSegmentsOfAScriptWithoutSpaces) {
  assembly::Assembler assembler;
  assembler.add(0, 0, 1,
                {{.text = "你好。"}, {.text = "再见"}, {.text = "Bye."}, {.text = "Ciao."}});
  EXPECT_EQ(assembler.take().text, "你好。再见 Bye. Ciao.");
}

}  // namespace
}  // namespace pinna::test
