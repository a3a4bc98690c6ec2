#include "text/byte_pairs.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/error.hpp"
#include "text/unicode.hpp"

namespace pinna::text {
namespace {

enum class Kind { letter, number, space, other };

Kind kind_at(std::string_view text) {
  const char32_t character = first_character(text).value;
  if (is_letter(character)) return Kind::letter;
  if (is_number(character)) return Kind::number;
  return is_space(character) ? Kind::space : Kind::other;
}

// The bytes of the first word: a contraction, or a run of one kind with the space before it.
std::size_t word_length(std::string_view text) {
  for (const std::string_view ending : {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}) {
    if (text.starts_with(ending)) return ending.size();
  }
  std::size_t end = text.size() > 1 && text[0] == ' ' ? 1 : 0;
  const Kind kind = kind_at(text.substr(end));
  std::size_t last = 0;
  while (end < text.size() && kind_at(text.substr(end)) == kind) {
    last = end;
    end += first_character(text.substr(end)).bytes;
  }
  // A run of spaces leaves its last one to the word after it.
  return kind == Kind::space && end < text.size() && last > 0 ? last : end;
}

}  // namespace

BytePairEncoder::BytePairEncoder(std::span<const std::string> spellings) {
  tokens_.reserve(spellings.size());
  for (std::int32_t token = 0; token < std::ssize(spellings); ++token) {
    tokens_.emplace(spellings[token], token);
  }
}

std::vector<std::int32_t> BytePairEncoder::encode(std::string_view text) const {
  std::vector<std::int32_t> tokens;
  while (!text.empty()) {
    const std::size_t length = word_length(text);
    encode_word(text.substr(0, length), tokens);
    text.remove_prefix(length);
  }
  return tokens;
}

void BytePairEncoder::encode_word(std::string_view word, std::vector<std::int32_t>& out) const {
  constexpr std::int32_t kNone = std::numeric_limits<std::int32_t>::max();
  std::vector<std::size_t> edges(word.size() + 1);
  std::iota(edges.begin(), edges.end(), 0);
  const auto token_of = [&](std::size_t first, std::size_t parts) {
    const auto found = tokens_.find(word.substr(edges[first], edges[first + parts] - edges[first]));
    return found == tokens_.end() ? kNone : found->second;
  };
  std::vector<std::int32_t> pairs(word.size() - 1);
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = token_of(i, 2);
  while (!pairs.empty()) {
    const auto best = std::ranges::min_element(pairs);
    if (*best == kNone) break;
    const auto i = best - pairs.begin();
    pairs.erase(best);
    edges.erase(edges.begin() + i + 1);
    if (i > 0) pairs[i - 1] = token_of(i - 1, 2);
    if (i < std::ssize(pairs)) pairs[i] = token_of(i, 2);
  }
  for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
    if (out.emplace_back(token_of(i, 1)) == kNone) {
      fail(ErrorCode::invalid_argument, "this model's vocabulary cannot spell \"", word, '"');
    }
  }
}

}  // namespace pinna::text
