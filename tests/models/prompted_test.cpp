// What Canary and Qwen3-ASR take and refuse, on their random checkpoints.

#include <gmock/gmock.h>

#include "pinna/pinna.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

class Prompted : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(canary_)) GTEST_SKIP() << "this build has no PINNA_REFERENCE_PYTHON";
  }

  static auto hear(const ModelOptions& model, TranscribeOptions options = {}) {
    options.safeguards = false;
    return [=] { return Transcriber(model).transcribe(kSample, options); };
  }

  static auto is_refused(const char* reason) {
    return fails_with(ErrorCode::invalid_argument, reason);
  }

  fs::path canary_ = random_checkpoint("canary");
  fs::path qwen_ = random_checkpoint("qwen3_asr");
  fs::path ctc_ = random_checkpoint("wav2vec2_base");
};

TEST_F(Prompted, ATranslationIsLabelledWithItsOwnLanguage) {
  const Transcript german = hear({canary_}, {.language = "en", .target_language = "German"})();
  EXPECT_EQ(german.language, "en");
  EXPECT_EQ(german.segments.at(0).language, "de");
  EXPECT_NE(german.segments[0].avg_logprob,
            hear({canary_}, {.language = "en"})().segments.at(0).avg_logprob);
  EXPECT_EQ(hear({canary_}, {.language = "de", .task = Task::translate})().text,
            hear({canary_}, {.language = "de", .target_language = "en"})().text);
}

TEST_F(Prompted, WhatAModelCannotTranslateIsRefused) {
  EXPECT_THAT(hear({canary_}, {.language = "fr", .target_language = "de"}),
              is_refused("not from fr into de"));
  EXPECT_THAT(hear({canary_}, {.target_language = "ja"}),
              is_refused("cannot translate into \"ja\""));
  EXPECT_THAT(hear({canary_}, {.task = Task::translate, .target_language = "de"}),
              is_refused("gives English"));
  EXPECT_THAT(hear({canary_}, {.digits = true, .target_language = "de"}), is_refused("digits"));
  EXPECT_THAT(hear({kWhisper}, {.target_language = "de"}), is_refused("only into: en"));
  EXPECT_THAT(hear({qwen_}, {.target_language = "en"}), is_refused("does not take"));
}

TEST_F(Prompted, QwensHotwordsAreContextOfALimitedLength) {
  const auto confidence = [&](const TranscribeOptions& options) {
    return hear({qwen_}, options)().segments.at(0).avg_logprob;
  };
  EXPECT_EQ(confidence({.hotwords = {"bal", "cem"}}), confidence({.prompt = "bal, cem"}));
  EXPECT_NE(confidence({.hotwords = {"bal", "cem"}}), confidence({}));
  EXPECT_THAT(hear({qwen_}, {.hotwords = std::vector<std::string>(400, "bal")}),
              is_refused("up to 384"));
  EXPECT_THAT(hear({qwen_}, {.hotwords = {"bal"}, .hotword_boost = 2}),
              is_refused("hotword_boost"));
}

TEST_F(Prompted, ATextThatNeverEndsIsKept) {
  EXPECT_NE(
      Transcriber({canary_}).transcribe(kSample, {.language = "en", .target_language = "de"}).text,
      "");
}

TEST_F(Prompted, QwensOtherCheckpointsAreRefusedByName) {
  const Scratch other;
  fs::copy(qwen_, other.path());
  other.write("generation_config.json", R"({"eos_token_id": 5})");
  EXPECT_THAT(hear({other.path()}), fails_with(ErrorCode::bad_model, "eos_token_id 5"));
  other.write("config.json", R"({"model_type": "qwen3_asr", "thinker_config": {}})");
  EXPECT_THAT(hear({other.path()}), fails_with(ErrorCode::bad_model, "1.7B-hf"));
}

TEST_F(Prompted, OnlyACtcModelAlignsAndOnlyForThem) {
  EXPECT_THAT(hear({.model = qwen_, .aligner = canary_}), is_refused("must be a CTC model"));
  EXPECT_THAT(hear({.model = ctc_, .aligner = ctc_}),
              is_refused("does not take the option aligner"));
  EXPECT_THAT(hear({.model = qwen_, .aligner_device = "cpu"}), is_refused("without an aligner"));
}

TEST_F(Prompted, EstimatedWordTimesAreCalledSoAndCannotGoLive) {
  const TranscribeOptions timed{.word_timestamps = true};
  EXPECT_THAT(hear({qwen_}, timed)().warnings, testing::Contains(testing::HasSubstr("estimated")));
  EXPECT_THAT(hear({.model = qwen_, .aligner = ctc_}, timed)().warnings,
              testing::Not(testing::Contains(testing::HasSubstr("estimated"))));
  EXPECT_THAT([&] { return Transcriber({qwen_}).live_from(kSample); }, is_refused("aligner"));
  Transcriber aligned({.model = canary_, .aligner = ctc_});
  EXPECT_THAT([&] { return aligned.live_from(kSample, {.target_language = "de"}); },
              is_refused("a translation"));
}

TEST_F(Prompted, StagesAndStoredEncodingsGiveTheSameWordsAndTimes) {
  const Scratch scratch;
  const TranscribeOptions timed{.word_timestamps = true, .safeguards = false};
  for (const fs::path& model : {canary_, qwen_}) {
    ModelOptions options{.model = model, .aligner = ctc_};
    const std::string right = render(Format::ctm, "", hear(options, timed)());
    EXPECT_NE(right, "");
    Transcriber({model}).encode(kSample, scratch / model.filename());
    EXPECT_EQ(
        render(Format::ctm, "", Transcriber(options).decode(scratch / model.filename(), timed)),
        right);
    options.staged = true;
    EXPECT_EQ(render(Format::ctm, "", hear(options, timed)()), right);
  }
}

}  // namespace
}  // namespace pinna::test
