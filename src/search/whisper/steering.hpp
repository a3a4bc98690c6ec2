#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "search/hotwords.hpp"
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
  mutable std::mutex mutex_;  // Guards the making of the next two, on first need.
  mutable std::vector<std::string> spellings_;
  mutable std::optional<text::BytePairEncoder> encoder_;
  HotwordCompiler hotwords_;
};

}  // namespace pinna::search
