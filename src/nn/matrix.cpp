#include "nn/matrix.hpp"

#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <memory>
#include <numeric>

namespace pinna::nn {
namespace {

template <class Stored>
void read_widened(const hub::StoredTensor& tensor, std::int64_t first, std::span<float> out) {
  std::vector<Stored> narrow(out.size());
  tensor.read(first, std::as_writable_bytes(std::span(narrow)));
  std::ranges::copy(narrow, out.begin());
}

// The elements of a tensor that was saved as a view of another.
Matrix gathered(hub::StoredTensor tensor) {
  const hub::Shape shape = std::exchange(
      tensor.shape, {1, static_cast<std::int64_t>(tensor.bytes / tensor.element_bytes())});
  const hub::Shape strides = std::exchange(tensor.strides, {});
  std::vector<float> stored = read_all(stored_matrix(tensor));
  const at::Tensor values = at::from_blob(stored.data(), shape, strides).contiguous();
  return host_matrix(
      {values.const_data_ptr<float>(), values.const_data_ptr<float>() + values.numel()},
      shape.front());
}

}  // namespace

Matrix stored_matrix(const hub::StoredTensor& tensor) {
  if (!tensor.strides.empty()) return gathered(tensor);
  const auto width = static_cast<std::size_t>(std::reduce(
      tensor.shape.begin() + 1, tensor.shape.end(), std::int64_t{1}, std::multiplies()));
  return {static_cast<std::size_t>(tensor.shape.front()), width,
          [tensor, width](std::size_t first_row, std::size_t rows, float* out) {
            const auto first = static_cast<std::int64_t>(first_row * width);
            const std::span values(out, rows * width);
            if (tensor.type == hub::StoredType::f16) {
              read_widened<c10::Half>(tensor, first, values);
            } else if (tensor.type == hub::StoredType::bf16) {
              read_widened<c10::BFloat16>(tensor, first, values);
            } else {
              tensor.read(first, std::as_writable_bytes(values));
            }
          }};
}

Matrix host_matrix(std::vector<float> values, std::size_t rows) {
  const std::size_t width = values.size() / rows;
  return {rows, width,
          [held = std::make_shared<std::vector<float>>(std::move(values)), width](
              std::size_t first_row, std::size_t count, float* out) {
            std::copy_n(held->data() + (first_row * width), count * width, out);
          }};
}

Matrix stack(std::vector<Matrix> parts) {
  const std::size_t height = parts.front().outputs;
  const std::size_t width = parts.front().inputs;
  const std::size_t rows = height * parts.size();
  return {rows, width,
          [held = std::move(parts), height, width](std::size_t row, std::size_t count, float* out) {
            for (const std::size_t end = row + count; row < end;) {
              const std::size_t here = std::min(end - row, height - (row % height));
              held[row / height].read(row % height, here, out);
              row += here;
              out += here * width;
            }
          }};
}

Matrix slice_rows(Matrix whole, std::size_t first, std::size_t rows) {
  return {rows, whole.inputs,
          [read = std::move(whole.read), first](std::size_t row, std::size_t count, float* out) {
            read(first + row, count, out);
          }};
}

Matrix transposed(const Matrix& matrix) {
  return {matrix.inputs, matrix.outputs,
          [held = std::make_shared<std::vector<float>>(read_all(matrix)), height = matrix.inputs,
           width = matrix.outputs](std::size_t first_row, std::size_t count, float* out) {
            for (std::size_t k = 0; k < width; ++k) {
              for (std::size_t row = 0; row < count; ++row) {
                out[(row * width) + k] = (*held)[(k * height) + first_row + row];
              }
            }
          }};
}

Matrix scaled(Matrix matrix, float factor) {
  return {matrix.outputs, matrix.inputs,
          [read = std::move(matrix.read), width = matrix.inputs, factor](
              std::size_t row, std::size_t count, float* out) {
            read(row, count, out);
            for (float& value : std::span(out, count * width)) value *= factor;
          }};
}

Matrix taps_first(Matrix weights, std::size_t taps) {
  const std::size_t width = weights.inputs;
  return {weights.outputs, width,
          [read = std::move(weights.read), width, taps](std::size_t row, std::size_t count,
                                                        float* out) {
            read(row, count, out);
            const std::size_t channels = width / taps;
            std::vector<float> stored(width);
            for (; count > 0; --count, out += width) {
              std::copy_n(out, width, stored.begin());
              for (std::size_t tap = 0; tap < taps; ++tap) {
                for (std::size_t c = 0; c < channels; ++c) {
                  out[(tap * channels) + c] = stored[(c * taps) + tap];
                }
              }
            }
          }};
}

std::vector<float> read_all(const Matrix& matrix) {
  std::vector<float> values(matrix.outputs * matrix.inputs);
  matrix.read(0, matrix.outputs, values.data());
  return values;
}

at::Tensor upload(const Context& context, const Matrix& matrix) {
  constexpr std::size_t kPieceValues = 1 << 20;
  at::Tensor whole = context.empty(
      {static_cast<std::int64_t>(matrix.outputs), static_cast<std::int64_t>(matrix.inputs)});
  const std::size_t step = std::max<std::size_t>(1, kPieceValues / matrix.inputs);
  for (std::size_t row = 0; row < matrix.outputs; row += step) {
    const auto piece = read_all(slice_rows(matrix, row, std::min(step, matrix.outputs - row)));
    whole.view(-1)
        .narrow(0, static_cast<std::int64_t>(row * matrix.inputs), std::ssize(piece))
        .copy_(context.upload(piece));
  }
  return whole;
}

}  // namespace pinna::nn
