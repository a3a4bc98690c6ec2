#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "nn/context.hpp"
#include "search/query.hpp"

namespace pinna::nn {

struct CacheShape {
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  std::int64_t width = 0;
  std::int64_t tokens = 0;  ///< The most that a sequence may hold.
  std::int64_t frames = 0;  ///< Of the encoder's output.
};

/// Where one row of a step belongs. The rows of a window are together, and those of a sequence are
/// in the order of their positions.
struct Place {
  std::size_t window = 0;
  std::size_t sequence = 0;
  std::size_t position = 0;
};

/// The tokens of a step, one a row.
struct StepRows {
  std::vector<std::int64_t> tokens;
  std::vector<Place> places;

  void add(Place first, std::span<const std::int32_t> run) {
    tokens.insert(tokens.end(), run.begin(), run.end());
    for (; places.size() < tokens.size(); ++first.position) places.push_back(first);
  }
};

/// A decoder's arithmetic for the rows of a step. It calls the cache's attention.
using StepWork = std::function<at::Tensor(const at::Tensor& tokens, const at::Tensor& positions)>;

/// A decoder's keys and values, in slots that the caller numbers. A window's slot holds those of
/// the encoder's output, once for all the sequences of its beam; a sequence's holds its own.
class DecoderCache {
 public:
  virtual ~DecoderCache() = default;

  virtual void reserve(const Context& context, std::size_t windows, std::size_t sequences) = 0;

  /// `keys_values` is [windows, frames, 2 * width].
  virtual void set_cross(const Context& context, std::int64_t layer,
                         std::span<const std::size_t> windows, const at::Tensor& keys_values) = 0;

  /// No sequence is both copied and overwritten.
  virtual void fork(const Context& context, std::span<const search::Fork> forks) = 0;

  /// Returns what `work` does, a row for each.
  virtual at::Tensor step(const Context& context, const StepRows& rows, const StepWork& work) = 0;
  /// The same as a graph, where the cache can. The rows are of different sequences, and `work` is
  /// always the same and transfers nothing.
  virtual at::Tensor replay_step(const Context& context, const StepRows& rows,
                                 const StepWork& work) {
    return step(context, rows, work);
  }

  /// Stores each row's key and value, and attends. From [rows, 3 * width] to [rows, width].
  virtual at::Tensor self_attention(const Context& context, std::int64_t layer,
                                    const at::Tensor& qkv) = 0;

  virtual at::Tensor cross_attention(const Context& context, std::int64_t layer,
                                     const at::Tensor& queries) = 0;

  /// One head's scores before the softmax, [rows, frames], in a step of one window.
  virtual at::Tensor cross_scores(const Context& context, std::int64_t layer, std::int64_t head,
                                  const at::Tensor& queries) = 0;
};

/// In 8 bits, for the kernels.
std::unique_ptr<DecoderCache> make_packed_cache(const CacheShape& shape);

/// In tensors, for ATen.
std::unique_ptr<DecoderCache> make_tensor_cache(const CacheShape& shape);

inline std::unique_ptr<DecoderCache> make_decoder_cache(const Context& context,
                                                        const CacheShape& shape) {
  return context.cpu() != nullptr ? make_packed_cache(shape) : make_tensor_cache(shape);
}

}  // namespace pinna::nn
