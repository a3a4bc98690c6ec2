#include <ATen/ops/cat.h>

#include "inference/window_options.hpp"
#include "models/tuned_folder.hpp"
#include "models/wav2vec2/config.hpp"
#include "models/whisper/config.hpp"

namespace pinna::test {
namespace {

using testing::HasSubstr;
using Tuning = TunedFolder;

TEST_F(Tuning, TheTaskAndLanguageComeFromWhereTransformersTakesThem) {
  // 81 to 85 are en, de, fr, translate and transcribe.
  const auto cases = nlohmann::json::parse(R"([
    [{"task": "transcribe", "forced_decoder_ids": [[1, 82], [2, 84]]}, null, "", false],
    [{"language": "french", "forced_decoder_ids": [[1, 82], [2, 84]]}, null, "fr", false],
    [{"task": "translate"}, [[1, 82]], "", true],
    [{"forced_decoder_ids": [[1, null], [2, 85]]}, [[1, 82], [2, 84]], "", false],
    [{"forced_decoder_ids": [[1, 81], [2, 85]]}, null, "en", false],
    [{"forced_decoder_ids": [[2, 84]]}, null, "", false],
    [{}, [[1, 82], [2, 84]], "de", true],
    [{}, [[1, 81], [2, 85], [3, 89]], "", false],
    [null, [[1, 81], [2, 85], [3, 89]], "", false],
    [null, [[1, 83], [2, 85]], "fr", false]])");
  for (const auto& each : cases) {
    link(small("whisper"));
    remove(folder_ / "generation_config.json");
    if (!each[0].is_null()) set("generation_config.json", each[0]);
    set("config.json", {{"forced_decoder_ids", each[1]}});
    const whisper::Config config(folder_);
    EXPECT_EQ(config.language, each[2].get<std::string>()) << each;
    EXPECT_EQ(config.rules.translates, each[3].get<bool>()) << each;
  }
}

TEST_F(Tuning, ASettingThatIsNotHonouredIsRefusedByName) {
  const auto cases = nlohmann::json::parse(R"({
    "whisper": {
      "preprocessor_config.json": {"sampling_rate": 8000, "hop_length": 80, "n_fft": 200,
        "feature_size": 64, "chunk_length": 10, "dither": 0.1, "padding_value": 1,
        "padding_side": "left", "feature_extractor_type": "Other"},
      "generation_config.json": {"task": "summarize", "repetition_penalty": 1.2,
        "no_repeat_ngram_size": 3, "bad_words_ids": [[1]], "forced_decoder_ids": [[1, 5]],
        "decoder_start_token_id": 5, "eos_token_id": [79, 5], "lang_to_id": {"<|de|>": 500},
        "condition_on_prev_tokens": true}},
    "wav2vec2": {
      "tokenizer_config.json": {"target_lang": "deu", "replace_word_delimiter_char": "_"}},
    "parakeet_tdt": {
      "preprocessor_config.json": {"feature_size": 64},
      "generation_config.json": {"suppress_tokens": [3], "do_sample": true,
        "decoder_start_token_id": 1, "repetition_penalty": 2}}})");
  for (const auto& family : cases.items()) {
    for (const auto& file : family.value().items()) {
      for (const auto& setting : file.value().items()) {
        link(small(family.key().c_str()));
        set(file.key(), {{setting.key(), setting.value()}});
        EXPECT_THAT([&] { return open(); },
                    fails_with(ErrorCode::bad_model, file.key(), setting.key()));
      }
    }
  }
}

TEST_F(Tuning, TheCheckpointsBeamIsTheDefault) {
  link(small("whisper"));
  set("generation_config.json", {{"num_beams", 3}});
  EXPECT_EQ(inference::window_options(*open(), {}, {}).beam_size, 3);
  EXPECT_EQ(inference::window_options(*open(), {}, {.beam_size = 1}).beam_size, 1);
}

TEST_F(Tuning, TheProcessorsFeatureSettingsComeFirst) {
  link(kSmallCtc);
  set("processor_config.json", {{"processor_class", "Wav2Vec2Processor"}});
  EXPECT_TRUE(wav2vec2::Config(folder_).normalizes_input);
  set("processor_config.json", {{"feature_extractor", {{"do_normalize", false}}}});
  EXPECT_FALSE(wav2vec2::Config(folder_).normalizes_input);
}

TEST_F(Tuning, OnlyATrainingRunsCheckpointTakesItsProcessorFromAbove) {
  link(kSmallCtc);
  set("preprocessor_config.json", {{"do_normalize", false}});
  for (const char* file : {"vocab.json", "preprocessor_config.json"}) {
    rename(folder_ / file, scratch_ / "run" / file);
  }
  EXPECT_FALSE(wav2vec2::Config(folder_ / "").normalizes_input);
  rename(folder_, scratch_ / "run/other");
  EXPECT_THAT([&] { return wav2vec2::Config(scratch_ / "run/other"); },
              fails_with(ErrorCode::bad_model, "vocab.json"));
}

TEST_F(Tuning, ASettingOutsideTheConfigMakesAnotherModel) {
  link(small("whisper"));
  EXPECT_TRUE(passes_for(small("whisper")));
  set("generation_config.json", {{"task", "translate"}});
  EXPECT_FALSE(passes_for(small("whisper")));
}

class TunedTiny : public TunedFolder {
 protected:
  static constexpr int kTokens = 51865;
  static constexpr int kAnd = 293;
  static constexpr int kEnglish = 50259;

  TunedTiny() { link(pull(kWhisper)); }

  void add_token(const char* content, int like, bool is_special) {
    table_ = at::cat({table_, table_[like].unsqueeze(0)});
    set("config.json", {{"vocab_size", kTokens + 1}});
    auto added = JsonFile(folder_ / "tokenizer.json").get<nlohmann::json>("added_tokens");
    added.push_back({{"id", kTokens}, {"content", content}, {"special", is_special}});
    set("tokenizer.json", {{"added_tokens", added}});
  }

  [[nodiscard]] Transcript hear(const TranscribeOptions& options = {}) const {
    return Transcriber({.model = folder_, .weight_cache = "off"}).transcribe(kSample, options);
  }

  at::Tensor table_ = stored(pull(kWhisper), whisper::kTokenTable, {kTokens, 384});
};

TEST_F(TunedTiny, UsesAnOutputLayerThatWasTrainedApart) {
  ASSERT_THAT(hear().text, HasSubstr(" and "));
  table_[kAnd].zero_();
  replace_tensors({{whisper::kOutputTable, table_}});
  EXPECT_THAT(hear().text, testing::Not(HasSubstr(" and ")));
}

TEST_F(TunedTiny, WritesAnAddedWordInEverySearch) {
  add_token(" zürich", kAnd, false);
  table_[kAnd].zero_();
  replace_tensors({{whisper::kTokenTable, table_}});
  EXPECT_THAT(hear().text, HasSubstr(" zürich "));
  EXPECT_THAT(hear({.vad = false, .beam_size = 2}).text, HasSubstr(" zürich "));
}

TEST_F(TunedTiny, DetectsAndTakesAnAddedLanguage) {
  add_token("<|kab|>", kEnglish, true);
  replace_tensors({{whisper::kTokenTable, table_}});
  set("generation_config.json",
      {{"lang_to_id", {{"<|de|>", 50261}, {"<|kab|>", kTokens}, {"<|kab-dz|>", kTokens}}}});
  const Transcript heard = hear();
  EXPECT_THAT(heard.language, testing::StartsWith("kab"));
  EXPECT_EQ(word_errors(sample_text(), heard.text), 0);
  for (const char* code : {"kab", "kab-dz"}) EXPECT_EQ(hear({.language = code}).language, code);
}

}  // namespace
}  // namespace pinna::test
