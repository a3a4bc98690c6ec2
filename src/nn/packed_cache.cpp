#include "nn/packed_cache.hpp"

#include "nn/thinning.hpp"

namespace pinna::nn {

void PackedCache::reserve(std::size_t windows, std::size_t sequences) {
  if (shape_.frames > 0) grow(cross_, windows, shape_.frames);
  cross_rows_.resize(cross_.size());
  grow(self_, sequences, shape_.tokens);
}

void PackedCache::set_cross(const Context& context, std::int64_t layer,
                            std::span<const std::size_t> windows, const at::Tensor& keys_values) {
  const float* values = keys_values.const_data_ptr<float>();
  const std::int64_t rows = keys_values.size(1);
  for (const std::size_t window : windows) {
    cross_rows_[window] = rows;
    kernels::store(*context.cpu(), cross_[window][layer], 0, values, 2 * shape_.width, rows);
    values += 2 * shape_.width * rows;
  }
}

void PackedCache::fork(const Context& context, std::span<const search::Fork> forks) {
  context.cpu()->parallel(forks.size(), [&](std::size_t i, std::size_t /*thread*/) {
    const auto& [from, to, begin, end] = forks[i];
    for (std::int64_t layer = 0; layer < shape_.layers; ++layer) {
      self_[to][layer].copy(self_[from][layer], begin, end);
    }
  });
}

at::Tensor PackedCache::self_attention(const Context& context, std::int64_t layer,
                                       const at::Tensor& qkv) {
  const float* keys_values = qkv.const_data_ptr<float>() + (shape_.groups * shape_.width);
  std::vector<kernels::CacheView> views;
  for (std::size_t first = 0, row = 0; row < places_.size(); first = row) {
    kernels::QuantizedCache& cache = self_[places_[first].sequence][layer];
    for (; row < places_.size() && places_[row].sequence == places_[first].sequence; ++row)
      views.push_back({&cache, places_[row].position + 1});
    kernels::store(*context.cpu(), cache, places_[first].position,
                   keys_values + (first * qkv.size(1)), qkv.size(1), row - first);
  }
  return attend(context, views, qkv, shape_.groups);
}

at::Tensor PackedCache::cross_attention(const Context& context, std::int64_t layer,
                                        const at::Tensor& queries) {
  std::vector<kernels::CacheView> views;
  views.reserve(places_.size());
  for (const Place& place : places_) views.push_back(cross_view(place.window, layer));
  return attend(context, views, queries, 1);
}

at::Tensor PackedCache::cross_scores(const Context& context, std::int64_t layer, std::int64_t head,
                                     const at::Tensor& queries) {
  const std::size_t window = places_.front().window;
  at::Tensor scores = context.empty({queries.size(0), cross_rows_[window]});
  kernels::attention_scores(*context.cpu(), cross_view(window, layer), head,
                            queries.const_data_ptr<float>(), queries.size(0),
                            scores.mutable_data_ptr<float>());
  return scores;
}

void PackedCache::grow(Slots& slots, std::size_t count, std::int64_t positions) const {
  const kernels::Heads heads{static_cast<std::size_t>(shape_.heads),
                             static_cast<std::size_t>(shape_.width / shape_.heads)};
  while (slots.size() < count) {
    auto& layers = slots.emplace_back();
    while (std::ssize(layers) < shape_.layers) layers.emplace_back(heads, positions);
  }
}

kernels::CacheView PackedCache::cross_view(std::size_t window, std::int64_t layer) const {
  const Thinning thinning{cross_rows_[window],
                          shape_.is_thinned ? shape_.frames : cross_rows_[window]};
  return {&cross_[window][layer], static_cast<std::size_t>(thinning.rows), thinning.repeated()};
}

at::Tensor PackedCache::attend(const Context& context, std::span<const kernels::CacheView> views,
                               const at::Tensor& queries, std::int64_t groups) const {
  at::Tensor output = context.empty({std::ssize(views), groups * shape_.width});
  kernels::attend(*context.cpu(), views, queries.const_data_ptr<float>(), queries.size(1),
                  output.mutable_data_ptr<float>(), groups);
  return output;
}

}  // namespace pinna::nn
