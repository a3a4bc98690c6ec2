#include "models/canary/config.hpp"

namespace pinna::canary {
namespace {

nn::DecoderShape read_decoder(const JsonFile& config, std::int64_t width) {
  const JsonFile file = config.section("decoder_config");
  const std::int64_t heads = file.size("num_attention_heads", width);
  if (width % heads != 0) file.reject("num_attention_heads", "must divide hidden_size");
  file.require("hidden_size", width);
  file.require("head_dim", width / heads);
  file.require("num_key_value_heads", heads);
  file.require("hidden_act", "relu");
  file.require("attention_bias", true);
  const std::int64_t positions = file.size("max_position_embeddings", 4096);
  if (positions < 2 * Prompt::kLength)
    file.reject("max_position_embeddings", "is too small for the prompt");
  return {.vocabulary = file.size("vocab_size", 1 << 20),
          .positions = positions,
          .width = width,
          .layers = file.size("num_hidden_layers", 256),
          .hidden = file.size("intermediate_size", 1 << 16),
          .key_heads = heads,
          .head_size = width / heads,
          .is_tied = config.get("tie_word_embeddings", true)};
}

}  // namespace

Config::Config(const hub::ModelFolder& folder)
    : encoder(folder),
      decoder(read_decoder(JsonFile(folder.file("config.json")), encoder.width)),
      prompt(text::Vocabulary(folder.tokenizer(), decoder.vocabulary)) {
  const JsonFile generation = runner::generation_settings(folder);
  generation.require("eos_token_id", prompt.controls.end - 1);
  if (generation.has("num_beams")) beam = static_cast<int>(generation.size("num_beams", 16));
  alignment_heads = runner::read_alignment_heads(generation, decoder.layers, decoder.key_heads);
  // The checkpoint names none. In canary-1b-v2, and so in its fine-tunes, these move most steadily.
  if (!generation.has("alignment_heads") && encoder.layers == 32 && decoder.layers == 8 &&
      decoder.key_heads == 8) {
    alignment_heads = {{0, 5}, {1, 1}, {1, 4}, {2, 1}, {2, 7},
                       {3, 0}, {3, 1}, {4, 5}, {5, 7}, {7, 7}};
  }
  prompt.aligns_well = !alignment_heads.empty();
  prompt.positions = prompt.reference_limit = decoder.positions;
  prompt.frames = encoder.frames(parakeet::kMaxWindowSamples);
  prompt.frame_seconds = encoder.frame_seconds();
}

}  // namespace pinna::canary
