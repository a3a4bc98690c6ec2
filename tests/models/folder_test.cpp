#include <gtest/gtest.h>

#include <fstream>

#include "base/file.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "pinna/pinna.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/log_lines.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

// Links to whisper-tiny's files, which a test may replace.
class ModelFolder : public testing::Test {
 protected:
  ModelFolder() {
    for (const auto& file : fs::directory_iterator(absolute(pull(kWhisper)))) {
      create_symlink(file.path(), folder_ / file.path().filename());
    }
  }

  void set(const char* key, const nlohmann::json& value) {
    auto config = nlohmann::json::parse(read_file(pull(kWhisper) / "config.json"));
    config[key] = value;
    folder_.write("config.json", config.dump());
  }

  template <class... Parts>
  void expect_refusal(const Parts&... parts) {
    EXPECT_THAT([&] { return Transcriber({.model = folder_.path()}); },
                fails_with(ErrorCode::bad_model, parts...));
  }

  Scratch folder_;
};

TEST_F(ModelFolder, WithWeightsCutShortNamesTheFileAndATensor) {
  folder_.write("model.safetensors", read_file(folder_ / "model.safetensors").substr(0, 1000000));
  expect_refusal("model.safetensors", "tensor model.", "cut short");
}

// In 8 bits the embeddings stay in the file, and any part may be loaded from it again.
TEST_F(ModelFolder, WeightsThatAreOverwrittenInUseAreNoticedButNotOnesThatAreReplaced) {
  const std::string weights = read_file(folder_ / "model.safetensors");
  const fs::path file = folder_.write("model.safetensors", weights);
  Transcriber replaced({.model = folder_.path(), .device = "cpu"});
  folder_.write("model.safetensors", weights);
  Transcriber overwritten({.model = folder_.path(), .device = "cpu"});
  const std::string zeros(weights.size() / 2, '\0');
  std::fstream(file).seekp(100000).write(zeros.data(), std::ssize(zeros));

  const auto is_noticed = fails_with(ErrorCode::bad_model, "model.safetensors", "was changed");
  EXPECT_THAT([&] { return overwritten.transcribe(kSample); }, is_noticed);
  overwritten.unload(Part::encoder);
  resize_file(file, 1000);
  EXPECT_THAT([&] { overwritten.load(Part::encoder); }, is_noticed);
  EXPECT_EQ(word_errors(sample_text(), replaced.transcribe(kSample).text), 0);
}

TEST_F(ModelFolder, WithoutATensorNamesIt) {
  set("decoder_layers", 5);
  expect_refusal("model.safetensors", "model.decoder.layers.4.", "missing");
}

TEST_F(ModelFolder, WithAShapeAgainstTheConfigNamesBoth) {
  set("encoder_ffn_dim", 1000);
  expect_refusal("model.safetensors", "layers.0.fc1.", "1536", "1000");
}

TEST_F(ModelFolder, OfAnUnknownArchitectureListsTheKnownOnes) {
  set("model_type", "bert");
  expect_refusal("bert", "whisper, wav2vec2");
}

TEST_F(ModelFolder, WithASenselessConfigNamesTheKey) {
  const nlohmann::json cases{
      {"d_model", 0},           {"encoder_attention_heads", 7},  {"num_mel_bins", "80"},
      {"encoder_layers", 1e12}, {"activation_function", "relu"}, {"vocab_size", nullptr}};
  for (const auto& [key, value] : cases.items()) {
    set(key.c_str(), value);
    expect_refusal("config.json", key);
  }
  folder_.write("config.json", "{\"model_type\": ");
  expect_refusal("config.json", "not valid JSON");
}

TEST_F(ModelFolder, WithoutATokenizerSaysSo) {
  remove(folder_ / "vocab.json");
  remove(folder_ / "tokenizer.json");
  expect_refusal("vocab.json", "missing");
}

TEST_F(ModelFolder, NeedsOnlyAConfigATokenizerAndWeights) {
  remove(folder_ / "vocab.json");
  remove(folder_ / "generation_config.json");
  remove(folder_ / "preprocessor_config.json");
  EXPECT_EQ(
      word_errors(sample_text(), Transcriber({.model = folder_.path()}).transcribe(kSample).text),
      0);
}

class CtcFolder : public testing::Test {
 protected:
  CtcFolder() { fs::copy(kSmallCtc, folder_.path()); }

  std::string text() {
    return Transcriber({.model = folder_.path()})
        .transcribe(kSample, {.vad = false, .safeguards = false})
        .text;
  }

  Scratch folder_;
};

TEST_F(CtcFolder, TakesTheBlankFromTheMapOfSpecialTokens) {
  const std::string usual = text();
  std::string vocabulary = read_file(folder_ / "vocab.json");
  folder_.write("vocab.json", vocabulary.replace(vocabulary.find("<pad>"), 5, "[PAD]"));
  folder_.write("special_tokens_map.json", R"({"pad_token":{"content":"[PAD]"}})");
  EXPECT_EQ(text(), usual);
}

TEST_F(CtcFolder, WritesPhonemesApart) {
  std::string letters = text();
  std::erase(letters, ' ');
  ASSERT_GT(letters.size(), 10);
  folder_.write("tokenizer_config.json", R"({"tokenizer_class":"Wav2Vec2PhonemeCTCTokenizer"})");
  EXPECT_EQ(text(), join(letters, " "));
}

TEST_F(CtcFolder, MentionsALanguageModelThatCameWithIt) {
  const LogLines lines(LogLevel::warning);
  folder_.write("language_model/5gram.bin", "");
  text();
  EXPECT_EQ(lines.with("comes with a language model").size(), 1);
}

}  // namespace
}  // namespace pinna::test
