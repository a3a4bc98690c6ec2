#pragma once

#include <string_view>

#include "base/json_file.hpp"

namespace pinna::text {

/// How text is cut into words before any merge.
enum class PreTokenizer {
  gpt2,
  single_digits,  ///< GPT-2's, after each digit has been set apart.
  qwen2,
};

/// Identifies the `pre_tokenizer` of a tokenizer.json, or throws `bad_model`.
PreTokenizer read_pre_tokenizer(const JsonFile& tokenizer);

/// The length in bytes of the first word of a text that is not empty.
std::size_t first_word_length(PreTokenizer kind, std::string_view text);

}  // namespace pinna::text
