#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/memo.hpp"
#include "search/whisper/rules.hpp"
#include "search/window_options.hpp"
#include "text/byte_pairs.hpp"

namespace pinna::search {

/// Puts a prompt and hotwords into a byte-level vocabulary's tokens. Thread-safe.
class WhisperSteering {
 public:
  /// `rules` must outlive it. The tokenizer's merges are read from their folder on first need.
  WhisperSteering(const WhisperRules& rules, std::filesystem::path tokenizer)
      : rules_(rules), tokenizer_(std::move(tokenizer)) {}

  void apply(const TranscribeOptions& options, WindowOptions& window) const;

 private:
  [[nodiscard]] const text::BytePairEncoder& encoder() const;
  [[nodiscard]] std::vector<std::int32_t> prompt(const std::string& text) const;
  [[nodiscard]] std::shared_ptr<const Bias> bias(const TranscribeOptions& options) const;

  const WhisperRules& rules_;
  std::filesystem::path tokenizer_;
  // Made on first need. The hotwords are kept because the recordings of a corpus share one list.
  mutable std::mutex mutex_;
  mutable std::vector<std::string> spellings_;
  mutable std::optional<text::BytePairEncoder> encoder_;
  Memo<std::pair<std::vector<std::string>, double>, std::shared_ptr<const Bias>> hotwords_;
};

}  // namespace pinna::search
