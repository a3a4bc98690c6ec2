#include "nn/matrix.hpp"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <cmath>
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

// A piece bounds the pinned memory, and a task is what one thread reads at a time.
constexpr std::int64_t kPieceValues = 1 << 22;
constexpr std::int64_t kTaskValues = 1 << 18;

using ReadValues = std::function<void(std::int64_t first, std::int64_t count, void* out)>;

// `read` produces values of `type`, in multiples of `unit`. The device converts their type.
void upload_pieces(const Context& context, const at::Tensor& target, at::ScalarType type,
                   std::int64_t unit, float factor, const ReadValues& read) {
  const std::int64_t task = std::max<std::int64_t>(1, kTaskValues / unit) * unit;
  for (const at::Tensor& piece : target.split(task * (kPieceValues / kTaskValues))) {
    const std::int64_t first = piece.storage_offset() - target.storage_offset();
    const at::Tensor landing =
        type == piece.scalar_type() ? piece : at::empty(piece.sizes(), piece.options().dtype(type));
    context.scope().upload_into(landing, [&](const at::Tensor& host) {
      auto* bytes = static_cast<std::byte*>(host.mutable_data_ptr());
      const std::int64_t count = host.numel();
      context.in_parallel(kernels::divide_up(count, task), [&](std::size_t i) {
        const std::int64_t at = static_cast<std::int64_t>(i) * task;
        read(first + at, std::min(task, count - at), bytes + (at * c10::elementSize(type)));
      });
    });
    if (!landing.is_same(piece)) piece.copy_(landing);
    if (factor != 1) piece.mul_(factor);
  }
}

// Pads with zeros to `rows` rows.
at::Tensor upload_with_rows(const Context& context, const Matrix& matrix, std::int64_t rows) {
  const auto height = static_cast<std::int64_t>(matrix.outputs);
  const auto width = static_cast<std::int64_t>(matrix.inputs);
  at::Tensor all = context.empty({rows, width});
  if (rows > height) all.slice(0, height).zero_();
  const at::Tensor whole = all.slice(0, 0, height);
  if (matrix.stored.empty()) {
    upload_pieces(context, whole.view(-1), at::kFloat, width, 1,
                  [&](std::int64_t first, std::int64_t count, void* out) {
                    matrix.read(first / width, count / width, static_cast<float*>(out));
                  });
  }
  for (std::int64_t done = 0; const hub::StoredTensor& part : matrix.stored) {
    const std::int64_t size = c10::multiply_integers(part.shape);
    upload_pieces(context, whole.view(-1).narrow(0, std::exchange(done, done + size), size),
                  scalar_type(part.type), 1, matrix.factor,
                  [&](std::int64_t first, std::int64_t count, void* out) {
                    part.read(first, {static_cast<std::byte*>(out), count * part.element_bytes()});
                  });
  }
  return all;
}

}  // namespace

at::ScalarType scalar_type(hub::StoredType type) {
  if (type == hub::StoredType::f16) return at::kHalf;
  return type == hub::StoredType::bf16 ? at::kBFloat16 : at::kFloat;
}

Matrix stored_matrix(const hub::StoredTensor& tensor) {
  if (!tensor.strides.empty()) return gathered(tensor);
  const auto width = static_cast<std::size_t>(std::reduce(
      tensor.shape.begin() + 1, tensor.shape.end(), std::int64_t{1}, std::multiplies()));
  Matrix matrix{static_cast<std::size_t>(tensor.shape.front()), width,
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
  matrix.stored = {tensor};
  return matrix;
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
  std::vector<hub::StoredTensor> stored;
  if (std::ranges::all_of(parts,
                          [](auto& part) { return !part.stored.empty() && part.factor == 1; })) {
    for (const Matrix& part : parts) std::ranges::copy(part.stored, std::back_inserter(stored));
  }
  Matrix whole{
      rows, width,
      [held = std::move(parts), height, width](std::size_t row, std::size_t count, float* out) {
        for (const std::size_t end = row + count; row < end;) {
          const std::size_t here = std::min(end - row, height - (row % height));
          held[row / height].read(row % height, here, out);
          row += here;
          out += here * width;
        }
      }};
  whole.stored = std::move(stored);
  return whole;
}

Matrix slice_rows(Matrix whole, std::size_t first, std::size_t rows) {
  return {rows, whole.inputs,
          [read = std::move(whole.read), first](std::size_t row, std::size_t count, float* out) {
            read(first + row, count, out);
          }};
}

Matrix columns_of(const Matrix& matrix, const std::vector<std::int64_t>& columns) {
  return {matrix.outputs, columns.size(),
          [matrix, columns](std::size_t first, std::size_t rows, float* out) {
            const std::vector<float> whole = read_all(slice_rows(matrix, first, rows));
            for (std::size_t at = 0; at < whole.size(); at += matrix.inputs) {
              for (const std::int64_t column : columns) *out++ = whole[at + column];
            }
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
  matrix.read = [read = std::move(matrix.read), width = matrix.inputs, factor](
                    std::size_t row, std::size_t count, float* out) {
    read(row, count, out);
    for (float& value : std::span(out, count * width)) value *= factor;
  };
  matrix.factor *= factor;
  return matrix;
}

Matrix taps_first(Matrix weights, std::size_t taps) {
  if (taps == 1) return weights;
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

Matrix sinusoids(std::int64_t positions, std::int64_t width, double longest_period) {
  const std::int64_t half = width / 2;
  std::vector<float> table(positions * width);
  for (std::int64_t d = 0; d < half; ++d) {
    const double frequency =
        std::pow(longest_period, -static_cast<double>(d) / static_cast<double>(half - 1));
    for (std::int64_t position = 0; position < positions; ++position) {
      const double angle = static_cast<double>(position) * frequency;
      table[(position * width) + d] = static_cast<float>(std::sin(angle));
      table[(position * width) + half + d] = static_cast<float>(std::cos(angle));
    }
  }
  return host_matrix(std::move(table), positions);
}

std::vector<float> read_all(const Matrix& matrix) {
  std::vector<float> values(matrix.outputs * matrix.inputs);
  matrix.read(0, matrix.outputs, values.data());
  return values;
}

at::Tensor upload(const Context& context, const Matrix& matrix) {
  return upload_with_rows(context, matrix, static_cast<std::int64_t>(matrix.outputs));
}

at::Tensor upload_aligned(const Context& context, const Matrix& matrix) {
  const at::Tensor rows =
      upload_with_rows(context, matrix, context.aligned(static_cast<std::int64_t>(matrix.outputs)));
  return pad_columns(rows, context.aligned(rows.size(1)));
}

at::Tensor pad_columns(const at::Tensor& rows, std::int64_t width) {
  return rows.size(-1) < width ? at::constant_pad_nd(rows, {0, width - rows.size(-1)})
                               : rows.contiguous();
}

}  // namespace pinna::nn
