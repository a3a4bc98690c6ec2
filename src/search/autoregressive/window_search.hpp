#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "search/autoregressive/alignment.hpp"
#include "search/query.hpp"
#include "search/tokens.hpp"

namespace pinna::search {

/// An alignment that a device may still be computing. Calling it waits for the result.
using PendingAlignment = std::function<Alignment()>;

/// Runs `tokens` through the decoder, in the window's first sequence, and aligns them with the
/// first `frames` frames of the encoder's output.
using Aligner =
    std::function<PendingAlignment(std::span<const std::int32_t> tokens, std::size_t frames)>;

/// The decoding of one window by an autoregressive model. At each step, the decoder reads `feeds()`
/// and answers their queries, so the search holds no tensor.
class WindowSearch {
 public:
  virtual ~WindowSearch() = default;

  /// Empty once the search has finished.
  [[nodiscard]] virtual const std::vector<Feed>& feeds() const = 0;
  /// Takes an answer for each feed. The forks must be applied before the next feeds are read.
  virtual std::vector<Fork> advance(std::span<const Answer> answers) = 0;

  /// Returns, at most once, a language that was detected surely enough for the whole recording.
  virtual std::optional<std::string> take_sure_language() = 0;

  /// Called once after the last step, while the window still has its slot in the KV cache. Returns
  /// whether it asked for any alignment.
  virtual bool start_aligning(const Aligner& align) = 0;
  virtual WindowResult take_result() = 0;
};

}  // namespace pinna::search
