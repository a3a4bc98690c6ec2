#include "text/language_tag.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "text/language_names.hpp"
#include "text/unicode.hpp"

namespace pinna::text {

LanguageTag::LanguageTag(std::string_view tag) {
  std::string parts = lower_case(tag) + '-';
  std::ranges::replace(parts, '_', '-');
  code = code_for_name(parts.substr(0, parts.find('-')));
  const auto has = [&](std::initializer_list<const char*> subtags) {
    return std::ranges::any_of(subtags, [&](const char* subtag) {
      return parts.find(concat('-', subtag, '-')) != std::string::npos;
    });
  };
  if (code != "zh" && code != "yue") return;
  if (has({"cn", "sg", "my", "hans"})) script = ChineseScript::simplified;
  if (has({"hant"}) || (has({"tw", "hk", "mo"}) && !has({"hans"}))) {
    script = ChineseScript::traditional;
  }
}

bool can_write(std::string_view letters, std::string_view language) {
  // A characteristic letter, and the languages that need it. A language with several scripts or
  // spellings has a row for each.
  static constexpr auto kLetters = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"人", " zh yue "},    {"の", " ja "},
       {"이", " ko "},        {"\u0627", " ar fa ur ps sd ug "},
       {"\u05D9", " he yi "}, {"क", " hi mr ne sa "},
       {"ক", " bn as "},      {"ਕ", " pa "},
       {"ક", " gu "},         {"க", " ta "},
       {"క", " te "},         {"ಕ", " kn "},
       {"ക", " ml "},         {"ක", " si "},
       {"ก", " th "},         {"ກ", " lo "},
       {"ក", " km "},         {"က", " my "},
       {"ཀ", " bo "},         {"ა", " ka "},
       {"ա", " hy "},         {"አ", " am ti "},
       {"α", " el "},         {"и", " ru bg "},
       {"ї", " uk "},         {"ў", " be "},
       {"ј", " sr mk "},      {"ғ", " kk tg ba "},
       {"ө", " mn ky tt "},   {"ư", " vi "},
       {"ı", " tr az "},      {"ð", " is fo "},
       {"ノ", " ja "},        {"\u110B", " ko "},
       {"\u3147", " ko "},    {"č", " sr "},
       {"a", " uz "},         {"ў", " uz "},
       {"\u0627", " pa "}});
  const std::string code = canonical_code(language);
  const std::string spaced = concat(' ', code, ' ');
  bool is_listed = false;
  for (const auto& [letter, codes] : kLetters) {
    if (codes.find(spaced) == std::string_view::npos) continue;
    if (letters.find(letter) != std::string_view::npos) return true;
    is_listed = true;
  }
  return !is_listed && (!is_canonical_code(code) || letters.find('a') != std::string_view::npos);
}

}  // namespace pinna::text
