#include "text/punctuation.hpp"

#include "text/unicode.hpp"

namespace pinna::text {

Closing closing_of(std::string_view word) {
  constexpr std::u32string_view kClosers = U"\"')]»”’」』） ";
  constexpr std::u32string_view kStops = U".!?…。！？؟।";
  constexpr std::u32string_view kCommas = U",;:—–、，；：،";
  const std::u32string characters = decode_utf8(word);
  const std::size_t last = characters.find_last_not_of(kClosers);
  if (last == std::u32string::npos) return Closing::none;
  if (kCommas.find(characters[last]) != std::u32string_view::npos) return Closing::clause;
  if (kStops.find(characters[last]) == std::u32string_view::npos) return Closing::none;
  // A title or an initial is short and capitalised, ends in a full stop, and has no vowel.
  const bool is_title = word.size() <= 4 && word.ends_with('.') && word[0] >= 'A' &&
                        word[0] <= 'Z' &&
                        word.find_first_of("aeiouyAEIOUY") == std::string_view::npos;
  return is_title ? Closing::title : Closing::sentence;
}

}  // namespace pinna::text
