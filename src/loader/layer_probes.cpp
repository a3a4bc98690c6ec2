#include "loader/layer_probes.hpp"

#include <ATen/ops/cat.h>

#include <array>
#include <random>

#include "base/error.hpp"
#include "nn/attention.hpp"
#include "nn/depthwise.hpp"
#include "nn/embedding.hpp"
#include "nn/feed_forward.hpp"
#include "nn/frame_scores.hpp"
#include "nn/mel_spectrum.hpp"
#include "nn/packed_cache.hpp"
#include "nn/relative_attention.hpp"
#include "nn/replays.hpp"
#include "nn/select.hpp"
#include "nn/tensor_cache.hpp"

namespace pinna::loader {
namespace {

using nn::Context;
using Values = std::vector<float>;

constexpr std::int64_t kWidth = 128;
constexpr std::int64_t kHeads = 2;
constexpr std::int64_t kShorter = 37;
constexpr std::int64_t kLonger = 56;

Values noise(std::int64_t count, unsigned seed, float spread = 1) {
  std::mt19937 generator(seed);
  std::normal_distribution<float> normal(0, spread);
  Values values(count);
  for (float& value : values) value = normal(generator);
  return values;
}

at::Tensor noise_on(const Context& context, at::IntArrayRef shape, unsigned seed) {
  return context.upload(noise(c10::multiply_integers(shape), seed)).view(shape);
}

nn::Matrix weights(std::int64_t rows, std::int64_t columns) {
  return nn::host_matrix(noise(rows * columns, 1, 1 / std::sqrt(static_cast<float>(columns))),
                         rows);
}

nn::Linear linear(const Context& context, std::int64_t outputs, std::int64_t inputs) {
  return {context, weights(outputs, inputs), noise(outputs, 2)};
}

// A layer's output for one sequence. On an accelerator, it is padded and batched with a longer one.
template <class Layer>
Values of_a_sequence(const Context& context, std::int64_t width, const Layer& layer) {
  const at::Tensor both = noise_on(context, {2, kLonger, width}, 3);
  if (!context.is_accelerated()) {
    return context.download(layer(both.narrow(0, 0, 1).narrow(1, 0, kShorter), nn::Padding()));
  }
  const nn::Padding padding(context, std::array{kShorter, kLonger});
  return context.download(layer(both, padding)[0].narrow(0, 0, kShorter));
}

// These logits are exact in every precision, so all precisions must rank them alike.
at::Tensor distinct_logits(const Context& context, std::int64_t rows) {
  constexpr std::int64_t kTokens = 251;
  Values logits(rows * kTokens);
  for (std::int64_t i = 0; i < std::ssize(logits); ++i) {
    logits[i] = static_cast<float>(((i * 97) + (i / kTokens)) % kTokens) / 4;
  }
  return context.upload(logits).view({rows, kTokens});
}

void append(Values& values, std::span<const search::Candidate> candidates) {
  for (const auto& [token, logit] : candidates) {
    values.insert(values.end(), {static_cast<float>(token), logit});
  }
}

Values feed_forward(const Context& context) {
  const nn::LayerNorm norm(context, noise(kWidth, 4), noise(kWidth, 5), 1e-5);
  const nn::FeedForward layer{linear(context, 2 * kWidth, kWidth),
                              linear(context, kWidth, 2 * kWidth)};
  return context.download(layer(context, noise_on(context, {kLonger, kWidth}, 6), &norm));
}

Values embedding(const Context& context) {
  const nn::Embedding table(context, weights(kLonger, kWidth));
  return context.download(table(context, context.upload(std::array<std::int64_t, 3>{7, 0, 49})));
}

Values spectrogram(const Context& context) {
  const nn::MelSpectrum spectrum(context, {.bands = 80});
  return context.download(spectrum(context, noise_on(context.in_f32(), {1, 4000}, 7)));
}

Values convolution(const Context& context) {
  const at::Tensor input = noise_on(context, {1, kLonger, kWidth}, 8);
  return context.download(linear(context, kWidth, 3 * kWidth)(
      context, nn::convolution_input(nn::pad_steps(context, input, 1, 1), 3, 2)));
}

Values depthwise_convolution(const Context& context) {
  const nn::Depthwise layer(context, weights(kWidth, 9), noise(kWidth, 9), {.taps = 9});
  return of_a_sequence(context, kWidth, [&](const at::Tensor& input, const nn::Padding& padding) {
    return layer.over_time(context, input, padding);
  });
}

Values attention(const Context& context) {
  return of_a_sequence(context, 3 * kWidth, [&](const at::Tensor& qkv, const nn::Padding& padding) {
    return nn::self_attention(context, qkv, kHeads, padding);
  });
}

Values relative_attention(const Context& context) {
  nn::RelativePositions distances(kLonger, kWidth);
  const nn::RelativeAttention layer(context, kHeads, linear(context, 3 * kWidth, kWidth),
                                    {noise(kWidth, 10), noise(kWidth, 11), weights(kWidth, kWidth)},
                                    distances);
  return of_a_sequence(context, kWidth, [&](const at::Tensor& input, const nn::Padding& padding) {
    return layer(context, input, nullptr, padding);
  });
}

template <class Cache, class BeginStep>
Values steps_through(const Context& context, Cache& cache, const BeginStep& begin_step) {
  cache.set_cross(context, 0, std::array<std::size_t, 1>{},
                  noise_on(context, {1, kLonger, 2 * kWidth}, 13));
  std::vector<at::Tensor> outputs;
  for (unsigned position = 0; position < 4; ++position) {
    begin_step(position);
    outputs.push_back(
        cache.self_attention(context, 0, noise_on(context, {1, 3 * kWidth}, 20 + position)));
    outputs.push_back(cache.cross_attention(context, 0, outputs.back()));
  }
  return context.download(at::cat(outputs));
}

// As in Whisper, the first steps mask whole tiles of the cache's keys.
Values decoder_steps(const Context& context) {
  const nn::CacheShape shape{.layers = 1,
                             .heads = kHeads,
                             .width = kWidth,
                             .tokens = 448,
                             .frames = kLonger,
                             .is_thinned = true};
  if (context.cpu() != nullptr) {
    nn::PackedCache cache(shape);
    cache.reserve(1, 1);
    return steps_through(context, cache,
                         [&](unsigned position) { cache.begin_step({{.position = position}}); });
  }
  nn::TensorCache cache(shape);
  cache.reserve(context, 1, 1);
  const auto single = [&](std::int64_t value) { return context.upload(std::array{value}); };
  return steps_through(context, cache, [&](unsigned position) {
    cache.begin_step(single(cache.target(0, position, 0)), single(position),
                     {shape.tokens, shape.frames});
  });
}

Values token_selection(const Context& context) {
  constexpr std::array kBanned{44, 88};
  const std::vector queries(
      3, search::Query{.ranges = {{{0, 200}, {200, 251}}}, .banned = kBanned, .count = 2});
  Values values;
  for (const search::Answer& answer : nn::answer(context, distinct_logits(context, 3), queries)) {
    for (const search::RangeAnswer& range : answer.ranges) {
      append(values, range.best);
      values.push_back(range.log_sum_exp);
    }
  }
  append(values, nn::BestTokens(context, distinct_logits(context, 4).unsqueeze(0), 2).of(0, 4, 2));
  return values;
}

}  // namespace

std::span<const LayerProbe> layer_probes() {
  static constexpr auto kProbes =
      std::to_array<LayerProbe>({{"spectrogram", spectrogram},
                                 {"embedding", embedding},
                                 {"feed-forward layer", feed_forward},
                                 {"convolution", convolution},
                                 {"depthwise convolution", depthwise_convolution},
                                 {"attention", attention},
                                 {"relative attention", relative_attention},
                                 {"KV cache", decoder_steps},
                                 {"token selection", token_selection}});
  return kProbes;
}

std::vector<float> probe_graph(const Context& context) {
  const nn::Linear layer = linear(context, kWidth, kWidth);
  const at::Tensor state = noise_on(context, {8, kWidth}, 14);
  nn::GraphState use{.is_on = true};
  nn::Replays replays(use);
  for (int step = 0; step < 3; ++step) {
    replays.run(context, {}, {&state, 1}, [&] { state.copy_(layer(context, state)); });
  }
  if (use.has_warned) fail(ErrorCode::internal, "it could not be captured and replayed");
  return context.download(state);
}

}  // namespace pinna::loader
