#pragma once

#include "search/autoregressive/window_search.hpp"
#include "search/whisper/search.hpp"
#include "search/window_options.hpp"

namespace pinna::search {

/// Decodes one window with Whisper, and adds the language and the word times to the result.
class WhisperWindow final : public WindowSearch {
 public:
  /// All arguments must outlive this object.
  WhisperWindow(const WhisperRules& rules, const WindowOptions& options,
                std::span<const float> samples, std::span<const Speech> speech);

  [[nodiscard]] const std::vector<Feed>& feeds() const override { return search_.feeds(); }
  std::vector<Fork> advance(std::span<const Answer> answers) override {
    return search_.advance(answers);
  }
  std::optional<std::string> take_sure_language() override;
  bool start_aligning(const Aligner& align) override;
  WindowResult take_result() override;

 private:
  [[nodiscard]] std::string language() const;

  const WhisperRules& rules_;
  const WindowOptions& options_;
  std::span<const Speech> speech_;
  double duration_;
  bool is_aligned_;
  WhisperSearch search_;
  bool owes_language_;
  WindowResult result_;
  std::vector<PendingAlignment> alignments_;  // One for each text of the result.
};

}  // namespace pinna::search
