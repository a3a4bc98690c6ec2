#include "nn/lstm.hpp"

#include <ATen/ops/lstm_cell.h>
#include <ATen/ops/stack.h>

#include "base/strings.hpp"
#include "kernels/lstm.hpp"

namespace pinna::nn {

LstmCell::State LstmCell::operator()(const Context& context, const at::Tensor& input,
                                     const State& before) const {
  if (context.cpu() == nullptr) {
    auto [hidden, cell] = at::lstm_cell(input, {before.hidden, before.cell}, from_input.tensor(),
                                        from_state.tensor(), from_input.bias(), from_state.bias());
    return {std::move(hidden), std::move(cell)};
  }
  const at::Tensor recalled = from_state(context, before.hidden);
  // Each gate is a strided view, so ATen processes it row by row, identically in any batch.
  const auto gates = from_input(context, input, {.residual = &recalled}).chunk(4, 1);
  const at::Tensor cell =
      gates[1].sigmoid_().mul_(before.cell).add_(gates[0].sigmoid_().mul_(gates[2].tanh_()));
  return {gates[3].sigmoid_().mul_(gates[2].copy_(cell).tanh_()), cell};
}

Lstm::Lstm(const Weights& weights, const Shape& shape)
    : shape_(shape),
      cell_{{weights.context(), weights.matrix(name("weight_ih"), {4 * shape.width, shape.inputs}),
             weights.values(name("bias_ih"), {4 * shape.width}), shape.input_rounding},
            {weights.context(), weights.matrix(name("weight_hh"), {4 * shape.width, shape.width}),
             weights.values(name("bias_hh"), {4 * shape.width}), Linear::Rounding::to_8_bits}} {}

std::string Lstm::name(const char* kind) const {
  return concat(kind, "_l", shape_.layer, shape_.is_reversed ? "_reverse" : "");
}

// Runs cell by cell: cuDNN's LSTM warns at every call unless it laid out the weights itself.
at::Tensor Lstm::with_aten(const Context& context, const at::Tensor& input) const {
  const std::int64_t time = input.size(1);
  const at::Tensor steps = input.transpose(0, 1).contiguous();
  std::vector<at::Tensor> outputs(time);
  const at::Tensor zeros = context.empty({input.size(0), shape_.width}).zero_();
  LstmCell::State state{zeros, zeros};
  for (std::int64_t i = 0; i < time; ++i) {
    const std::int64_t step = shape_.is_reversed ? time - 1 - i : i;
    state = cell_(context, steps[step], state);
    outputs[step] = state.hidden;
  }
  return at::stack(outputs, 1);
}

at::Tensor Lstm::operator()(const Context& context, const at::Tensor& input) const {
  if (context.cpu() == nullptr) return with_aten(context, input);
  const std::size_t batch = input.size(0);
  const std::size_t time = input.size(1);
  const std::size_t width = shape_.width;
  at::Tensor output = context.empty({input.size(0), input.size(1), shape_.width});
  std::vector<float> hidden(batch * width);
  std::vector<float> cell(batch * width);
  std::vector<float> gates(batch * 4 * width);
  const at::Tensor ahead = cell_.from_input(context, input.transpose(0, 1));
  for (std::size_t i = 0; i < time; ++i) {
    const std::size_t step = shape_.is_reversed ? time - 1 - i : i;
    cell_.from_state.on_rows(*context.cpu(), hidden.data(), batch, gates.data(),
                             ahead.const_data_ptr<float>() + (step * gates.size()));
    for (std::size_t row = 0; row < batch; ++row) {
      kernels::lstm_cell(context.cpu()->isa(), &gates[row * 4 * width], width, &cell[row * width],
                         &hidden[row * width]);
      std::copy_n(&hidden[row * width], width,
                  output.mutable_data_ptr<float>() + (((row * time) + step) * width));
    }
  }
  return output;
}

}  // namespace pinna::nn
