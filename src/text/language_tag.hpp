#pragma once

#include <string>
#include <string_view>

#include "text/chinese.hpp"

namespace pinna::text {

/// A parsed language tag or name, such as "de", "German", "pt-BR" or "zh_Hant", in any letter case.
/// The region is used only to choose a Chinese script.
struct LanguageTag {
  explicit LanguageTag(std::string_view tag);

  std::string code;
  ChineseScript script = ChineseScript::any;
};

/// Returns false if a model's lower-case `letters` lack one that is essential to `language`.
bool can_write(std::string_view letters, std::string_view language);

}  // namespace pinna::text
