#pragma once

#include <cstdint>
#include <vector>

#include "hub/checkpoint.hpp"
#include "kernels/linear.hpp"
#include "nn/context.hpp"

namespace pinna::nn {

/// Weights that are read as they are needed, so that no whole f32 copy of a model ever exists.
struct Matrix : kernels::WeightSource {
  Matrix(std::size_t rows, std::size_t columns, decltype(read) reader)
      : WeightSource{rows, columns, std::move(reader)} {}

  /// If not empty, the matrix is the concatenation of these tensors, times `factor`.
  std::vector<hub::StoredTensor> stored;
  float factor = 1;
};

at::ScalarType scalar_type(hub::StoredType type);

/// The tensor's first dimension gives the rows, and the others are flattened.
Matrix stored_matrix(const hub::StoredTensor& tensor);
Matrix host_matrix(std::vector<float> values, std::size_t rows);

/// The rows of equally large matrices, one below the other.
Matrix stack(std::vector<Matrix> parts);
Matrix slice_rows(Matrix whole, std::size_t first, std::size_t rows);
Matrix columns_of(const Matrix& matrix, const std::vector<std::int64_t>& columns);

/// Unlike the other views, the result keeps the whole matrix in memory.
Matrix transposed(const Matrix& matrix);
Matrix scaled(Matrix matrix, float factor);
/// Reorders a convolution's rows from [channel][tap] to [tap][channel], the order of its input.
Matrix taps_first(Matrix weights, std::size_t taps);

/// Sinusoidal position embeddings: the sines, and then the cosines, of frequencies that fall from 1
/// to 1 / `longest_period`.
Matrix sinusoids(std::int64_t positions, std::int64_t width, double longest_period);

std::vector<float> read_all(const Matrix& matrix);
/// Uploads in the context's type. Tensors in `stored` are transferred in their stored type.
at::Tensor upload(const Context& context, const Matrix& matrix);
/// Like `upload`, but padded with zeros to `Context::aligned` rows and columns.
at::Tensor upload_aligned(const Context& context, const Matrix& matrix);

/// Returns `rows` contiguous, and padded with zeros to `width` in the last dimension.
at::Tensor pad_columns(const at::Tensor& rows, std::int64_t width);

}  // namespace pinna::nn
