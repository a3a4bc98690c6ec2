#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/pre_tokenizers.hpp"

namespace pinna::text {

struct Merges {
  /// Pairs of tokens, as bytes, in the order in which they are merged.
  std::vector<std::pair<std::string, std::string>> pairs = {};
  PreTokenizer pre_tokenizer = PreTokenizer::gpt2;
  bool composes = false;  ///< Text is first put in Unicode's form NFC.
};

/// Reads them from a folder's tokenizer.json, or else from its merges.txt. They are empty if it has
/// neither list. Throws `bad_model` for a tokenizer that is not byte-level, or cuts words
/// otherwise.
Merges read_merges(const std::filesystem::path& folder);

/// Encodes text as Hugging Face's byte-level BPE does, except that text which looks like a control
/// token stays text, and that no space is added before it.
class BytePairEncoder {
 public:
  /// `spellings` holds the bytes of each text token, and must outlive the encoder. Without
  /// `merges`, the lower token is merged first, as in tiktoken.
  explicit BytePairEncoder(std::span<const std::string> spellings, const Merges& merges = {});

  /// Throws `invalid_argument` for a byte that the vocabulary cannot spell.
  [[nodiscard]] std::vector<std::int32_t> encode(std::string_view text) const;

 private:
  [[nodiscard]] std::int32_t token_of(std::string_view bytes) const;
  [[nodiscard]] std::int32_t rank_of(std::string_view pair, std::size_t split) const;
  void encode_word(std::string_view word, std::vector<std::int32_t>& out) const;

  PreTokenizer pre_tokenizer_;
  bool composes_;
  std::unordered_map<std::string_view, std::int32_t> tokens_;
  std::unordered_map<std::uint64_t, std::int32_t> ranks_;  // By both tokens of a pair.
};

}  // namespace pinna::text
