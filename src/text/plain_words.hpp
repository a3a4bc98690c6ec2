#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinna::text {

/// Normalises text for lookup in lexicons and n-gram models: lower-cases it, replaces punctuation
/// other than apostrophes and hyphens with spaces, and puts spaces around each character of a
/// script without spaces. Partial UTF-8 characters are kept, so tokens can be folded one by one.
std::string fold_words(std::string_view bytes);

/// The result of `fold_words`, split at spaces.
std::vector<std::string> plain_words(std::string_view text);

/// Capitalises the first letter and the English "I", and lower-cases the rest.
std::string sentence_case(std::string_view text);
/// Whether `text` has both upper-case and lower-case letters.
bool has_both_cases(std::string_view text);

}  // namespace pinna::text
