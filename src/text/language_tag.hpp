#pragma once

#include <string>
#include <string_view>

#include "text/chinese.hpp"

namespace pinna::text {

/// Such as "de", "German", "pt-BR" or "zh_Hant", in any letter case. A region counts only for its
/// script.
struct LanguageTag {
  explicit LanguageTag(std::string_view tag);

  std::string code;
  ChineseScript script = ChineseScript::any;
};

/// A small letter that a text in this language can hardly do without.
std::string_view typical_letter(std::string_view code);

}  // namespace pinna::text
