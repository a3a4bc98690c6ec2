#pragma once

#include "nn/context.hpp"
#include "nn/matrix.hpp"

namespace pinna::nn {

/// Looks rows up in a table. With kernels the table stays in its file, as few rows are ever needed.
class Embedding {
 public:
  /// `loaded` is the table on the device, if a layer with tied weights has already uploaded it.
  Embedding(const Context& context, Matrix table, at::Tensor loaded = {});

  /// `rows` are 64-bit indices on the context's device.
  at::Tensor operator()(const Context& context, const at::Tensor& rows) const;
  [[nodiscard]] std::int64_t width() const { return static_cast<std::int64_t>(table_.inputs); }

 private:
  Matrix table_;
  at::Tensor loaded_;
};

}  // namespace pinna::nn
