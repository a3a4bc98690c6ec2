#include "models/whisper/config.hpp"

#include <algorithm>

#include "base/json_file.hpp"
#include "text/language_tag.hpp"
#include "text/vocabulary.hpp"

namespace pinna::whisper {
namespace {

constexpr std::int64_t kEnglishVocabulary = 51864;

// "de" for "<|de|>".
std::string without_marks(std::string token) {
  std::erase_if(token, [](char c) { return c == '<' || c == '|' || c == '>'; });
  return token;
}

Stack read_stack(const JsonFile& config, const std::string& name, std::int64_t width) {
  const Stack stack{.layers = config.size(name + "_layers", 256),
                    .heads = config.size(name + "_attention_heads", width),
                    .hidden = config.size(name + "_ffn_dim", 1 << 16)};
  if (width % stack.heads != 0) config.reject(name + "_attention_heads", "must divide d_model");
  return stack;
}

// Older checkpoints keep these lists in config.json.
std::vector<std::int32_t> read_tokens(const JsonFile& generation, const JsonFile& config,
                                      const std::string& key, std::int64_t vocabulary) {
  const JsonFile& file = generation.has(key) ? generation : config;
  auto tokens = file.get<std::vector<std::int32_t>>(key, {});
  if (!std::ranges::all_of(tokens, [&](std::int32_t id) { return id >= 0 && id < vocabulary; })) {
    file.reject(key, "names a token outside the vocabulary");
  }
  return tokens;
}

search::WhisperRules read_rules(const JsonFile& config, const JsonFile& generation,
                                const text::Vocabulary& vocabulary, const Config& shape) {
  search::WhisperRules rules{.end = vocabulary.require("<|endoftext|>"),
                             .start = vocabulary.require("<|startoftranscript|>"),
                             .translate = vocabulary.require("<|translate|>"),
                             .transcribe = vocabulary.require("<|transcribe|>"),
                             .previous = vocabulary.require("<|startofprev|>"),
                             .no_timestamps = vocabulary.require("<|notimestamps|>")};
  rules.no_speech = rules.no_timestamps - 1;  // It has had two names.
  rules.timestamps = {rules.no_timestamps + 1,
                      static_cast<std::int32_t>(
                          std::min(shape.vocabulary, rules.no_timestamps + 2 + shape.frames))};
  if (rules.timestamps.empty() || rules.end > rules.start || rules.start > rules.translate ||
      rules.translate > rules.no_timestamps) {
    config.reject("vocab_size", "does not fit the tokenizer's special tokens");
  }
  if (generation.get("is_multilingual", shape.vocabulary != kEnglishVocabulary)) {
    rules.languages = {rules.start + 1, rules.translate};
  }
  rules.latest_first_timestamp =
      std::clamp(generation.get("max_initial_timestamp_index", 50), 0, 1500);
  rules.positions = shape.positions;
  rules.frames = shape.frames;
  rules.suppressed = read_tokens(generation, config, "suppress_tokens", shape.vocabulary);
  rules.suppressed_at_first =
      read_tokens(generation, config, "begin_suppress_tokens", shape.vocabulary);
  std::ranges::copy(rules.suppressed, std::back_inserter(rules.suppressed_at_first));
  std::ranges::sort(rules.suppressed);
  std::ranges::sort(rules.suppressed_at_first);
  return rules;
}

// Distilled models keep their teacher's list, which names layers that they lack.
auto read_alignment_heads(const JsonFile& generation, const Stack& decoder) {
  auto heads = generation.get<decltype(Config::alignment_heads)>("alignment_heads", {});
  const auto exists = [&](const auto& head) {
    return head.first >= 0 && head.first < decoder.layers && head.second >= 0 &&
           head.second < decoder.heads;
  };
  if (!std::ranges::all_of(heads, exists)) heads.clear();
  return heads;
}

// What the reference takes where there is no list.
auto upper_heads(const Stack& decoder) {
  decltype(Config::alignment_heads) heads;
  for (std::int64_t layer = decoder.layers / 2; layer < decoder.layers; ++layer) {
    for (std::int64_t head = 0; head < decoder.heads; ++head) heads.emplace_back(layer, head);
  }
  return heads;
}

// Fine-tuning leaves its language and task by name, or in older versions as forced tokens.
void read_tuning(const JsonFile& generation, Config& config) {
  search::WhisperRules& rules = config.rules;
  const auto forced = generation.get<nlohmann::json>("forced_decoder_ids", nlohmann::json::array());
  for (const nlohmann::json& pair : forced) {
    if (!pair.is_array() || pair.size() != 2 || !pair[1].is_number_integer()) continue;
    const auto token = pair[1].get<std::int32_t>();
    rules.translates = rules.translates || token == rules.translate;
    if (rules.languages.contains(token)) {
      config.language = rules.language_codes[token - rules.languages.begin];
    }
  }
  if (generation.has("task")) rules.translates = generation.get<std::string>("task") == "translate";
  if (!generation.has("language")) return;
  config.language = text::LanguageTag(without_marks(generation.get<std::string>("language"))).code;
  if (std::ranges::count(rules.language_codes, config.language) == 0) {
    generation.reject("language", "is none of the model's languages");
  }
}

}  // namespace

Config::Config(const std::filesystem::path& folder) {
  const JsonFile config(folder / "config.json");
  config.require("activation_function", "gelu");
  config.require("scale_embedding", false);
  width = config.size("d_model", 1 << 14);
  mel_bins = config.size("num_mel_bins", 512);
  frames = config.size("max_source_positions", 6000);
  positions = config.size("max_target_positions", 4096);
  if (positions < 4 * kLongestOpening) config.reject("max_target_positions", "must be at least 16");
  vocabulary = config.size("vocab_size", 1 << 20);
  encoder = read_stack(config, "encoder", width);
  decoder = read_stack(config, "decoder", width);
  tied_output = config.get("tie_word_embeddings", true);

  const text::Vocabulary names(folder, vocabulary);
  const auto generation = JsonFile::optional(folder / "generation_config.json");
  rules = read_rules(config, generation, names, *this);
  alignment_heads = read_alignment_heads(generation, decoder);
  rules.aligns_well = !alignment_heads.empty();
  if (!rules.aligns_well) alignment_heads = upper_heads(decoder);
  rules.tokens = names.tokens();
  for (std::int32_t id = rules.languages.begin; id < rules.languages.end; ++id) {
    rules.language_codes.push_back(without_marks(rules.tokens[id]));
  }
  if (!rules.language_codes.empty()) read_tuning(generation, *this);
}

}  // namespace pinna::whisper
