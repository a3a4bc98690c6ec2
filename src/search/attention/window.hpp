#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "search/attention/alignment.hpp"
#include "search/attention/search.hpp"
#include "search/window_options.hpp"

namespace pinna::search {

/// One window in an attention decoder: its search, its language and its word times. The network
/// only reads the search's feeds and answers their queries.
class AttentionWindow {
 public:
  /// Calling it waits for the device.
  using PendingAlignment = std::function<Alignment()>;
  /// Reads these tokens into the window's first sequence, and aligns them with the first `frames`.
  using Reread =
      std::function<PendingAlignment(std::span<const std::int32_t> tokens, std::size_t frames)>;

  /// All of these must outlive it.
  AttentionWindow(const WhisperRules& rules, const WindowOptions& options,
                  std::span<const float> samples, std::span<const Speech> speech);

  [[nodiscard]] const std::vector<Feed>& feeds() const { return search_.feeds(); }
  std::vector<Fork> advance(std::span<const Answer> answers) { return search_.advance(answers); }
  [[nodiscard]] bool finished() const { return search_.finished(); }

  /// Once at most: a language that was detected surely enough for a whole recording.
  std::optional<std::string> take_sure_language();

  /// Once it has finished, this is its last use of the network. False if there is nothing to align.
  bool start_aligning(const Reread& reread);
  WindowResult take_result();

 private:
  [[nodiscard]] std::string language() const;
  [[nodiscard]] std::vector<std::vector<TimedTokens>*> texts();
  void apply(const Alignment& alignment, std::vector<TimedTokens>& segments) const;

  const WhisperRules& rules_;
  const WindowOptions& options_;
  std::span<const Speech> speech_;
  double duration_;
  bool is_aligned_;
  WhisperSearch search_;
  bool owes_language_;
  WindowResult result_;
  std::vector<PendingAlignment> alignments_;  // Of `texts()`.
};

}  // namespace pinna::search
