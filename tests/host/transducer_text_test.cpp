#include <gmock/gmock.h>

#include "search/transducer/window.hpp"

namespace pinna::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

// A token's spelling, with "<unk>" for the unknown one, and its frames of 0.1 s.
struct Emitted {
  std::string spelling;
  std::int64_t frame = 0;
  std::int64_t duration = 1;
};

class TransducerText : public testing::Test {
 protected:
  // Through the greedy search.
  std::vector<search::TimedTokens> hear(const std::vector<Emitted>& emitted,
                                        const std::vector<search::Speech>& speech = {}) {
    alphabet_ = {.spellings = {"", ""}, .blank = 0, .frame_seconds = 0.1, .unknown = 1};
    const search::TransducerRules rules{.durations = {0, 1}, .max_symbols = 100};
    search::TransducerWindow window(alphabet_, rules, options_, 1000);
    for (const auto& [spelling, frame, duration] : emitted) {
      const auto id = spelling == "<unk>" ? 1 : std::ssize(alphabet_.spellings);
      if (id != 1) alphabet_.spellings.push_back(spelling);
      window.follow({frame, static_cast<std::int32_t>(id), 0, duration});
    }
    return window.result(speech).segments;
  }

  std::string written(const std::vector<std::string>& pieces) {
    std::vector<Emitted> emitted;
    emitted.reserve(pieces.size());
    for (const std::string& piece : pieces) emitted.push_back({piece, std::ssize(emitted)});
    std::string text;
    for (const search::TimedTokens& segment : hear(emitted)) {
      for (const search::Token& token : segment.tokens) text += alphabet_.spelling(token.id);
    }
    return text;
  }

  static auto lasts(double start, double end) {
    return testing::FieldsAre(DoubleNear(start, 1e-9), DoubleNear(end, 1e-9));
  }
  static auto segment(double start, double end, std::size_t tokens) {
    return testing::FieldsAre(DoubleNear(start, 1e-9), DoubleNear(end, 1e-9),
                              testing::SizeIs(tokens));
  }

  search::Alphabet alphabet_;
  search::WindowOptions options_{.asked = std::make_shared<TranscribeOptions>()};
  const std::vector<search::Speech> paused_{{{0, 1}}, {{4, 6}}};
};

TEST_F(TransducerText, HasTheLettersThatTheVocabularyLacks) {
  EXPECT_EQ(written({" ", "<unk>", "жик", " ид", "<unk>", "т", " к", " ", "<unk>", "лке", "."}),
            "Ёжик идёт к ёлке.");
  EXPECT_EQ(written({" Вс", "<unk>", ".", " ", "<unk>", "лка", " е", "<unk>"}), " Всё. Ёлка её");
  EXPECT_EQ(written({" μα", "<unk>", "<unk>", " καλό", "<unk>", "."}), " μας καλός.");
}

TEST_F(TransducerText, HasNoLetterForAnyOtherUnknownToken) {
  EXPECT_EQ(written({" say", " ", "<unk>", "yes", "<unk>"}), " say yes");
  EXPECT_EQ(written({" он", " ", "<unk>", " ", "<unk>", "Мир"}), " он Мир");
  EXPECT_EQ(written({" м", "<unk>", "яч"}), " мяч");
  EXPECT_EQ(written({" προ", "<unk>", "πόθεση"}), " προπόθεση");
  options_.language = "bg";
  EXPECT_EQ(written({" не", "<unk>"}), " не");
}

TEST_F(TransducerText, PutsALateMarkOrEndOfAWordBeforeThePause) {
  EXPECT_THAT(hear({{" go", 6, 3}, {".", 39}, {" Now", 40, 4}}, paused_),
              ElementsAre(segment(0.6, 0.9, 2), segment(4, 4.4, 1)));
  EXPECT_THAT(hear({{" go", 8}, {"ing", 40, 4}, {".", 44}, {" Now", 45}}, paused_),
              ElementsAre(segment(0.8, 1.15, 3), segment(4.5, 4.6, 1)));
  EXPECT_THAT(hear({{" va", 6, 3}, {" ?", 40}, {" Oui", 44}}, paused_),
              ElementsAre(segment(0.6, 1.15, 2), segment(4.4, 4.5, 1)));
}

TEST_F(TransducerText, PutsALateLastWordBeforeThePause) {
  EXPECT_THAT(hear({{" tell", 4, 2}, {" him", 38, 2}, {".", 40}, {" Now", 41}}, paused_),
              ElementsAre(segment(0.4, 1.15, 3), segment(4.1, 4.2, 1)));
  EXPECT_THAT(hear({{" tell", 55, 2}, {" him", 64, 2}, {".", 66}}, paused_),
              ElementsAre(segment(5.5, 6.15, 3)));
  EXPECT_THAT(hear({{" Go", 7}, {".", 8}, {" Yes", 12}, {".", 13}, {" Now", 41}}, paused_),
              ElementsAre(segment(0.7, 1.15, 4), segment(4.1, 4.2, 1)));
}

TEST_F(TransducerText, LeavesAWordThatIsSpokenAfterThePause) {
  EXPECT_THAT(hear({{" tell", 4, 2}, {" him", 40, 3}, {".", 43}, {" Now", 47}}, paused_),
              ElementsAre(segment(0.4, 0.6, 1), segment(4, 4.4, 2), segment(4.7, 4.8, 1)));
  EXPECT_THAT(hear({{" Go", 4}, {".", 5}, {" Yes", 39}, {".", 40}, {" Now", 41}}, paused_),
              ElementsAre(segment(0.4, 0.5, 2), segment(3.9, 4.2, 3)));
}

TEST_F(TransducerText, PutsAWordThatBeginsEarlyAfterThePause) {
  EXPECT_THAT(hear({{" a", 4}, {" s", 9}, {"ong", 41, 4}}, paused_),
              ElementsAre(segment(0.4, 0.5, 1), segment(3.85, 4.5, 2)));
}

TEST_F(TransducerText, MovesWordsOutOfAPausesEdgesButNotOutOfItsMiddle) {
  EXPECT_THAT(
      hear({{" we", 8}, {" have", 12}, {" been", 13}, {" hm", 25}, {" so", 36}, {" then", 38}},
           paused_),
      ElementsAre(segment(0.8, 1.15, 3), segment(2.5, 2.6, 1), segment(3.85, 4.05, 2)));
}

TEST_F(TransducerText, GivesTheWordsOfOneFrameTimesOfTheirOwn) {
  const auto tokens = hear({{" a", 5, 0}, {" b", 5, 0}, {" c", 5, 2}}, paused_).at(0).tokens;
  EXPECT_THAT(tokens.at(0).time, lasts(0.5, 0.6));
  EXPECT_THAT(tokens.at(1).time, lasts(0.6, 0.7));
  EXPECT_THAT(tokens.at(2).time, lasts(0.7, 0.8));
}

}  // namespace
}  // namespace pinna::test
