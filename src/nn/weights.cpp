#include "nn/weights.hpp"

#include "nn/low_rank.hpp"

namespace pinna::nn {

Matrix Weights::matrix(const std::string& name, const hub::Shape& shape) const {
  Matrix stored = stored_matrix(checkpoint_.get(prefix_ + name, shape));
  const hub::LowRankUpdate* update = checkpoint_.update_of(prefix_ + name);
  if (update == nullptr) return stored;
  return merged(std::move(stored), *update);
}

std::vector<float> Weights::values(const std::string& name, const hub::Shape& shape) const {
  return read_all(matrix(name, shape));
}

LayerNorm Weights::layer_norm(std::int64_t width, double epsilon) const {
  return {context_, values("weight", {width}), values("bias", {width}), epsilon};
}

LayerNorm Weights::rms_norm(std::int64_t width, double epsilon) const {
  return {context_, values("weight", {width}), {}, epsilon};
}

TokenTables Weights::token_tables(const std::string& input, const std::string& output,
                                  const hub::Shape& shape, bool are_tied) const {
  return {matrix(are_tied && !has(input) && has(output) ? output : input, shape),
          matrix(are_tied && !has(output) ? input : output, shape)};
}

Embedding TokenTables::embedding(const Context& context, const LmHead& head) const {
  const bool are_one = !input.stored.empty() && !output.stored.empty() &&
                       input.stored[0].file == output.stored[0].file &&
                       input.stored[0].offset == output.stored[0].offset;
  return {context, input, are_one ? head.table() : at::Tensor()};
}

Linear Weights::linear(std::int64_t outputs, std::int64_t inputs, bool biased, float factor) const {
  const Matrix weights = matrix("weight", {outputs, inputs});
  return {context_, factor == 1 ? weights : scaled(weights, factor),
          biased ? read_all(scaled(matrix("bias", {outputs}), factor)) : std::vector<float>()};
}

Linear Weights::convolution(std::int64_t outputs, std::int64_t channels, std::int64_t taps,
                            bool biased) const {
  return {context_, taps_first(matrix("weight", {outputs, channels, taps}), taps),
          biased ? values("bias", {outputs}) : std::vector<float>()};
}

Linear Weights::fused(std::initializer_list<Projection> projections, std::int64_t width) const {
  std::vector<Matrix> parts;
  std::vector<float> bias;
  for (const auto& [name, biased] : projections) {
    parts.push_back((*this / name).matrix("weight", {width, width}));
    const auto part = biased ? (*this / name).values("bias", {width}) : std::vector<float>(width);
    bias.insert(bias.end(), part.begin(), part.end());
  }
  return {context_, stack(std::move(parts)), bias};
}

}  // namespace pinna::nn
