// An accelerator's layouts and shortcuts, beside the plain arithmetic.

#include <numeric>
#include <random>

#include "devices/fixture.hpp"
#include "loader/families.hpp"
#include "nn/feed_forward.hpp"
#include "nn/select.hpp"
#include "runner/autoregressive/head_sums.hpp"

namespace pinna::test {
namespace {

class Layers : public SimulatedCheckpoints {
 protected:
  template <class Work>
  static auto on(const char* device, const Work& work, at::ScalarType type = at::kFloat) {
    const DeviceScope scope(Device::parse(device));
    return work(nn::Context(scope, type, nullptr));
  }

  static double error(const at::Tensor& actual, const at::Tensor& expected) {
    return actual.to(at::kFloat).sub(expected).abs().max().item<double>();
  }

  int below(int end) { return static_cast<int>(generator_() % end); }

  std::vector<float> noise(std::size_t count, float spread = 1) {
    std::vector<float> values(count);
    std::normal_distribution<float> normal(0, spread);
    for (float& value : values) value = normal(generator_);
    return values;
  }

  std::mt19937 generator_{1};
};

// The lengths lie on both sides of the ends of tiles, and of whole groups of frames.
TEST_F(Layers, ParakeetsEncodingOfAWindowIsThatOfThePlainLayersWhateverItsBatch) {
  const auto model = loader::open_model(hub::ModelFolder(random_checkpoint("parakeet_ctc")));
  std::vector<inference::Window> windows;
  for (const std::size_t steps : {1017, 10, 505, 511, 512, 513, 520, 521, 1009, 1016, 64}) {
    windows.push_back({noise(160 * steps, 0.1F)});
  }
  std::vector<const inference::Window*> all(windows.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = &windows[i];
  for (const std::size_t first : {0, 8, 10}) {
    const auto batch = std::span(all).subspan(first);
    const auto together = on("sim:2", [&](const nn::Context& context) {
      const auto encoded = model->load_encoder(context, {})->encode(context, batch);
      return runner::Encoded{context.to_host(encoded.states).clone(), encoded.lengths};
    });
    on("cpu", [&](const nn::Context& context) {
      const auto encoder = model->load_encoder(context, {});
      for (std::int64_t i = 0; i < std::ssize(batch); ++i) {
        const at::Tensor alone = encoder->encode(context, batch.subspan(i, 1))[0];
        EXPECT_LT(error(together[i], alone), 1e-3) << first << ' ' << i;
      }
    });
  }
}

TEST_F(Layers, AFeedForwardLayerKeepsItsBiasInEveryActivationAndPrecision) {
  using nn::Activation;
  const nn::Matrix expand = nn::host_matrix(noise(std::size_t{36} * 24, 0.2F), 36);
  const nn::Matrix contract = nn::host_matrix(noise(std::size_t{24} * 36, 0.2F), 24);
  const auto [first_bias, second_bias, input] = std::array{noise(36), noise(24), noise(120)};
  for (const auto activation :
       {Activation::gelu, Activation::gelu_tanh, Activation::relu, Activation::silu}) {
    const auto run = [&, values = input, first = first_bias, second = second_bias](auto context) {
      const nn::FeedForward layer({context, expand, first}, {context, contract, second},
                                  activation);
      return context.to_host(layer(context, context.upload(values).view({5, 24}), nullptr)).clone();
    };
    EXPECT_LT(error(on("sim:2", run), on("cpu", run)), 1e-5);
    EXPECT_LT(error(on("sim:2", run, at::kHalf), on("cpu", run)), 1e-2);
  }
}

TEST_F(Layers, TheBestTokensAreThoseOfASortedList) {
  for (int trial = 0; trial < 40; ++trial) {
    const int tokens = trial % 2 == 0 ? 256 * (1 + below(20)) : 2 + below(9000);
    std::vector<float> logits(tokens);
    for (int i = 0; i < tokens; ++i) logits[i] = static_cast<float>(i) / 100;
    std::ranges::shuffle(logits, generator_);
    const int top = static_cast<int>(std::ranges::max_element(logits) - logits.begin());
    const std::array banned{top};
    const auto [begin, end] = std::minmax({below(tokens), below(tokens + 1)});
    const search::Query query{.ranges = {{{begin, end}, {end, tokens}}},
                              .banned = banned,
                              .count = static_cast<std::size_t>(1 + below(12)),
                              .watched = {top},
                              .wants_total = true};
    const search::Answer answer = on("sim:2", [&](const nn::Context& context) {
      return nn::answer(context, context.upload(logits).view({1, -1}), {&query, 1}).front();
    });
    const auto total = [&](const auto& some) {
      double sum = 0;
      for (const int token : some) sum += std::exp(double{logits[token]});
      return std::log(sum);
    };
    EXPECT_NEAR(answer.total, total(std::views::iota(0, tokens)), 1e-3);
    EXPECT_EQ(answer.watched, std::vector{logits[top]});
    for (std::size_t i = 0; i < 2; ++i) {
      std::vector<int> allowed(query.ranges.at(i).end - query.ranges.at(i).begin);
      std::iota(allowed.begin(), allowed.end(), query.ranges.at(i).begin);
      std::erase(allowed, top);
      const auto& [best, log_sum_exp] = answer.ranges.at(i);
      EXPECT_THAT(log_sum_exp, testing::FloatNear(static_cast<float>(total(allowed)), 1e-3F));
      std::ranges::sort(allowed, std::greater(), [&](int token) { return logits[token]; });
      ASSERT_EQ(best.size(), std::min(allowed.size(), query.count)) << trial;
      for (std::size_t rank = 0; rank < best.size(); ++rank) {
        EXPECT_THAT(best[rank], testing::FieldsAre(allowed[rank], logits[allowed[rank]])) << trial;
      }
    }
  }
}

TEST_F(Layers, AnAlignmentIsThatOfTheHostsMedianFilter) {
  for (int trial = 0; trial < 20; ++trial) {
    const std::int64_t rows = 2 + below(12);
    const std::int64_t frames = 4 + below(120);
    const std::vector<float> scores = noise(2 * rows * frames);
    const auto path = [&](const nn::Context& context) {
      return runner::sum_heads(context, context.upload(scores).view({2, rows, frames}))()
          .first_frames(0, rows);
    };
    EXPECT_EQ(on("sim:2", path), on("cpu", path)) << trial;
  }
}

}  // namespace
}  // namespace pinna::test
