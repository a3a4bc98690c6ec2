#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/memo.hpp"
#include "engine/model.hpp"
#include "models/whisper/config.hpp"
#include "text/byte_pairs.hpp"

namespace pinna::whisper {

/// Turns a caller's options into those of a window: languages, the prompt's tokens and hotwords.
/// Thread-safe.
class Steering {
 public:
  explicit Steering(const Config& config) : config_(config) {}

  [[nodiscard]] engine::WindowOptions window_options(const TranscribeOptions& options) const;

 private:
  [[nodiscard]] engine::WindowOptions with_languages(const TranscribeOptions& options) const;
  [[nodiscard]] const text::BytePairEncoder& encoder() const;
  [[nodiscard]] std::vector<std::int32_t> prompt(const std::string& text) const;
  [[nodiscard]] std::shared_ptr<const search::Bias> bias(const TranscribeOptions& options) const;

  const Config& config_;
  // Made on first need. The hotwords are kept because the recordings of a corpus share one list.
  mutable std::mutex mutex_;
  mutable std::vector<std::string> spellings_;
  mutable std::optional<text::BytePairEncoder> encoder_;
  Memo<std::pair<std::vector<std::string>, double>, std::shared_ptr<const search::Bias>> hotwords_;
};

}  // namespace pinna::whisper
