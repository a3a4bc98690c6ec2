#include "models/wav2vec2/config.hpp"

#include <algorithm>

#include "audio/source.hpp"
#include "runner/feature_settings.hpp"
#include "text/unicode.hpp"
#include "text/vocabulary.hpp"

namespace pinna::wav2vec2 {
namespace {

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
    config.receptive_field += (taps[i] - 1) * config.hop;
    config.hop *= strides[i];
    if (std::max(config.receptive_field, config.hop) > audio::kSampleRate) {
      file.reject("conv_stride", "makes a frame longer than a second");
    }
  }
  config.convolution_bias = file.get("conv_bias", false);
  config.group_norm = file.get<std::string>("feat_extract_norm", "group") == "group";
  if (!config.group_norm) file.require("feat_extract_norm", "layer");
}

// A CTC tokenizer's settings. The first of `files` that names a special token takes precedence.
struct Tokenizer {
  // A special token is stored as a string, or as an object with a "content" string.
  [[nodiscard]] std::string special(const std::string& key, const std::string& fallback) const {
    for (const JsonFile& file : files) {
      if (!file.has(key)) continue;
      return file.root().at(key).is_object() ? file.section(key).get<std::string>("content")
                                             : file.get<std::string>(key);
    }
    return fallback;
  }

  [[nodiscard]] std::string blank() const { return special("pad_token", "<pad>"); }
  [[nodiscard]] std::int32_t word_break() const {
    return vocabulary.find(special("word_delimiter_token", "|")).value_or(-1);
  }

  [[nodiscard]] std::vector<std::string> spellings() const {
    std::vector<std::string> all = vocabulary.tokens();
    for (const auto& token : {blank(), special("bos_token", "<s>"), special("eos_token", "</s>"),
                              special("unk_token", "<unk>")}) {
      if (const auto id = vocabulary.find(token)) all[*id].clear();
    }
    if (word_break() >= 0) all[word_break()] = " ";
    return all;
  }

  text::Vocabulary vocabulary;
  std::vector<JsonFile> files;
};

// As in transformers, phonemes are separated by spaces and word delimiters are dropped.
void spell_as_phonemes(search::Alphabet& alphabet) {
  for (std::string& spelling : alphabet.spellings) {
    if (spelling == " ") spelling.clear();
    if (!spelling.empty()) spelling.insert(0, " ");
  }
  alphabet.word_break = -1;
}

void read_alphabet(const JsonFile& file, const std::filesystem::path& folder, Config& config) {
  const auto settings = JsonFile::optional(folder / "tokenizer_config.json");
  settings.require("target_lang", nullptr);
  settings.require("replace_word_delimiter_char", " ");
  Tokenizer tokenizer{{folder, file.size("vocab_size", 1 << 20)}, {settings}};
  config.stored_alphabet = tokenizer.spellings();
  // As in transformers, special_tokens_map.json wins unless the settings use the newer format.
  if (!settings.has("added_tokens_decoder")) {
    tokenizer.files.insert(tokenizer.files.begin(),
                           JsonFile::optional(folder / "special_tokens_map.json"));
  }
  config.alphabet = {.spellings = tokenizer.spellings(),
                     .blank = tokenizer.vocabulary.require(tokenizer.blank()),
                     .word_break = tokenizer.word_break(),
                     .frame_seconds = audio::seconds(config.hop)};
  if (join(config.alphabet.spellings, "") == kLibriSpeechAlphabet) config.language = "en";
  if (settings.get("do_lower_case", false)) {
    for (auto* spellings : {&config.alphabet.spellings, &config.stored_alphabet}) {
      std::ranges::transform(*spellings, spellings->begin(), text::lower_case);
    }
  }
  if (settings.get("tokenizer_class", file.get<std::string>("tokenizer_class", "")) ==
      "Wav2Vec2PhonemeCTCTokenizer") {
    spell_as_phonemes(config.alphabet);
  } else {
    config.letters = text::lower_case(join(config.alphabet.spellings, ""));
  }
}

bool names_a_language_model(const hub::ModelFolder& folder, const JsonFile& features) {
  const auto names_it = [](const JsonFile& each) {
    return each.get<std::string>("processor_class", "") == "Wav2Vec2ProcessorWithLM";
  };
  return exists(folder.tokenizer() / "language_model") || names_it(features) ||
         names_it(JsonFile::optional(folder.tokenizer() / "tokenizer_config.json"));
}

}  // namespace

Config::Config(const hub::ModelFolder& folder) {
  const JsonFile features = runner::feature_settings(folder, "Wav2Vec2FeatureExtractor");
  features.require("feature_size", 1);
  normalizes_input = features.get("do_normalize", true);
  has_own_language_model = names_a_language_model(folder, features);

  const JsonFile file(folder.file("config.json"));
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
  read_alphabet(file, folder.tokenizer(), *this);
}

}  // namespace pinna::wav2vec2
