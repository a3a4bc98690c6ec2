#include "runner/encoded.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

#include <algorithm>

#include "nn/matrix.hpp"
#include "nn/padding.hpp"

namespace pinna::runner {

at::Tensor through_front_end(const nn::Context& context, Windows windows, std::size_t group,
                             const std::function<at::Tensor(Windows)>& front_end) {
  group = context.batch_limit(group);
  if (windows.size() <= group) return front_end(windows);
  std::vector<at::Tensor> parts;
  for (std::size_t first = 0; first < windows.size(); first += group)
    parts.push_back(front_end(windows.subspan(first, std::min(group, windows.size() - first))));
  return nn::batched(context, std::move(parts));
}

std::vector<inference::Encoding> download(const nn::Context& context, const Encoded& encoded) {
  const at::Tensor host = context.to_host(encoded.states);
  auto type = hub::StoredType::f32;
  for (const auto narrow : {hub::StoredType::f16, hub::StoredType::bf16}) {
    if (nn::scalar_type(narrow) == host.scalar_type()) type = narrow;
  }
  std::vector<inference::Encoding> encodings;
  for (std::int64_t i = 0; i < std::ssize(encoded.lengths); ++i) {
    const at::Tensor row = host[i].narrow(0, 0, encoded.lengths[i]);
    const auto* bytes = static_cast<const std::byte*>(row.const_data_ptr());
    encodings.push_back({type, row.size(0), row.size(1), {bytes, bytes + row.nbytes()}});
  }
  return encodings;
}

Encoded upload(const nn::Context& context, Windows windows) {
  Encoded encoded;
  std::vector<at::Tensor> rows;
  at::ScalarType widest = context.dtype();
  for (const inference::Window* window : windows) {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a batch is all of one stage.
    const auto& [type, frames, width, bytes] = *window->encoding;
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it is only read.
    auto* values = const_cast<std::byte*>(bytes.data());
    rows.push_back(at::from_blob(values, {frames, width}, nn::scalar_type(type)));
    encoded.lengths.push_back(frames);
    widest = c10::promoteTypes(widest, nn::scalar_type(type));
  }
  encoded.states =
      at::empty({std::ssize(rows), std::ranges::max(encoded.lengths), rows.front().size(1)},
                context.options().dtype(widest));
  context.scope().upload_into(encoded.states, [&](const at::Tensor& host) {
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
      host[i].slice(0, 0, encoded.lengths[i]).copy_(rows[i]);
      host[i].slice(0, encoded.lengths[i]).zero_();
    }
  });
  return encoded;
}

}  // namespace pinna::runner
