#include <algorithm>

#include "base/strings.hpp"
#include "pinna/evaluation.hpp"
#include "scoring/english.hpp"
#include "text/unicode.hpp"

namespace pinna {
namespace {

std::string single_spaced(std::u32string_view characters, bool joins_unspaced) {
  std::u32string kept;
  bool has_gap = false;
  for (const char32_t character : characters) {
    if (text::is_space(character)) {
      has_gap = !kept.empty();
      continue;
    }
    if (std::exchange(has_gap, false) &&
        !(joins_unspaced && text::is_unspaced(character) && text::is_unspaced(kept.back()))) {
      kept += U' ';
    }
    kept += character;
  }
  return text::encode_utf8(kept);
}

}  // namespace

std::string_view to_string(Normalizer normalizer) noexcept {
  if (normalizer == Normalizer::none) return "none";
  return normalizer == Normalizer::basic ? "basic" : "english";
}

std::string normalize(std::string_view text, Normalizer normalizer) {
  if (normalizer == Normalizer::none) return single_spaced(text::decode_utf8(text), false);
  std::u32string characters = text::decode_utf8(text::case_folded(text::on_one_line(text)));
  std::ranges::replace_if(characters, [](char32_t c) { return c == U'’' || c == U'ʼ'; }, U'\'');
  if (normalizer == Normalizer::english) {
    return join(scoring::english_words(text::encode_utf8(characters)), " ");
  }
  std::erase(characters, U'\'');
  std::ranges::replace_if(characters, std::not_fn(text::is_word_character), U' ');
  return single_spaced(characters, true);
}

}  // namespace pinna
