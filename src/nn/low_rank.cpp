#include "nn/low_rank.hpp"

#include <cmath>
#include <memory>

namespace pinna::nn {
namespace {

struct Factors {
  std::vector<float> a;
  std::vector<float> b;
  std::vector<float> magnitudes;

  void add_to(std::size_t row, std::span<float> values) const {
    const std::size_t rank = a.size() / values.size();
    for (std::size_t k = 0; k < rank; ++k) {
      const float share = b[(row * rank) + k];
      const float* direction = &a[k * values.size()];
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += share * direction[i];
    }
    if (magnitudes.empty()) return;
    double squares = 0;
    for (const float value : values) squares += value * value;
    const auto factor = static_cast<float>(magnitudes[row] / std::sqrt(squares));
    for (float& value : values) value *= factor;
  }
};

}  // namespace

Matrix merged(Matrix base, const hub::LowRankUpdate& update) {
  const auto factors = std::make_shared<Factors>();
  factors->a = read_all(stored_matrix(update.a));
  factors->b = read_all(scaled(stored_matrix(update.b), update.scale));
  if (update.magnitudes) factors->magnitudes = read_all(stored_matrix(*update.magnitudes));
  const std::size_t width = base.inputs;
  return {base.outputs, width,
          [read = std::move(base.read), factors, width](std::size_t first, std::size_t count,
                                                        float* out) {
            read(first, count, out);
            for (std::size_t i = 0; i < count; ++i)
              factors->add_to(first + i, {out + (i * width), width});
          }};
}

}  // namespace pinna::nn
