#include <gmock/gmock.h>

#include "search/hotwords.hpp"
#include "search/transducer/beam.hpp"
#include "support/scripted_whisper.hpp"

namespace pinna::test {
namespace {

using testing::ElementsAre;

constexpr std::int32_t kBlank = 4;
constexpr std::int32_t kOneFrame = 6;

class TransducerBeams : public testing::Test {
 protected:
  using Joint = std::function<Odds(const Ids& said, std::int64_t frame)>;

  search::WindowResult run(const Joint& joint, std::int64_t frames) {
    search::TransducerBeam beam(alphabet_, alphabet_.spellings, rules_, options_, frames);
    std::vector<Ids> states(beam.states());
    while (!beam.finished()) {
      std::vector<search::Answer> answers;
      for (const auto& [from, token, to, frame, query] : beam.joint_requests()) {
        states.at(to) = states.at(from);
        if (token && *token != kBlank) states[to].push_back(*token);
        Odds odds = joint(states[to], frame);
        odds.emplace(kOneFrame, 0.6);
        answers.push_back(ScriptedWhisper::answer(query, odds));
      }
      beam.advance(answers);
    }
    return beam.result({});
  }

  search::Alphabet alphabet_{
      .spellings = {" pin", "na", " peer", "s", ""}, .blank = kBlank, .frame_seconds = 1};
  search::TransducerRules rules_{.durations = {0, 1, 2}, .max_symbols = 3};
  search::WindowOptions options_{.asked = std::make_shared<TranscribeOptions>()};
};

TEST_F(TransducerBeams, FindWhatGreedMissesAndListTheOthers) {
  const Joint joint = [](const Ids& said, std::int64_t /*frame*/) -> Odds {
    if (said.empty()) return {{2, 0.55}, {0, 0.45}};
    return said.back() == 0 ? Odds{{1, 1}} : Odds{{3, 0.6}, {kBlank, 0.4}};
  };
  EXPECT_THAT(text_of(run(joint, 2)), ElementsAre(2, 3));
  options_.beam_size = options_.hypotheses = 3;
  const search::WindowResult heard = run(joint, 2);
  EXPECT_THAT(text_of(heard), ElementsAre(0, 1));
  EXPECT_THAT(heard.segments.at(0).tokens.at(1).time, testing::FieldsAre(1, 2));
  ASSERT_EQ(heard.hypotheses.size(), 3);
  EXPECT_NEAR(heard.hypotheses[2].acoustic, std::log(0.55 * 0.4), 1e-5);
}

TEST_F(TransducerBeams, AddUpTheAlignmentsOfOneText) {
  const Joint joint = [](const Ids& said, std::int64_t frame) -> Odds {
    if (!said.empty()) return {{kBlank, 1}};
    return frame == 0 ? Odds{{2, 0.4}, {0, 0.3}, {kBlank, 0.3}} : Odds{{0, 1}};
  };
  options_.beam_size = 4;
  EXPECT_THAT(text_of(run(joint, 2)), ElementsAre(0));
}

TEST_F(TransducerBeams, LetAHotwordWinANearMissAndNothingElse) {
  options_.beam_size = 2;
  options_.bias = std::make_shared<search::Hotwords>(std::array<std::string, 1>{"Pinna"}, 10,
                                                     search::fold_spellings(alphabet_.spellings),
                                                     [](std::string_view) { return Ids{0, 1}; });
  const auto hear = [&](double odds) {
    return text_of(run(
        [&](const Ids& said, std::int64_t /*frame*/) -> Odds {
          if (said.empty()) return {{2, 0.9}, {0, 0.1}};
          return {{3, said.back() == 0 ? 1 - odds : 0.9}, {1, said.back() == 0 ? odds : 0.1}};
        },
        2));
  };
  EXPECT_THAT(hear(0.3), ElementsAre(0, 1));
  EXPECT_THAT(hear(1e-5), ElementsAre(2, 3));
}

TEST_F(TransducerBeams, LeaveAHotwordsLetterCaseToTheModel) {
  alphabet_.spellings = {" pin", ".", " PIN", "s", ""};
  options_.beam_size = 4;
  options_.bias = std::make_shared<search::Hotwords>(std::array<std::string, 1>{"pin"}, 10,
                                                     search::fold_spellings(alphabet_.spellings),
                                                     [](std::string_view) { return Ids{0}; });
  const Joint joint = [](const Ids& said, std::int64_t /*frame*/) -> Odds {
    if (said.empty()) return {{0, 0.9}, {2, 0.1}};
    const double stops = said.back() == 0 ? 0.9 : 0.95;
    return {{1, stops}, {3, 1 - stops}};
  };
  EXPECT_THAT(text_of(run(joint, 2)), ElementsAre(0, 1));
}

TEST_F(TransducerBeams, MoveOnFromAFrameThatNeverEnds) {
  options_.beam_size = 2;
  EXPECT_EQ(
      text_of(run([](const Ids&, std::int64_t) { return Odds{{0, 1}, {kOneFrame - 1, 0.9}}; }, 2))
          .size(),
      6);
}

}  // namespace
}  // namespace pinna::test
