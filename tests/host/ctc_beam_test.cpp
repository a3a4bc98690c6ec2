#include "search/ctc/beam.hpp"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "search/arpa.hpp"
#include "search/ctc/greedy.hpp"
#include "search/hotwords.hpp"
#include "search/word_scorer.hpp"
#include "support/arpa.hpp"
#include "support/files.hpp"
#include "text/plain_words.hpp"

namespace pinna::test {
namespace {

class CtcBeam : public testing::Test {
 protected:
  // A frame for each letter, where _ is the blank and ? is an O that may be an A.
  [[nodiscard]] search::Emissions said(std::string_view letters) const {
    search::Emissions emissions{2};
    const auto id = [&](char letter) {
      return static_cast<std::int32_t>(std::string_view("_ ACEHOT").find(letter));
    };
    for (const char letter : letters) {
      const bool unsure = letter == '?';
      emissions.candidates.push_back({id(unsure ? 'O' : letter), std::log(unsure ? 0.6F : 1)});
      emissions.candidates.push_back(
          {id(unsure ? 'A' : (letter == '_' ? 'E' : '_')), unsure ? std::log(0.4F) : -30});
    }
    return emissions;
  }

  search::WindowResult hear(const search::Emissions& emissions) const {
    std::vector<std::string> folded(alphabet_.spellings.size());
    std::ranges::transform(alphabet_.spellings, folded.begin(), text::fold_words);
    search::WindowResult heard{.hypotheses =
                                   ctc_beam_search(alphabet_, folded, emissions, options_)};
    spell_hypotheses(heard, [&](std::int32_t token) { return alphabet_.spellings[token]; });
    rank_hypotheses(heard, options_.weights);
    return heard;
  }

  [[nodiscard]] std::string best(std::string_view letters) const {
    return hear(said(letters)).hypotheses.at(0).text;
  }

  search::Alphabet alphabet_{{"", " ", "A", "C", "E", "H", "O", "T"}, 0, 1, 0.1};
  search::CtcBeamOptions options_{.beam_size = 8, .threshold = 12, .hypotheses = 8};
};

TEST_F(CtcBeam, SumsEveryAlignmentOfEveryText) {
  constexpr int kFrames = 6;
  std::mt19937 generator(1);
  search::Emissions emissions{4};
  std::array<std::array<float, 4>, kFrames> logprobs{};
  for (auto& frame : logprobs) {
    for (std::int32_t token = 0; token < 4; ++token) {
      emissions.candidates.push_back(
          {token, frame.at(token) = std::uniform_real_distribution<float>(-3, 0)(generator)});
    }
    std::ranges::sort(emissions.candidates.end() - 4, emissions.candidates.end(), std::greater(),
                      &search::Candidate::logit);
  }
  std::map<std::string, double> exact;
  for (int path = 0; path < 1 << (2 * kFrames); ++path) {
    std::vector<search::Token> frames;
    double logprob = 0;
    for (int frame = 0; frame < kFrames; ++frame) {
      logprob +=
          logprobs.at(frame).at(frames.emplace_back(search::Token{(path >> (2 * frame)) % 4}).id);
    }
    search::WindowResult one{
        .hypotheses = {{group_tokens(alphabet_, collapse_frames(alphabet_, frames), false)}}};
    spell_hypotheses(one, [&](std::int32_t token) { return alphabet_.spellings[token]; });
    exact[one.hypotheses[0].text] += std::exp(logprob);
  }
  options_ = {.beam_size = 1000, .threshold = 100, .hypotheses = 1000};
  const auto hypotheses = hear(emissions).hypotheses;
  ASSERT_EQ(hypotheses.size(), exact.size());
  for (const auto& hypothesis : hypotheses) {
    EXPECT_NEAR(hypothesis.acoustic, std::log(exact[hypothesis.text]), 1e-4) << hypothesis.text;
  }
}

TEST_F(CtcBeam, TimesItsTokensAndPrunes) {
  const auto heard = hear(said("_THEE _____C?T_T"));
  ASSERT_EQ(heard.hypotheses.size(), 2);
  EXPECT_EQ(heard.hypotheses[0].text, "THE COTT");
  EXPECT_THAT(heard.segments.at(0).tokens.at(2).time,
              testing::FieldsAre(testing::DoubleEq(0.3), testing::DoubleEq(0.5)));
  EXPECT_DOUBLE_EQ(heard.hypotheses[1].segments.at(1).start, 1.1);
  options_.threshold = 0.2;
  EXPECT_EQ(hear(said("C?T")).hypotheses.size(), 1);
}

TEST_F(CtcBeam, FollowsALanguageModelAsFarAsItsWeightSays) {
  const Scratch scratch;
  const auto model = search::read_arpa(scratch.write("m.arpa", kArpa));
  options_.ngrams = &model;
  options_.beam_size = 2;
  options_.weights = {0.01, 0};
  EXPECT_EQ(best("THE C?T"), "THE COT");
  options_.weights = {0.5, 2};
  EXPECT_EQ(best("THE C?T THE C?T THE C?T"), "THE CAT THE CAT THE CAT");
  const auto hypothesis = hear(said("THE C?T")).hypotheses.at(0);
  EXPECT_NEAR(hypothesis.score, std::log(0.4) + (0.5 * text_logprob(model, "the cat")) + 4, 1e-4);
}

TEST_F(CtcBeam, WritesOnlyTheWordsOfALexicon) {
  const auto lexicon = search::make_lexicon(std::vector<std::string>{"the", "Cat"});
  options_.lexicon = lexicon.get();
  EXPECT_EQ(best("THE C?T"), "THE CAT");
  EXPECT_EQ(best("THE CA"), "THE");
  EXPECT_EQ(best("OH"), "");
}

TEST_F(CtcBeam, FavoursAWholeHotwordOnly) {
  const search::Hotwords hotwords(std::vector<std::string>{"cat"}, 1,
                                  search::fold_spellings(alphabet_.spellings),
                                  [](std::string_view) { return std::vector<std::int32_t>(); });
  options_.bias = &hotwords;
  EXPECT_EQ(best("C?T"), "CAT");
  EXPECT_EQ(best("C?TE C?"), "COTE CO");
}

}  // namespace
}  // namespace pinna::test
