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

/// False if `letters`, in lower case, lack one that the language cannot do without.
bool can_write(std::string_view letters, std::string_view language);

}  // namespace pinna::text
