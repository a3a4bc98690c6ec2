#include "models/qwen3_asr/config.hpp"

#include "nn/mel_spectrum.hpp"
#include "runner/feature_settings.hpp"
#include "runner/generation_settings.hpp"

namespace pinna::qwen3_asr {
namespace {

// Room for the context, the audio, and a text of 20 tokens a second.
constexpr std::int64_t kPositions = 1408;

llama::Shape read_decoder(const JsonFile& config) {
  if (config.has("thinker_config")) {
    config.reject("thinker_config",
                  "belongs to the qwen-asr package's format; use transformers' own, such as "
                  "Qwen/Qwen3-ASR-1.7B-hf");
  }
  config.require("architectures", nlohmann::json::array({"Qwen3ASRForConditionalGeneration"}));
  const JsonFile text = config.section("text_config");
  llama::Shape shape(text, kPositions);
  if (shape.positions < kPositions)
    text.reject("max_position_embeddings", concat("must be at least ", kPositions));
  shape.is_tied = config.get("tie_word_embeddings", true);
  return shape;
}

}  // namespace

std::int64_t frames_of(std::int64_t samples) {
  const std::int64_t steps = padded_samples(samples) / nn::MelSpectrum::kHop;
  return (steps / kChunkSteps * kChunkFrames) + (((steps % kChunkSteps) + 7) / 8);
}

Config::Config(const hub::ModelFolder& folder)
    : decoder(read_decoder(JsonFile(folder.file("config.json")))) {
  const JsonFile audio = JsonFile(folder.file("config.json")).section("audio_config");
  audio.require("activation_function", "gelu");
  audio.require("n_window", kChunkSteps / 2);
  audio.require("output_dim", decoder.width);
  mel_bins = audio.size("num_mel_bins", 512);
  channels = audio.size("downsample_hidden_size", 4096);
  width = audio.size("d_model", 1 << 14);
  layers = audio.size("encoder_layers", 256);
  heads = audio.size("encoder_attention_heads", width);
  hidden = audio.size("encoder_ffn_dim", 1 << 16);
  block_frames = audio.size("n_window_infer", 1 << 20) / kChunkSteps * kChunkFrames;
  if (block_frames == 0) audio.reject("n_window_infer", "must be at least twice n_window");
  if (width < 4 || width % (2 * heads) != 0)
    audio.reject("encoder_attention_heads", "must divide half of d_model");

  const JsonFile features = runner::feature_settings(folder, "Qwen3ASRFeatureExtractor");
  features.require("feature_size", mel_bins);
  features.require("hop_length", nn::MelSpectrum::kHop);
  features.require("n_fft", nn::MelSpectrum::kTaps);
  features.require("min_length", padded_samples(0));
  features.require("dither", 0);
  const JsonFile generation = runner::generation_settings(folder);
  if (generation.has("num_beams")) beam = static_cast<int>(generation.size("num_beams", 16));
  const auto ends = generation.get<nlohmann::json>("eos_token_id", nlohmann::json::array());
  for (const nlohmann::json& end : ends) {  // A number iterates as a list of itself.
    if (!end.is_number_integer()) generation.reject("eos_token_id", "has the wrong type");
    end_tokens.push_back(end);
  }
  max_new_tokens =
      generation.has("max_new_tokens") ? generation.size("max_new_tokens", 1 << 20) : kPositions;
}

}  // namespace pinna::qwen3_asr
