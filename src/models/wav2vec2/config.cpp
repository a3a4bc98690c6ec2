#include "models/wav2vec2/config.hpp"

#include <algorithm>

#include "audio/source.hpp"
#include "runner/feature_settings.hpp"
#include "text/unicode.hpp"
#include "text/vocabulary.hpp"

namespace pinna::wav2vec2 {
namespace {

namespace fs = std::filesystem;

// A checkpoint does not name its language, but LibriSpeech's alphabet, in this order, is English.
constexpr std::string_view kLibriSpeechAlphabet = " ETAONIHSRDLUMWCFGYPBVK'XJQZ";

void read_convolutions(const JsonFile& file, Config& config) {
  const auto channels = file.get<std::vector<std::int64_t>>("conv_dim");
  const auto read = [&](const char* key, std::int64_t limit) {
    auto values = file.get<std::vector<std::int64_t>>(key);
    if (values.empty() || values.size() != channels.size() ||
        !std::ranges::all_of(values, [&](auto value) { return value >= 1 && value <= limit; })) {
      file.reject(key, concat("must hold a number from 1 to ", limit, " for each convolution"));
    }
    return values;
  };
  read("conv_dim", 4096);
  const auto taps = read("conv_kernel", 64);
  const auto strides = read("conv_stride", 64);
  for (std::size_t i = 0; i < channels.size(); ++i) {
    config.convolutions.push_back({channels[i], taps[i], strides[i]});
    config.field += (taps[i] - 1) * config.hop;
    config.hop *= strides[i];
    if (std::max(config.field, config.hop) > audio::kSampleRate) {
      file.reject("conv_stride", "makes a frame longer than a second");
    }
  }
  config.convolution_bias = file.get("conv_bias", false);
  config.group_norm = file.get<std::string>("feat_extract_norm", "group") == "group";
  if (!config.group_norm) file.require("feat_extract_norm", "layer");
}

void read_alphabet(const JsonFile& file, const fs::path& folder, Config& config) {
  const auto tokenizer = JsonFile::optional(folder / "tokenizer_config.json");
  // A special token is a string, or an object with the string as its content.
  const auto special = [&](const std::string& key, const std::string& fallback) {
    const bool object = tokenizer.has(key) && tokenizer.root().at(key).is_object();
    return object ? tokenizer.section(key).get<std::string>("content")
                  : tokenizer.get(key, fallback);
  };
  const text::Vocabulary vocabulary(folder, file.size("vocab_size", 1 << 20));
  config.alphabet = {
      .spellings = vocabulary.tokens(),
      .blank = vocabulary.require(special("pad_token", "<pad>")),
      .word_break = vocabulary.find(special("word_delimiter_token", "|")).value_or(-1),
      .frame_seconds = audio::seconds(config.hop)};
  auto& spellings = config.alphabet.spellings;
  for (const auto& token : {special("pad_token", "<pad>"), special("bos_token", "<s>"),
                            special("eos_token", "</s>"), special("unk_token", "<unk>")}) {
    if (const auto id = vocabulary.find(token)) spellings[*id].clear();
  }
  if (config.alphabet.word_break >= 0) spellings[config.alphabet.word_break] = " ";
  if (join(spellings, "") == kLibriSpeechAlphabet) config.language = "en";
  if (tokenizer.get("do_lower_case", false)) {
    std::ranges::transform(spellings, spellings.begin(), text::lower_case);
  }
}

}  // namespace

Config::Config(const fs::path& folder)
    : normalizes_input(runner::feature_settings(folder).get("do_normalize", true)) {
  const JsonFile file(folder / "config.json");
  file.require("hidden_act", "gelu");
  file.require("feat_extract_activation", "gelu");
  file.require("add_adapter", false);
  file.require("adapter_attn_dim", nullptr);
  read_convolutions(file, *this);
  width = file.size("hidden_size", 1 << 14);
  layers = file.size("num_hidden_layers", 256);
  heads = file.size("num_attention_heads", width);
  hidden = file.size("intermediate_size", 1 << 16);
  position_taps = file.size("num_conv_pos_embeddings", 256);
  position_groups = file.size("num_conv_pos_embedding_groups", width);
  if (width % heads != 0) file.reject("num_attention_heads", "must divide hidden_size");
  if (width % position_groups != 0) {
    file.reject("num_conv_pos_embedding_groups", "must divide hidden_size");
  }
  norms_first = file.get("do_stable_layer_norm", false);
  epsilon = file.get("layer_norm_eps", 1e-5);
  read_alphabet(file, folder, *this);
}

}  // namespace pinna::wav2vec2
