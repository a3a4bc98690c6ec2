#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace pinna::text {

/// Text to tokens, as GPT-2 and Whisper do it. Their tokens are numbered in the order of merging,
/// so no list of merges is needed. Text that looks like a control token stays text.
class BytePairEncoder {
 public:
  /// `spellings` holds the bytes of each text token, and must outlive the encoder.
  explicit BytePairEncoder(std::span<const std::string> spellings);

  /// Throws `invalid_argument` for a byte that the vocabulary cannot spell.
  [[nodiscard]] std::vector<std::int32_t> encode(std::string_view text) const;

 private:
  void encode_word(std::string_view word, std::vector<std::int32_t>& out) const;

  std::unordered_map<std::string_view, std::int32_t> tokens_;
};

}  // namespace pinna::text
