#include "models/whisper/config.hpp"

#include <algorithm>

#include "base/json_file.hpp"
#include "models/whisper/tuning.hpp"
#include "runner/feature_settings.hpp"
#include "runner/generation_settings.hpp"
#include "text/vocabulary.hpp"

namespace pinna::whisper {
namespace {

StackShape read_stack(const JsonFile& config, const std::string& name, std::int64_t width) {
  const StackShape stack{.layers = config.size(name + "_layers", 256),
                         .heads = config.size(name + "_attention_heads", width),
                         .hidden = config.size(name + "_ffn_dim", 1 << 16)};
  if (width % stack.heads != 0) config.reject(name + "_attention_heads", "must divide d_model");
  return stack;
}

std::vector<std::int32_t> read_tokens(const JsonFile& file, const std::string& key,
                                      std::int64_t vocabulary) {
  auto tokens = file.get<std::vector<std::int32_t>>(key, {});
  if (!std::ranges::all_of(tokens, [&](std::int32_t id) { return id >= 0 && id < vocabulary; })) {
    file.reject(key, "names a token outside the vocabulary");
  }
  return tokens;
}

search::WhisperRules read_rules(const JsonFile& config, const JsonFile& generation,
                                const text::Vocabulary& vocabulary, const Config& shape) {
  search::WhisperRules rules(vocabulary.require("<|endoftext|>"));
  rules.start = vocabulary.require("<|startoftranscript|>");
  rules.translate = vocabulary.require("<|translate|>");
  rules.transcribe = vocabulary.require("<|transcribe|>");
  rules.previous = vocabulary.require("<|startofprev|>");
  rules.no_timestamps = vocabulary.require("<|notimestamps|>");
  rules.no_speech = rules.no_timestamps - 1;  // Named <|nospeech|> or <|nocaptions|>.
  rules.timestamps = {rules.no_timestamps + 1,
                      static_cast<std::int32_t>(
                          std::min(shape.vocabulary, rules.no_timestamps + 2 + shape.frames))};
  if (rules.timestamps.empty() || rules.end() > rules.start || rules.start > rules.translate ||
      rules.translate > rules.no_timestamps) {
    config.reject("vocab_size", "does not fit the tokenizer's special tokens");
  }
  // transformers uses these IDs, so a tokenizer that disagrees belongs to another model.
  generation.require("decoder_start_token_id", rules.start);
  generation.require("no_timestamps_token_id", rules.no_timestamps);
  generation.require("prev_sot_token_id", rules.previous);
  generation.section("task_to_id").require("translate", rules.translate);
  generation.section("task_to_id").require("transcribe", rules.transcribe);
  if (generation.get<nlohmann::json>("eos_token_id", {}) != nlohmann::json::array({rules.end()})) {
    generation.require("eos_token_id", rules.end());
  }
  // The search uses the reference decoder's thresholds, and decodes each window independently.
  generation.require("no_speech_threshold", 0.6);
  generation.require("logprob_threshold", -1);
  generation.require("condition_on_prev_tokens", false);
  rules.latest_first_timestamp =
      std::clamp(generation.get("max_initial_timestamp_index", 50), 0, 1500);
  rules.positions = shape.positions;
  rules.reference_limit = shape.positions / 2;
  rules.frames = shape.frames;
  rules.suppressed = read_tokens(generation, "suppress_tokens", shape.vocabulary);
  rules.suppressed_at_first = read_tokens(generation, "begin_suppress_tokens", shape.vocabulary);
  std::ranges::copy(rules.suppressed, std::back_inserter(rules.suppressed_at_first));
  std::ranges::sort(rules.suppressed);
  std::ranges::sort(rules.suppressed_at_first);
  return rules;
}

// The reference's default alignment heads: every head in the upper half of the decoder.
auto upper_heads(const StackShape& decoder) {
  runner::AlignmentHeads heads;
  for (std::int64_t layer = decoder.layers / 2; layer < decoder.layers; ++layer) {
    for (std::int64_t head = 0; head < decoder.heads; ++head) heads.emplace_back(layer, head);
  }
  return heads;
}

void check_features(const JsonFile& features, const Config& config) {
  features.require("feature_size", config.mel_bins);
  features.require("hop_length", kHop);
  features.require("n_fft", nn::MelSpectrum::kTaps);
  features.require("chunk_length", audio::seconds(2 * config.frames * kHop));
  features.require("padding_side", "right");
  features.require("padding_value", 0);
  features.require("dither", 0);
}

}  // namespace

Config::Config(const hub::ModelFolder& folder) {
  const JsonFile config(folder.file("config.json"));
  config.require("activation_function", "gelu");
  config.require("scale_embedding", false);
  width = config.size("d_model", 1 << 14);
  mel_bins = config.size("num_mel_bins", 512);
  frames = config.size("max_source_positions", 6000);
  positions = config.size("max_target_positions", 4096);
  if (positions < 4 * kMaxSotTokens) config.reject("max_target_positions", "must be at least 16");
  vocabulary = config.size("vocab_size", 1 << 20);
  encoder = read_stack(config, "encoder", width);
  decoder = read_stack(config, "decoder", width);
  tied_output = config.get("tie_word_embeddings", true);
  median_width = config.get("median_filter_width", 7);
  check_features(runner::feature_settings(folder, "WhisperFeatureExtractor"), *this);

  const text::Vocabulary names(folder.tokenizer(), vocabulary);
  const JsonFile generation = runner::generation_settings(folder);
  if (generation.has("num_beams")) beam = static_cast<int>(generation.size("num_beams", 16));
  rules = read_rules(config, generation, names, *this);
  alignment_heads = runner::read_alignment_heads(generation, decoder.layers, decoder.heads);
  rules.aligns_well = !alignment_heads.empty();
  if (!rules.aligns_well) alignment_heads = upper_heads(decoder);
  rules.tokens = names.tokens();
  read_tuning(config, generation, names, *this);
}

}  // namespace pinna::whisper
