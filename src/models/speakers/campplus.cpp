#include <ATen/ops/addcmul.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/conv2d.h>
#include <fcntl.h>

#include <cmath>

#include "base/strings.hpp"
#include "models/speakers/speaker_models.hpp"
#include "nn/mel_spectrum.hpp"
#include "nn/padding.hpp"

namespace pinna::speakers {
namespace {

using Rounding = nn::Linear::Rounding;

constexpr const char* kLastWeights = "xvector.dense.linear.weight";

// An inference-mode batch norm, reduced to a scale and a shift per channel.
struct Affine {
  Affine(const nn::Weights& norm, std::int64_t channels)
      : scale(norm.values("running_var", {channels})),
        shift(norm.values("running_mean", {channels})) {
    const bool is_learned = norm.has("weight");
    const auto gains =
        is_learned ? norm.values("weight", {channels}) : std::vector<float>(channels, 1);
    const auto biases = is_learned ? norm.values("bias", {channels}) : std::vector<float>(channels);
    for (std::int64_t i = 0; i < channels; ++i) {
      scale[i] = gains[i] / std::sqrt(scale[i] + 1e-5F);
      shift[i] = biases[i] - (shift[i] * scale[i]);
    }
  }

  // Folds the scale into the preceding layer's weights. The shift becomes that layer's bias.
  [[nodiscard]] std::vector<float> folded(const nn::Matrix& weights) const {
    std::vector<float> values = read_all(weights);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] *= scale[i / weights.inputs];
    return values;
  }

  [[nodiscard]] nn::Linear after(const nn::Context& context, const nn::Matrix& weights,
                                 Rounding rounding = Rounding::to_8_bits) const {
    return {context, nn::host_matrix(folded(weights), scale.size()), shift, rounding};
  }

  std::vector<float> scale;
  std::vector<float> shift;
};

// A batch norm and a ReLU that come before a layer.
class Preactivation {
 public:
  Preactivation(const nn::Weights& norm, std::int64_t channels) {
    const Affine affine(norm, channels);
    scale_ = norm.context().upload(affine.scale);
    shift_ = norm.context().upload(affine.shift);
  }

  at::Tensor operator()(const at::Tensor& states) const {
    return at::addcmul(shift_, states.narrow(2, 0, scale_.size(0)), scale_).relu_();
  }

 private:
  at::Tensor scale_;
  at::Tensor shift_;
};

// A convolution with its batch norm folded in, over [clip, channel, band, time]. With so few
// channels, ATen's f32 convolution is faster than an 8-bit matrix product.
class Convolution2d {
 public:
  static constexpr std::int64_t kChannels = 32;

  Convolution2d(const nn::Weights& weights, const nn::Weights& norm, std::int64_t inputs,
                std::int64_t taps, std::int64_t stride)
      : stride_(stride) {
    const hub::Shape shape{kChannels, inputs, taps, taps};
    const Affine affine(norm, kChannels);
    weights_ = weights.context()
                   .upload(affine.folded(weights.matrix("weight", shape)))
                   .view(shape)
                   .contiguous(at::MemoryFormat::ChannelsLast);
    bias_ = weights.context().upload(affine.shift);
  }

  at::Tensor operator()(const at::Tensor& input) const {
    return at::conv2d(input, weights_, bias_, {stride_, 1}, weights_.size(2) / 2);
  }

 private:
  at::Tensor weights_;
  at::Tensor bias_;
  std::int64_t stride_;
};

class ResidualBlock {
 public:
  ResidualBlock(const nn::Weights& weights, std::int64_t stride)
      : first_(weights / "conv1", weights / "bn1", kChannels, 3, stride),
        second_(weights / "conv2", weights / "bn2", kChannels, 3, 1) {
    if (stride > 1)
      shortcut_.emplace(weights / "shortcut.0", weights / "shortcut.1", kChannels, 1, stride);
  }

  at::Tensor operator()(const at::Tensor& input) const {
    return second_(first_(input).relu_()).add_(shortcut_ ? (*shortcut_)(input) : input).relu_();
  }

 private:
  static constexpr std::int64_t kChannels = Convolution2d::kChannels;

  Convolution2d first_;
  Convolution2d second_;
  std::optional<Convolution2d> shortcut_;
};

// A D-TDNN layer, which appends its output channels to those of the earlier layers in its block.
class DenseLayer {
 public:
  static constexpr std::int64_t kGrowth = 32;

  DenseLayer(const nn::Weights& weights, std::int64_t inputs, std::int64_t dilation)
      : inputs_(inputs),
        dilation_(dilation),
        before_(weights / "nonlinear1.batchnorm", inputs),
        narrow_(Affine(weights / "nonlinear2.batchnorm", kBottleneck)
                    .after(weights.context(),
                           weights.matrix("linear1.weight", {kBottleneck, inputs, 1}))),
        taps_(weights.context(),
              taps_as_outputs(
                  weights.values("cam_layer.linear_local.weight", {kGrowth, kBottleneck, 3})),
              {}, Rounding::to_8_bits),
        squeeze_(pointwise(weights / "cam_layer.linear1", kBottleneck / 2, kBottleneck)),
        excite_(pointwise(weights / "cam_layer.linear2", kGrowth, kBottleneck / 2)) {}

  void operator()(const nn::Context& context, const at::Tensor& states) const {
    const at::Tensor middle =
        narrow_(context, before_(states), {.activation = nn::Activation::relu});
    const auto taps = taps_(context, middle).chunk(3, 2);
    const std::int64_t shared = states.size(1) - dilation_;
    taps[1].narrow(1, dilation_, shared).add_(taps[0].narrow(1, 0, shared));
    taps[1].narrow(1, 0, shared).add_(taps[2].narrow(1, dilation_, shared));
    // CAM's context is the clip's mean plus each 2 s segment's mean, and a clip is one segment.
    const at::Tensor squeezed =
        squeeze_(context, middle.mean(1, true).mul_(2), {.activation = nn::Activation::relu});
    states.narrow(2, inputs_, kGrowth).copy_(taps[1].mul_(excite_(context, squeezed).sigmoid_()));
  }

 private:
  static constexpr std::int64_t kBottleneck = 128;

  static nn::Matrix taps_as_outputs(const std::vector<float>& stored) {
    std::vector<float> values(stored.size());
    for (std::size_t i = 0; i < stored.size(); ++i)
      values[(i % 3 * kGrowth * kBottleneck) + (i / 3)] = stored[i];
    return nn::host_matrix(std::move(values), 3 * kGrowth);
  }

  static nn::Linear pointwise(const nn::Weights& weights, std::int64_t outputs,
                              std::int64_t inputs) {
    return {weights.context(), weights.matrix("weight", {outputs, inputs, 1}),
            weights.values("bias", {outputs}), Rounding::forbidden};
  }

  std::int64_t inputs_;
  std::int64_t dilation_;
  Preactivation before_;
  nn::Linear narrow_;
  nn::Linear taps_;
  nn::Linear squeeze_;
  nn::Linear excite_;
};

// Dense layers, and the transition that halves their channels.
class DenseBlock {
 public:
  DenseBlock(const nn::Weights& weights, int number, std::int64_t inputs, std::int64_t layers,
             std::int64_t dilation)
      : channels_(inputs + (layers * DenseLayer::kGrowth)),
        before_(weights / concat("transit", number, ".nonlinear.batchnorm"), channels_),
        transition_(weights.context(),
                    weights.matrix(concat("transit", number, ".linear.weight"),
                                   {channels_ / 2, channels_, 1}),
                    {}, Rounding::to_8_bits) {
    for (std::int64_t i = 0; i < layers; ++i) {
      layers_.emplace_back(weights / concat("block", number, ".tdnnd", i + 1),
                           inputs + (i * DenseLayer::kGrowth), dilation);
    }
  }

  at::Tensor operator()(const nn::Context& context, const at::Tensor& input) const {
    const at::Tensor states = context.empty({input.size(0), input.size(1), channels_});
    states.narrow(2, 0, input.size(2)).copy_(input);
    for (const DenseLayer& layer : layers_) layer(context, states);
    return transition_(context, before_(states));
  }

 private:
  std::int64_t channels_;
  std::vector<DenseLayer> layers_;
  Preactivation before_;
  nn::Linear transition_;
};

class CamPlusPlus final : public runner::SpeakerNetwork {
 public:
  CamPlusPlus(const nn::Weights& weights, std::int64_t width)
      : spectrum_(weights.context(), {.bands = 80,
                                      .transform = 512,
                                      .window = nn::MelSpectrum::Window::povey,
                                      .scale = nn::MelSpectrum::Scale::kaldi,
                                      .is_kaldi_preprocessed = true}),
        first_(weights / "head.conv1", weights / "head.bn1", 1, 3, 1),
        residuals_{{{weights / "head.layer1.0", 2},
                    {weights / "head.layer1.1", 1},
                    {weights / "head.layer2.0", 2},
                    {weights / "head.layer2.1", 1}}},
        last_(weights / "head.conv2", weights / "head.bn2", Convolution2d::kChannels, 3, 2),
        entry_(Affine(weights / "xvector.tdnn.nonlinear.batchnorm", 128)
                   .after(weights.context(), taps_first(weights.matrix("xvector.tdnn.linear.weight",
                                                                       {128, 320, kEntryTaps}),
                                                        kEntryTaps))),
        blocks_{{{weights / "xvector", 1, 128, 12, 1},
                 {weights / "xvector", 2, 256, 24, 2},
                 {weights / "xvector", 3, 512, 16, 2}}},
        exit_(weights / "xvector.out_nonlinear.batchnorm", 512),
        head_(Affine(weights / "xvector.dense.nonlinear.batchnorm", width)
                  .after(weights.context(), weights.matrix(kLastWeights, {width, 1024, 1}),
                         Rounding::forbidden)) {}

  [[nodiscard]] at::Tensor operator()(const nn::Context& context,
                                      const at::Tensor& clips) const override {
    at::Tensor x =
        spectrum_(context, clips).clamp_min_(std::numeric_limits<float>::epsilon()).log_();
    x = x.sub_(x.mean(1, true)).transpose(1, 2).unsqueeze(1).contiguous();
    x = first_(x).relu_().contiguous(at::MemoryFormat::ChannelsLast);
    for (const ResidualBlock& block : residuals_) x = block(x);
    x = last_(x).relu_().permute({0, 3, 1, 2}).flatten(2);
    x = entry_(context,
               nn::convolution_input(nn::pad_steps(context, x, kEntryTaps / 2, kEntryTaps / 2),
                                     kEntryTaps, 2),
               {.activation = nn::Activation::relu});
    for (const DenseBlock& block : blocks_) x = block(context, x);
    x = exit_(x);
    const at::Tensor mean = x.mean(1, true);
    const at::Tensor spread = x.sub_(mean).square_().sum(1, true).div_(x.size(1) - 1).sqrt_();
    return head_(context, at::cat({mean, spread}, 2));
  }

 private:
  static constexpr std::int64_t kEntryTaps = 5;

  nn::MelSpectrum spectrum_;
  Convolution2d first_;
  std::array<ResidualBlock, 4> residuals_;
  Convolution2d last_;
  nn::Linear entry_;
  std::array<DenseBlock, 3> blocks_;
  Preactivation exit_;
  nn::Linear head_;
};

}  // namespace

runner::SpeakerModel open_campplus(const std::filesystem::path& file) {
  constexpr std::int64_t kValuesForClip = 3 * 160 * 80 * Convolution2d::kChannels;
  const auto checkpoint =
      std::make_shared<const hub::Checkpoint>(std::make_shared<const File>(file, O_RDONLY));
  if (!checkpoint->contains("xvector.block3.tdnnd16.cam_layer.linear2.bias")) {
    fail(ErrorCode::bad_model, file.string(), " does not have the architecture of CAM++");
  }
  const std::int64_t width = checkpoint->rows_of(kLastWeights);
  std::ignore = checkpoint->get(kLastWeights, {width, 1024, 1});
  return {.checkpoint = [checkpoint] { return std::shared_ptr(checkpoint); },
          .footprint = {.weights = 7'500'000, .work = 4 * kValuesForClip},
          .traits = {.width = static_cast<std::size_t>(width),
                     .known_speaker = 0.475,
                     .known_on_telephone = 0.69,
                     .within_speaker = 0.6,
                     .surely_same = 0.66,
                     .between_speakers = 0.3},
          .rows_for_thread = 2,
          .rows_for_accelerator = 64,
          .work_for_row = kValuesForClip,
          .load =
              [width](const nn::Weights& weights) {
                return std::make_unique<CamPlusPlus>(weights, width);
              }};
}

}  // namespace pinna::speakers
