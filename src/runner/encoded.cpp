#include "runner/encoded.hpp"

#include <ATen/ops/empty.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace pinna::runner {
namespace {

constexpr std::array kScalarTypes{at::kFloat, at::kHalf, at::kBFloat16};  // By StoredType.

}  // namespace

Encoded pad_together(const nn::Context& context, std::span<const at::Tensor> rows) {
  Encoded encoded;
  for (const at::Tensor& row : rows) encoded.lengths.push_back(row.size(0));
  if (rows.size() == 1) {
    encoded.states = rows.front().unsqueeze(0);
    return encoded;
  }
  encoded.states =
      context.empty({std::ssize(rows), std::ranges::max(encoded.lengths), rows.front().size(1)})
          .zero_();
  for (std::int64_t i = 0; i < std::ssize(rows); ++i) encoded[i].copy_(rows[i]);
  return encoded;
}

std::vector<engine::Encoding> download(const nn::Context& context, const Encoded& encoded) {
  std::vector<engine::Encoding> encodings;
  for (std::int64_t i = 0; i < std::ssize(encoded.lengths); ++i) {
    const at::Tensor host = context.scope().download(encoded[i]);
    const auto type = std::ranges::find(kScalarTypes, host.scalar_type()) - kScalarTypes.begin();
    const auto* bytes = static_cast<const std::byte*>(host.const_data_ptr());
    encodings.push_back({static_cast<hub::StoredType>(type),
                         host.size(0),
                         host.size(1),
                         {bytes, bytes + host.nbytes()}});
  }
  return encodings;
}

Encoded upload(const nn::Context& context, Windows windows) {
  std::vector<at::Tensor> rows;
  for (const engine::Window* window : windows) {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a batch is all of one stage.
    const auto& [type, frames, width, bytes] = *window->encoding;
    const at::Tensor host =
        at::empty({frames, width}, kScalarTypes.at(static_cast<std::size_t>(type)));
    std::memcpy(host.mutable_data_ptr(), bytes.data(), host.nbytes());
    rows.push_back(context.scope().upload(host.to(context.dtype())));
  }
  return pad_together(context, rows);
}

}  // namespace pinna::runner
