#include "models/qwen3_asr/encoder.hpp"

#include "nn/encoder_layer.hpp"
#include "runner/log_mel.hpp"

namespace pinna::qwen3_asr {
namespace {

constexpr double kEpsilon = 1e-5;
constexpr nn::Fused kGelu{.activation = nn::Activation::gelu};

// The 3 by 3 patches at a stride of 2, from and to [chunk, band, step, values].
at::Tensor patches_of(const nn::Context& context, const at::Tensor& image) {
  const at::Tensor padded =
      context.empty({image.size(0), image.size(1) + 2, image.size(2) + 2, image.size(3)});
  for (const std::int64_t axis : {1, 2}) padded.slice(axis, 0, {}, padded.size(axis) - 1).zero_();
  padded.slice(1, 1, -1).slice(2, 1, -1).copy_(image);
  const at::Tensor view = padded.unfold(1, 3, 2).unfold(2, 3, 2).permute({0, 1, 2, 4, 5, 3});
  return context.empty(view.sizes()).copy_(view).flatten(3);
}

nn::Linear load_convolution(const Config& config, const nn::Weights& weights, std::int64_t inputs) {
  return {weights.context(),
          nn::taps_first(weights.matrix("weight", {config.channels, inputs, 3, 3}), 9),
          weights.values("bias", {config.channels}),
          inputs == 1 ? nn::Linear::Rounding::to_16_bits : nn::Linear::Rounding::allowed};
}

nn::Linear load_projection(const Config& config, const nn::Weights& weights) {
  const std::int64_t bands = (config.mel_bins + 7) / 8;
  return {weights.context(),
          nn::taps_first(weights.matrix("weight", {config.width, config.channels * bands}), bands),
          {}};
}

nn::EncoderLayer load_layer(const Config& config, const nn::Weights& layer) {
  const std::int64_t width = config.width;
  return {.heads = config.heads,
          .norms_first = true,
          .attention_norm = (layer / "self_attn_layer_norm").layer_norm(width, kEpsilon),
          .qkv = (layer / "self_attn").fused({{"q_proj"}, {"k_proj"}, {"v_proj"}}, width),
          .attention_output = (layer / "self_attn.out_proj").linear(width, width),
          .feed_forward_norm = (layer / "final_layer_norm").layer_norm(width, kEpsilon),
          .feed_forward = {(layer / "fc1").linear(config.hidden, width),
                           (layer / "fc2").linear(width, config.hidden)}};
}

class Encoder final : public runner::Encoder {
 public:
  Encoder(const Config& config, const nn::Weights& tower, const nn::Weights& projector)
      : config_(config),
        features_(tower.context(), config.mel_bins),
        convolutions_{load_convolution(config, tower / "conv2d1", 1),
                      load_convolution(config, tower / "conv2d2", config.channels),
                      load_convolution(config, tower / "conv2d3", config.channels)},
        projection_(load_projection(config, tower / "conv_out")),
        positions_(nn::upload(tower.context(), nn::sinusoids(kChunkFrames, config.width, 1e4))),
        norm_((tower / "ln_post").layer_norm(config.width, kEpsilon)),
        mix_((projector / "linear_1").linear(config.width, config.width)),
        output_((projector / "linear_2").linear(config.decoder.width, config.width)) {
    for (std::int64_t i = 0; i < config.layers; ++i)
      layers_.push_back(load_layer(config, tower / "layers" / i));
  }

  // No frame attends beyond its block, so the blocks are the batch's sequences.
  [[nodiscard]] runner::Encoded encode(const nn::Context& context,
                                       runner::Windows windows) const override {
    std::vector<at::Tensor> blocks;
    std::vector<std::int64_t> block_lengths;
    for (std::size_t i = 0; i < windows.size(); ++i) {
      for (at::Tensor& block :
           front_end(context, windows.subspan(i, 1)).split(config_.block_frames, 1)) {
        block_lengths.push_back(block.size(1));
        blocks.push_back(std::move(block));
      }
    }
    at::Tensor x = nn::align_steps(context, nn::batched(context, std::move(blocks)));
    const nn::Padding padding(context, block_lengths, x.size(1));
    for (const auto& layer : layers_) x = layer(context, x, padding);
    x = output_(context, mix_(context, x, {.norm = &norm_, .activation = kGelu.activation}));
    const at::Tensor rows = padding.padded(context, x).slice(1, 0, config_.block_frames);

    auto lengths = runner::lengths_of(windows, frames_of);
    const at::Tensor states =
        context.empty({std::ssize(windows), std::ranges::max(lengths), x.size(2)}).zero_();
    for (std::int64_t i = 0, first = 0; i < std::ssize(windows); ++i) {
      const std::int64_t count = (lengths[i] + config_.block_frames - 1) / config_.block_frames;
      states[i]
          .narrow(0, 0, lengths[i])
          .copy_(rows.narrow(0, first, count).flatten(0, 1).narrow(0, 0, lengths[i]));
      first += count;
    }
    return {states, std::move(lengths)};
  }

 private:
  // Returns [1, frame, width]. The patches of one chunk take 14 MB, so few are made at once.
  [[nodiscard]] at::Tensor front_end(const nn::Context& context, runner::Windows window) const {
    const std::int64_t samples = padded_samples(std::ssize(window.front()->samples));
    const std::int64_t steps = samples / runner::LogMel::kHop;
    const at::Tensor levels = nn::pad_steps(context, features_(context, window, samples, steps), 0,
                                            (kChunkSteps - (steps % kChunkSteps)) % kChunkSteps);
    const at::Tensor chunks = levels.view({-1, kChunkSteps, config_.mel_bins, 1}).transpose(1, 2);
    const at::Tensor images =
        context.empty({chunks.size(0), kChunkFrames, (config_.mel_bins + 7) / 8, config_.channels});
    const auto together = static_cast<std::int64_t>(runner::front_end_group(context));
    for (std::int64_t first = 0; first < chunks.size(0); first += together) {
      at::Tensor x = chunks.slice(0, first, first + together);
      for (const nn::Linear& layer : convolutions_)
        x = layer(context, patches_of(context, x), kGelu);
      images.slice(0, first, first + together).copy_(x.transpose(1, 2));
    }
    const at::Tensor frames = projection_(context, images.flatten(2)).add_(positions_);
    return frames.reshape({1, -1, config_.width}).narrow(1, 0, frames_of(samples));
  }

  const Config& config_;
  runner::LogMel features_;
  std::array<nn::Linear, 3> convolutions_;
  nn::Linear projection_;
  at::Tensor positions_;
  std::vector<nn::EncoderLayer> layers_;
  nn::LayerNorm norm_;
  nn::Linear mix_;
  nn::Linear output_;
};

}  // namespace

std::unique_ptr<runner::Encoder> make_encoder(const Config& config, const nn::Weights& weights) {
  return std::make_unique<Encoder>(config, weights / "model.audio_tower",
                                   weights / "model.multi_modal_projector");
}

runner::Footprint footprint_of_encoder(const Config& config) {
  const std::int64_t width = config.width;
  const std::int64_t frames = frames_of(kMaxWindowSamples) + config.block_frames;
  const std::int64_t column = config.mel_bins / 8 * config.channels;
  const std::int64_t chunk = 12 * kChunkSteps * column;  // Its largest image, twice, and patches.
  return {.weights = (18 * config.channels * config.channels) +
                     (width * (column + width + config.decoder.width +
                               (config.layers * ((4 * width) + (2 * config.hidden))))),
          .work = chunk + (frames * column),
          .work_per_window = frames * ((6 * width) + config.hidden + (3 * config.decoder.width)),
          .accelerated = {.work = chunk * std::int64_t{runner::kFrontEndGroup}}};
}

}  // namespace pinna::qwen3_asr
