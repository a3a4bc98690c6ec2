#include "models/parakeet/config.hpp"

#include <bit>

#include "nn/mel_spectrum.hpp"
#include "runner/feature_settings.hpp"
#include "runner/generation_settings.hpp"
#include "text/pieces.hpp"
#include "text/vocabulary.hpp"

namespace pinna::parakeet {
namespace {

constexpr float kDefaultPreemphasis = 0.97F;

void read_encoder(const JsonFile& file, EncoderConfig& config) {
  file.require("hidden_act", "silu");
  file.require("subsampling_conv_kernel_size", 3);
  file.require("subsampling_conv_stride", 2);
  const auto factor = static_cast<std::uint64_t>(file.size("subsampling_factor", 16));
  config.mel_bins = file.size("num_mel_bins", 512);
  if (factor < 2 || !std::has_single_bit(factor) || config.mel_bins % factor != 0) {
    file.reject("subsampling_factor", "must be a power of two that divides num_mel_bins");
  }
  config.subsampling_stages = std::countr_zero(factor);
  config.channels = file.size("subsampling_conv_channels", 4096);
  config.scales_input = file.get("scale_input", true);
  config.width = file.size("hidden_size", 1 << 14);
  config.layers = file.size("num_hidden_layers", 256);
  config.heads = file.size("num_attention_heads", config.width);
  config.hidden = file.size("intermediate_size", 1 << 16);
  config.taps = file.size("conv_kernel_size", 255);
  if (config.width % (2 * config.heads) != 0) {
    file.reject("num_attention_heads", "must divide half of hidden_size");
  }
  if (config.taps % 2 == 0) file.reject("conv_kernel_size", "must be odd");
  config.linear_bias = file.get("attention_bias", true);
  config.convolution_bias = file.get("convolution_bias", true);
}

Transducer read_transducer(const JsonFile& file) {
  file.require("hidden_act", "relu");
  Transducer transducer{.width = file.size("decoder_hidden_size", 1 << 14),
                        .layers = file.size("num_decoder_layers", 16),
                        .rules = {file.get<std::vector<std::int64_t>>("durations"),
                                  file.size("max_symbols_per_step", 1000)}};
  const auto& durations = transducer.rules.durations;
  if (durations.empty() || std::ranges::min(durations) < 0 || std::ranges::max(durations) > 1000) {
    file.reject("durations", "must hold numbers from 0 to 1000");
  }
  return transducer;
}

// The published vocabularies hold control tokens such as <|pnc|> that are not marked as special.
std::vector<std::string> spellings_of(const text::Vocabulary& vocabulary) {
  std::vector<std::string> spellings = vocabulary.tokens();
  std::ranges::transform(spellings, spellings.begin(), text::piece_bytes);
  for (const auto& [id, kind] : vocabulary.added()) {
    const std::string& token = vocabulary.tokens()[id];
    const bool is_control =
        token.starts_with("<|") || token == "<unk>" || token == "<pad>" || token == "<blank>";
    if (kind == text::Vocabulary::Added::word && spellings[id].empty() && !is_control)
      spellings[id] = token;
  }
  return spellings;
}

void check_generation(const JsonFile& generation, const search::Alphabet& alphabet) {
  generation.require("decoder_start_token_id", alphabet.blank);
  generation.require("do_sample", false);
  generation.require("num_beams", 1);
  // IDs past the vocabulary are durations, which are never emitted as tokens.
  for (const char* key : {"suppress_tokens", "begin_suppress_tokens"}) {
    for (const std::int64_t token : generation.get<std::vector<std::int64_t>>(key, {})) {
      if (token < std::ssize(alphabet.spellings))
        generation.reject(key, "is supported only for durations");
    }
  }
}

}  // namespace

EncoderConfig::EncoderConfig(const hub::ModelFolder& folder) {
  const JsonFile features = runner::feature_settings(folder, "ParakeetFeatureExtractor");
  features.require("hop_length", nn::MelSpectrum::kHop);
  features.require("win_length", nn::MelSpectrum::kTaps);
  features.require("n_fft", 512);
  preemphasis = features.get("preemphasis",
                             features.root().contains("preemphasis") ? 0 : kDefaultPreemphasis);

  read_encoder(JsonFile(folder.file("config.json")).section("encoder_config"), *this);
  features.require("feature_size", mel_bins);
}

double EncoderConfig::frame_seconds() const {
  return audio::seconds(nn::MelSpectrum::kHop << subsampling_stages);
}

std::string EncoderConfig::tuning() const {
  return preemphasis == kDefaultPreemphasis ? "" : concat("preemphasis=", preemphasis);
}

search::Alphabet alphabet_of(const text::Vocabulary& vocabulary) {
  return {.spellings = spellings_of(vocabulary), .unknown = vocabulary.find("<unk>").value_or(-1)};
}

Config::Config(const hub::ModelFolder& folder) : EncoderConfig(folder) {
  const JsonFile file(folder.file("config.json"));
  if (file.get<std::string>("model_type") == "parakeet_tdt") transducer = read_transducer(file);

  const text::Vocabulary vocabulary(folder.tokenizer(), file.size("vocab_size", 1 << 20));
  alphabet = alphabet_of(vocabulary);
  const char* blank = is_transducer() ? "blank_token_id" : "pad_token_id";
  alphabet.blank = file.get<std::int32_t>(blank);
  if (alphabet.blank < 0 || alphabet.blank >= std::ssize(alphabet.spellings)) {
    file.reject(blank, "is outside the vocabulary");
  }
  if (is_transducer()) check_generation(runner::generation_settings(folder), alphabet);
  alphabet.frame_seconds = frame_seconds();
}

std::int64_t EncoderConfig::frames(std::int64_t samples) const {
  return (((samples / nn::MelSpectrum::kHop) - 1) >> subsampling_stages) + 1;
}

}  // namespace pinna::parakeet
