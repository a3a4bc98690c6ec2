#include <gmock/gmock.h>

#include <numbers>

#include "hub/cache.hpp"
#include "loader/families.hpp"
#include "pinna/pinna.hpp"
#include "search/arpa.hpp"
#include "search/word_scorer.hpp"
#include "support/arpa.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/speech.hpp"
#include "text/byte_level.hpp"
#include "text/byte_pairs.hpp"
#include "text/vocabulary.hpp"

namespace pinna::test {
namespace {

class LanguageModels : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(gpt2_)) GTEST_SKIP() << "this build has no PINNA_REFERENCE_PYTHON";
  }

  fs::path gpt2_ = random_checkpoint("gpt2");
};

TEST_F(LanguageModels, NgramScoresAreKenlms) {
  const auto model = search::read_arpa(random_checkpoint("ngrams.arpa"));
  const auto expected =
      nlohmann::json::parse(read_file(PINNA_SOURCE_DIR "/tests/reference/kenlm_scores.json"));
  ASSERT_GT(expected.size(), 200);
  for (const auto& [text, score] : expected.items()) {
    const auto unknown_words = static_cast<double>(std::ranges::count(text, 'z'));
    EXPECT_NEAR(text_logprob(model, text) / std::numbers::ln10,
                score.get<double>() - (3 * unknown_words), 1e-3)
        << text;
  }
}

TEST_F(LanguageModels, TokensAreThoseOfTheTokenizersPackageInBothLayouts) {
  const fs::path root = random_checkpoint("tokenizer");
  for (const fs::path& folder : {root, root / "parts", random_checkpoint("tokenizer_qwen2"),
                                 random_checkpoint("tokenizer_digits")}) {
    const auto expected = nlohmann::json::parse(
        read_file((folder == root / "parts" ? root : folder) / "expected.json"));
    const auto spellings =
        text::byte_level_spellings(text::Vocabulary(folder, expected["size"]).tokens());
    const text::BytePairEncoder encoder(spellings, text::read_merges(folder));
    ASSERT_GT(expected["ids"].size(), 250);
    for (const auto& [text, ids] : expected["ids"].items())
      EXPECT_EQ(encoder.encode(text), ids.get<std::vector<std::int32_t>>()) << text;
  }
}

void expect_transformers_scores(const fs::path& folder, double error_per_nat) {
  SCOPED_TRACE(folder);
  const auto expected = nlohmann::json::parse(read_file(folder / "expected.json"));
  const auto lists = expected["lists"].get<std::vector<std::vector<std::string>>>();
  const auto logprobs = expected["logprobs"].get<std::vector<double>>();
  const auto model = loader::open_language_model(folder, {});
  const DeviceScope scope{Device()};
  const auto score = [&](const nn::Context& context) {
    return model->load(context)->score(context, lists)();
  };
  EXPECT_THAT(score({scope, at::kFloat, nullptr}),
              testing::Pointwise(testing::DoubleNear(2e-3), logprobs));
  kernels::Cpu cpu(kernels::chosen_isa(), 2);
  const auto rounded = score({scope, at::kFloat, &cpu});
  for (std::size_t i = 0; i < logprobs.size(); ++i) {
    EXPECT_NEAR(rounded.at(i), logprobs[i], 0.15 + (error_per_nat * -logprobs[i])) << i;
  }
}

TEST_F(LanguageModels, ScoresAreTransformersInABatchAndCloseInEightBits) {
  expect_transformers_scores(gpt2_, 0.002);
  for (const char* name : {"llama", "qwen2", "qwen3"})
    expect_transformers_scores(random_checkpoint(name), 0.005);
}

TEST_F(LanguageModels, AreCompleteInTheCacheWithoutAFeatureExtractor) {
  const Scratch cache;
  const std::string commit(40, 'a');
  const fs::path snapshot = cache / "models--some--llama/snapshots" / commit;
  fs::create_directories(snapshot);
  fs::copy(random_checkpoint("llama"), snapshot);
  EXPECT_EQ(hub::CacheEntry(cache.path(), "some/llama").snapshot_with_metadata(commit), snapshot);
}

TEST_F(LanguageModels, RescoreBothFamiliesAndTheBestReadingIsTheText) {
  const Scratch scratch;
  for (const char* speech : {kWhisper, kWav2Vec2}) {
    for (const fs::path& lm : {gpt2_, scratch.write("m.arpa", kArpa)}) {
      Transcriber transcriber({.model = speech, .lm = lm});
      Samples clip = sample_audio();
      clip.values.resize(48000);
      const auto hear = [&](double weight) {
        return transcriber.transcribe(clip, {.language = "en",
                                             .word_timestamps = true,
                                             .nbest = 5,
                                             .lm_weight = weight,
                                             .word_bonus = 0.5});
      };
      const Transcript steered = hear(5);
      const auto& hypotheses = steered.nbest.at(0).alternatives;
      EXPECT_EQ(steered.text, hypotheses.at(0).text);
      EXPECT_LT(hypotheses[0].lm, 0);
      EXPECT_NEAR(hypotheses[0].score,
                  hypotheses[0].acoustic + (5 * hypotheses[0].lm) + (0.5 * hypotheses[0].words),
                  1e-6);
      EXPECT_TRUE(std::ranges::is_sorted(hypotheses, std::greater(), &Alternative::score));
      EXPECT_GT(steered.segments.back().words.back().end, 1.5);
      if (lm == gpt2_) {
        EXPECT_NE(steered.text, hear(0).text) << speech;
      }
    }
  }
}

TEST_F(LanguageModels, ScoreWhateverIsLoadedAtFirst) {
  const Scratch scratch;
  Samples clip = sample_audio();
  clip.values.resize(48000);
  const fs::path encoded = scratch / "sample.safetensors";
  Transcriber({.model = kWav2Vec2}).encode(clip, encoded);
  for (const fs::path& lm : {gpt2_, scratch.write("m.arpa", kArpa)}) {
    const auto best = [](const Transcript& heard) { return heard.nbest.at(0).alternatives.at(0); };
    const Alternative whole =
        best(Transcriber({.model = kWav2Vec2, .lm = lm}).transcribe(clip, {.nbest = 2}));
    EXPECT_LT(whole.lm, 0);
    for (const auto& parts : {std::vector<Part>(), {Part::decoder, Part::language_model}}) {
      Transcriber lazy({.model = kWav2Vec2, .lm = lm, .preload = parts});
      EXPECT_EQ(best(lazy.decode(encoded, {.nbest = 2})).lm, whole.lm) << lm;
      EXPECT_EQ(best(lazy.transcribe(clip, {.nbest = 2})).lm, whole.lm) << lm;
    }
  }
}

TEST_F(LanguageModels, AreRefusedWhereTheyCannotWork) {
  const auto hear = [](const ModelOptions& model, const TranscribeOptions& options = {}) {
    return [=] { return Transcriber(model).transcribe(kSample, options); };
  };
  const std::string ctc = random_checkpoint("wav2vec2_base");
  EXPECT_THAT(hear({.model = ctc, .lm = "none.arpa"}), fails_with(ErrorCode::io, "none.arpa"));
  EXPECT_THAT(hear({.model = ctc, .lm = ctc}), fails_with(ErrorCode::bad_model, "gpt2"));
  EXPECT_THAT(hear({.model = ctc, .lm_device = "cpu"}),
              fails_with(ErrorCode::invalid_argument, "lm_device"));
  EXPECT_THAT(hear({.model = ctc, .lm = gpt2_}, {.beam_size = 1}),
              fails_with(ErrorCode::invalid_argument, "nothing to choose"));
}

}  // namespace
}  // namespace pinna::test
