#include "scoring/english.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <sstream>

#include "text/unicode.hpp"

namespace pinna::scoring {
namespace {

using Spellings = std::map<std::string_view, std::string_view>;

const Spellings& whole_words() {
  static const Spellings table{{"mr", "mister"},
                               {"mrs", "missus"},
                               {"dr", "doctor"},
                               {"prof", "professor"},
                               {"st", "saint"},
                               {"jr", "junior"},
                               {"sr", "senior"},
                               {"capt", "captain"},
                               {"col", "colonel"},
                               {"gen", "general"},
                               {"lt", "lieutenant"},
                               {"sgt", "sergeant"},
                               {"gov", "governor"},
                               {"sen", "senator"},
                               {"rev", "reverend"},
                               {"mt", "mount"},
                               {"vs", "versus"},
                               {"etc", "et cetera"},
                               {"ok", "okay"},
                               {"can't", "can not"},
                               {"cannot", "can not"},
                               {"won't", "will not"},
                               {"shan't", "shall not"},
                               {"ain't", "aint"},
                               {"let's", "let us"},
                               {"gonna", "going to"},
                               {"wanna", "want to"},
                               {"gotta", "got to"},
                               {"uh", ""},
                               {"um", ""},
                               {"er", ""},
                               {"erm", ""},
                               {"hm", ""},
                               {"hmm", ""},
                               {"mm", ""},
                               {"mhm", ""}};
  return table;
}

bool is_digit(char32_t character) {
  return character >= U'0' && character <= U'9';
}

// Tags such as [music] and <unk> are not speech.
std::u32string without_tags(std::u32string text) {
  for (std::size_t at = 0; (at = text.find_first_of(U"[<", at)) != std::u32string::npos; ++at) {
    constexpr std::size_t kLongestTag = 40;
    const std::size_t length = text.substr(at, kLongestTag).find(text[at] == U'[' ? U']' : U'>');
    if (length != std::u32string::npos) text.replace(at, length + 1, length + 1, U' ');
  }
  return text;
}

// Strips punctuation, but keeps apostrophes within words, decimal points and currency signs.
std::string spaced_words(const std::u32string& text) {
  const auto at = [&](std::size_t i) { return i < text.size() ? text[i] : U' '; };
  std::u32string kept;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char32_t character = text[i];
    const bool in_number = is_digit(at(i - 1)) && is_digit(at(i + 1));
    if (character == U',' && in_number && is_digit(at(i + 2)) && is_digit(at(i + 3)) &&
        !is_digit(at(i + 4))) {
      continue;
    }
    if (text::is_word_character(character) || (character == U'.' && in_number) ||
        (character == U'\'' && text::is_word_character(at(i - 1)) && text::is_letter(at(i + 1)))) {
      kept += character;
    } else if (std::u32string_view(U"$£€").find(character) != std::u32string_view::npos) {
      kept += {U' ', character, U' '};
    } else {
      kept += character == U'%' ? U" percent " : (character == U'&' ? U" and " : U" ");
    }
  }
  return text::encode_utf8(kept);
}

std::string expanded(std::string word, std::string_view next) {
  constexpr auto kPronouns = std::to_array<std::string_view>(
      {"it", "he", "she", "that", "there", "here", "what", "who", "where", "how"});
  if (const auto found = whole_words().find(word); found != whole_words().end()) {
    return std::string(found->second);
  }
  const bool is_perfect = next == "been" || next == "got" || next == "better";
  const auto endings = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"n't", " not"},
       {"'re", " are"},
       {"'ve", " have"},
       {"'ll", " will"},
       {"'m", " am"},
       {"'d", is_perfect ? " had" : " would"},
       {"'s", is_perfect && next != "better" ? " has" : " is"}});
  for (const auto& [ending, full] : endings) {
    if (!word.ends_with(ending)) continue;
    const std::string stem = word.substr(0, word.size() - ending.size());
    if (ending != "'s" || std::ranges::count(kPronouns, stem) > 0) return stem + std::string(full);
  }
  std::erase(word, '\'');
  return word;
}

Words split_at_spaces(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace

Words english_words(std::string_view folded) {
  const Words written = split_at_spaces(spaced_words(without_tags(text::decode_utf8(folded))));
  std::string full;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const std::string next = i + 1 < written.size() ? written[i + 1] : "";
    full += written[i] == "per" && next == "cent" ? "per" : expanded(written[i], next) + ' ';
  }
  return with_numerals(split_at_spaces(full));
}

}  // namespace pinna::scoring
