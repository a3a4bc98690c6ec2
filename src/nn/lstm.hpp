#pragma once

#include "nn/weights.hpp"

namespace pinna::nn {

/// One step of an LSTM's layer. The gates are in PyTorch's order: input, forget, cell and output.
struct LstmCell {
  struct State {
    at::Tensor hidden;  ///< [batch, width], as is `cell`.
    at::Tensor cell;
  };

  State operator()(const Context& context, const at::Tensor& input, const State& before) const;

  Linear from_input;
  Linear from_state;
};

/// One layer of an LSTM, in one direction, over whole sequences.
class Lstm {
 public:
  struct Shape {
    std::int64_t layer = 0;
    std::int64_t inputs = 0;
    std::int64_t width = 0;
    bool is_reversed = false;
    Linear::Rounding input_rounding = Linear::Rounding::to_8_bits;
  };

  /// The tensors have PyTorch's names.
  Lstm(const Weights& weights, const Shape& shape);

  /// From [batch, time, inputs] to [batch, time, width].
  at::Tensor operator()(const Context& context, const at::Tensor& input) const;

 private:
  [[nodiscard]] std::string name(const char* kind) const;
  [[nodiscard]] at::Tensor with_aten(const Context& context, const at::Tensor& input) const;

  Shape shape_;
  LstmCell cell_;
};

}  // namespace pinna::nn
