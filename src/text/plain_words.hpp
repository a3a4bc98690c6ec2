#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinna::text {

/// Text as lexicons and n-gram models are matched with it: in lower case, with a space for any
/// punctuation but apostrophes and hyphens, and around each character of a script without spaces.
/// Parts of a character stay as they are, so the pieces of a text may be folded apart.
std::string fold_words(std::string_view bytes);

/// The words of that.
std::vector<std::string> plain_words(std::string_view text);

/// A capital at the start and for the English "I", and lower case elsewhere.
std::string sentence_case(std::string_view text);
/// Whether it has letters of both cases.
bool has_both_cases(std::string_view text);

}  // namespace pinna::text
