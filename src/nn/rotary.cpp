#include "nn/rotary.hpp"

#include <ATen/ops/addcmul.h>
#include <ATen/ops/rms_norm.h>

#include <cmath>

#include "kernels/rotary.hpp"

namespace pinna::nn {

Matrix rotary_table(std::int64_t positions, std::int64_t head_size, double base) {
  const std::int64_t half = head_size / 2;
  std::vector<float> table(positions * 2 * head_size);
  for (std::int64_t d = 0; d < half; ++d) {
    const double frequency = std::pow(base, -static_cast<double>(d) / static_cast<double>(half));
    for (std::int64_t position = 0; position < positions; ++position) {
      const double angle = static_cast<double>(position) * frequency;
      float* row = &table[(position * 2 * head_size) + d];
      row[0] = row[half] = static_cast<float>(std::cos(angle));
      row[3 * half] = static_cast<float>(std::sin(angle));
      row[2 * half] = -row[3 * half];
    }
  }
  return host_matrix(std::move(table), positions);
}

Rotary::Rotary(const Context& context, std::int64_t heads, std::span<const float> gains,
               double epsilon)
    : heads_(heads), epsilon_(epsilon) {
  if (!gains.empty()) gains_ = context.upload(gains).view({heads, -1});
}

void Rotary::operator()(const Context& context, const at::Tensor& qkv,
                        const at::Tensor& factors) const {
  const std::int64_t size = factors.size(1) / 2;
  if (context.cpu() != nullptr) {
    kernels::rotary(*context.cpu(),
                    {.values = qkv.mutable_data_ptr<float>(),
                     .rows = static_cast<std::size_t>(factors.size(0)),
                     .stride = static_cast<std::size_t>(qkv.size(-1)),
                     .heads = {static_cast<std::size_t>(heads_), static_cast<std::size_t>(size)},
                     .factors = factors.const_data_ptr<float>(),
                     .gains = gains_.defined() ? gains_.const_data_ptr<float>() : nullptr,
                     .epsilon = static_cast<float>(epsilon_)});
    return;
  }
  at::Tensor heads =
      qkv.view({-1, qkv.size(-1)}).narrow(1, 0, heads_ * size).unflatten(1, {heads_, size});
  const at::Tensor input =
      gains_.defined() ? at::rms_norm(heads, {size}, {}, epsilon_).mul_(gains_) : heads;
  const auto both = factors.unsqueeze(1).chunk(2, 2);
  const at::Tensor partners = input.unflatten(2, {2, -1}).flip(2).flatten(2);
  at::addcmul_out(heads, input.mul(both[0]), partners, both[1]);
}

}  // namespace pinna::nn
