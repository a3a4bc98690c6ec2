#pragma once

#include <set>

#include "aligning/tokens.hpp"

namespace pinna::aligning {

/// Decides which of the lines' `name`s are speakers, and takes those out of the text. A label is
/// not spoken, so `heard` tells one from a sentence with a colon. The `known` names always are
/// labels. A heading that is not spoken is dropped. Afterwards each line has its speaker and
/// channel, and only a last mark has no text.
void settle_labels(Script& script, const Tokens& heard, const std::set<std::string>& known = {});

}  // namespace pinna::aligning
