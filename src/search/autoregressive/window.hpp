#pragma once

#include "search/autoregressive/passes.hpp"
#include "search/timing/alignment.hpp"
#include "search/window_options.hpp"

namespace pinna::search {

/// An alignment that a device may still be computing. Calling it waits for the result.
using PendingAlignment = std::function<Alignment()>;

/// Runs `tokens` through the decoder, in the window's first sequence, and aligns them with the
/// first `frames` frames of the encoder's output.
using AlignText =
    std::function<PendingAlignment(std::span<const std::int32_t> tokens, std::size_t frames)>;

/// Decodes one window, and adds the language and the word times to the result. At each step, the
/// decoder reads `feeds()` and answers their queries, so the search holds no tensor.
class AutoregressiveWindow {
 public:
  /// All arguments must outlive this object.
  AutoregressiveWindow(const DecoderRules& rules, const WindowOptions& options,
                       std::span<const float> samples, std::span<const Speech> speech);

  /// Empty once the search has finished.
  [[nodiscard]] const std::vector<Feed>& feeds() const { return search_.feeds(); }
  /// Takes an answer for each feed. The forks must be applied before the next feeds are read.
  std::vector<Fork> advance(std::span<const Answer> answers) { return search_.advance(answers); }

  /// Returns, at most once, a language that was detected surely enough for the whole recording.
  std::optional<std::string> take_sure_language();

  /// Called once after the last step, while the window still has its slot in the KV cache. Returns
  /// whether it asked for any alignment.
  bool start_aligning(const AlignText& align);
  WindowResult take_result();

 private:
  [[nodiscard]] std::string language() const;

  const DecoderRules& rules_;
  const WindowOptions& options_;
  std::span<const Speech> speech_;
  double duration_;
  bool is_aligned_;
  PassSearch search_;
  bool owes_language_;
  WindowResult result_;
  std::vector<PendingAlignment> alignments_;  // One for each text of the result.
};

}  // namespace pinna::search
