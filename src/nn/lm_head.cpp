#include "nn/lm_head.hpp"

namespace pinna::nn {

LmHead::LmHead(const Context& context, LayerNorm norm, const Matrix& table,
               std::span<const float> bias, std::span<const std::int64_t> outliers)
    : norm_(std::move(norm)),
      projection_(context, table, bias, Linear::Rounding::to_8_bits),
      outliers_(outliers.begin(), outliers.end()) {
  if (context.cpu() == nullptr || outliers_.empty()) return;
  outlier_projection_.emplace(context, columns_of(table, outliers_), std::span<const float>(),
                              Linear::Rounding::forbidden);
}

at::Tensor LmHead::operator()(const Context& context, const at::Tensor& hidden) const {
  if (!outlier_projection_) return projection_(context, hidden, {.norm = &norm_});
  const at::Tensor x = norm_(context, hidden);
  const at::Tensor channels = context.upload(outliers_);
  const at::Tensor exact = (*outlier_projection_)(context, x.index_select(1, channels));
  return projection_(context, x.index_fill_(1, channels, 0), {.residual = &exact});
}

}  // namespace pinna::nn
