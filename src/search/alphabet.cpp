#include "search/alphabet.hpp"

#include <array>
#include <unordered_map>

#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::search {
namespace {

using Pieces = std::unordered_map<std::string_view, std::int32_t>;

// Tokenises `text` by merging the piece with the lowest id first, as SentencePiece's BPE models do.
// Stops at a character that has no piece.
std::vector<std::int32_t> pieces_of(const Pieces& pieces, std::string_view text) {
  std::vector<std::string_view> parts;
  for (; !text.empty(); text.remove_prefix(parts.back().size())) {
    parts.push_back(text.substr(0, text::first_character(text).bytes));
  }
  while (true) {
    auto best = pieces.end();
    std::size_t place = 0;
    for (std::size_t i = 1; i < parts.size(); ++i) {
      const auto joined = pieces.find(std::string_view(parts[i - 1].begin(), parts[i].end()));
      if (joined == pieces.end() || (best != pieces.end() && best->second <= joined->second))
        continue;
      best = joined;
      place = i;
    }
    if (best == pieces.end()) break;
    parts[place - 1] = std::string_view(parts[place - 1].begin(), parts[place].end());
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(place));
  }
  std::vector<std::int32_t> tokens;
  for (const std::string_view part : parts) {
    if (!pieces.contains(part)) break;
    tokens.push_back(pieces.at(part));
  }
  return tokens;
}

}  // namespace

SplitText piece_splitter(const Alphabet& alphabet) {
  Pieces pieces;
  for (std::int32_t token = 0; token < std::ssize(alphabet.spellings); ++token) {
    pieces.emplace(alphabet.spellings[token], token);
  }
  return std::bind_front(pieces_of, std::move(pieces));
}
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
