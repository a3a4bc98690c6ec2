#include "nn/embedding.hpp"

namespace pinna::nn {

Embedding::Embedding(const Context& context, Matrix table, at::Tensor loaded)
    : table_(std::move(table)), loaded_(std::move(loaded)) {
  if (context.cpu() == nullptr && !loaded_.defined()) loaded_ = upload(context, table_);
}

at::Tensor Embedding::operator()(const Context& context, const at::Tensor& rows) const {
  if (loaded_.defined()) return loaded_.index_select(0, rows);
  at::Tensor output = context.empty({rows.numel(), static_cast<std::int64_t>(table_.inputs)});
  for (std::int64_t i = 0; i < rows.numel(); ++i) {
    table_.read(rows.const_data_ptr<std::int64_t>()[i], 1,
                output.mutable_data_ptr<float>() + (i * table_.inputs));
  }
  return output;
}

}  // namespace pinna::nn
