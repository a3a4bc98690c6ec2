#include "models/whisper/encoder.hpp"

#include "nn/encoder_layer.hpp"
#include "nn/thinning.hpp"
#include "runner/log_mel.hpp"

namespace pinna::whisper {
namespace {

nn::EncoderLayer load_layer(const Config& config, const nn::Weights& layer) {
  const std::int64_t width = config.width;
  return {.heads = config.encoder.heads,
          .norms_first = true,
          .attention_norm = (layer / "self_attn_layer_norm").layer_norm(width, kNormEpsilon),
          .qkv = (layer / "self_attn").fused({{"q_proj"}, {"k_proj", false}, {"v_proj"}}, width),
          .attention_output = (layer / "self_attn.out_proj").linear(width, width),
          .feed_forward_norm = (layer / "final_layer_norm").layer_norm(width, kNormEpsilon),
          .feed_forward = {(layer / "fc1").linear(config.encoder.hidden, width),
                           (layer / "fc2").linear(width, config.encoder.hidden)}};
}

class Encoder final : public runner::Encoder {
 public:
  Encoder(const Config& config, const nn::Weights& weights, bool full_frames)
      : config_(config),
        full_frames_(full_frames),
        features_(weights.context(), config.mel_bins),
        first_((weights / "conv1").convolution(config.width, config.mel_bins, 3, true)),
        second_((weights / "conv2").convolution(config.width, config.width, 3, true)),
        positions_(nn::with_pooled_positions(
            nn::upload(weights.context(),
                       weights.matrix("embed_positions.weight", {config.frames, config.width})))),
        norm_((weights / "layer_norm").layer_norm(config.width, kNormEpsilon)) {
    for (std::int64_t i = 0; i < config.encoder.layers; ++i) {
      layers_.push_back(load_layer(config, weights / "layers" / i));
    }
  }

  [[nodiscard]] runner::Encoded encode(const nn::Context& context,
                                       runner::Windows windows) const override {
    constexpr auto kGelu = nn::Activation::gelu;
    const auto length = [&](std::int64_t samples) {
      return full_frames_ ? config_.frames : thinned_length(config_, samples);
    };
    const nn::ThinnedBatch batch(context, runner::lengths_of(windows, length), config_.frames);
    at::Tensor x = features_(context, windows, 2 * config_.frames * kHop, 2 * batch.longest());
    x = first_(context, nn::convolution_input(nn::pad_steps(context, x, 1, 1), 3, 1),
               {.activation = kGelu});
    x = second_(context, nn::convolution_input(nn::pad_steps(context, x, 1, 1), 3, 2),
                {.activation = kGelu});
    x = batch.input(context, x, positions_);
    for (const auto& layer : layers_) x = layer(context, x, batch.padding());
    return {norm_(context, batch.output(context, x)), batch.lengths()};
  }

 private:
  const Config& config_;
  bool full_frames_;
  runner::LogMel features_;
  nn::Linear first_;
  nn::Linear second_;
  at::Tensor positions_;
  nn::LayerNorm norm_;
  std::vector<nn::EncoderLayer> layers_;
};

}  // namespace

std::int64_t thinned_length(const Config& config, std::int64_t samples) {
  constexpr std::int64_t kMargin = 25;  // Half a second, in which the model hears the speech end.
  // With next to no audio, thinning changes the states three times as much, and words get invented.
  if (samples < 2 * audio::kSampleRate) return config.frames;
  return nn::Thinning::keeping(frames_of(samples) + kMargin, config.frames).rows;
}

std::unique_ptr<runner::Encoder> make_encoder(const Config& config, const nn::Weights& weights,
                                              const runner::EncoderOptions& options) {
  return std::make_unique<Encoder>(config, weights / "model.encoder", options.full_frames);
}

}  // namespace pinna::whisper
