#pragma once

#include <initializer_list>
#include <string>

#include "hub/checkpoint.hpp"
#include "nn/embedding.hpp"
#include "nn/layer_norm.hpp"
#include "nn/lm_head.hpp"
#include "nn/matrix.hpp"

namespace pinna::nn {

/// The tables at the two ends of a decoder.
struct TokenTables {
  /// The input table. If both are one stored tensor, a device holds only the copy in `head`.
  [[nodiscard]] Embedding embedding(const Context& context, const LmHead& head) const;

  Matrix input;
  Matrix output;
};

/// Makes layers from the tensors under one name of a checkpoint, checking their shapes.
class Weights {
 public:
  Weights(const Context& context, const hub::Checkpoint& checkpoint, std::string prefix = "")
      : context_(context), checkpoint_(checkpoint), prefix_(std::move(prefix)) {}

  [[nodiscard]] Weights operator/(const std::string& name) const {
    return {context_, checkpoint_, prefix_ + name + '.'};
  }
  [[nodiscard]] Weights operator/(std::int64_t index) const {
    return *this / std::to_string(index);
  }

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] bool has(const std::string& name) const {
    return checkpoint_.contains(prefix_ + name);
  }
  [[nodiscard]] Matrix matrix(const std::string& name, const hub::Shape& shape) const;
  [[nodiscard]] std::vector<float> values(const std::string& name, const hub::Shape& shape) const;

  [[nodiscard]] LayerNorm layer_norm(std::int64_t width, double epsilon) const;
  [[nodiscard]] LayerNorm rms_norm(std::int64_t width, double epsilon) const;
  /// A checkpoint may store either of two tied tensors. If it stores both, each is used.
  [[nodiscard]] TokenTables token_tables(const std::string& input, const std::string& output,
                                         const hub::Shape& shape, bool are_tied) const;
  /// Its output is multiplied by `factor`.
  [[nodiscard]] Linear linear(std::int64_t outputs, std::int64_t inputs, bool biased = true,
                              float factor = 1) const;

  /// For `convolution_input`.
  [[nodiscard]] Linear convolution(std::int64_t outputs, std::int64_t channels, std::int64_t taps,
                                   bool biased) const;

  struct Projection {
    const char* name;
    bool biased = true;
  };

  /// Square layers with one input, as one layer.
  [[nodiscard]] Linear fused(std::initializer_list<Projection> projections,
                             std::int64_t width) const;

 private:
  const Context& context_;
  const hub::Checkpoint& checkpoint_;
  std::string prefix_;
};

}  // namespace pinna::nn
