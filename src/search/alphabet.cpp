#include "search/alphabet.hpp"

#include <array>

#include "text/words.hpp"

namespace pinna::search {
namespace {

// In seconds. A full stop with no pause after it may end an abbreviation.
constexpr double kPauseAfterSentence = 0.15;

}  // namespace

bool ends_sentence(std::string_view spelling) {
  return std::ranges::any_of(std::array{".", "?", "!", "\u3002", "\uFF1F", "\uFF01"},
                             [&](const char* mark) { return spelling.ends_with(mark); });
}

std::vector<TimedTokens> group_tokens(const Alphabet& alphabet, std::span<const Token> tokens,
                                      bool split) {
  std::vector<TimedTokens> segments;
  const Token* gap = nullptr;
  for (const Token& token : tokens) {
    const std::string_view spelling = alphabet.spelling(token.id);
    if (spelling == " ") gap = &token;
    if (spelling == " " || spelling.empty()) continue;
    const auto is_apart = [&](const TimedTokens& last) {
      const bool closed = ends_sentence(alphabet.spelling(last.tokens.back().id));
      return split && (gap != nullptr || text::starts_word(spelling)) &&
             token.time.start - last.end >= (closed ? kPauseAfterSentence : kPauseSeconds);
    };
    if (segments.empty() || is_apart(segments.back())) {
      segments.push_back({.start = token.time.start});
    } else if (gap != nullptr && !spelling.starts_with(' ')) {
      segments.back().tokens.push_back(*gap);
    }
    gap = nullptr;
    segments.back().tokens.push_back(token);
    segments.back().end = token.time.end;
  }
  return segments;
}

}  // namespace pinna::search
