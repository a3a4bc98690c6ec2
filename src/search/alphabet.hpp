#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "search/tokens.hpp"

namespace pinna::search {

/// Letters that a model may emit as its unknown token. Their ids follow the model's own tokens.
inline constexpr std::array<std::string_view, 3> kMissingLetters{"ё", "Ё", "ς"};

/// The shortest gap between words that counts as a pause.
inline constexpr double kPauseSeconds = 0.5;

/// The vocabulary of a frame-synchronous model: CTC or a transducer.
struct Alphabet {
  std::vector<std::string> spellings;
  std::int32_t blank = 0;
  std::int32_t word_break = -1;  ///< The word delimiter token; negative if there is none.
  double frame_seconds = 0;
  std::int32_t unknown = -1;  ///< The unknown token; negative if there is none.

  [[nodiscard]] std::string_view spelling(std::size_t token) const {
    if (token < spellings.size()) return spellings[token];
    return kMissingLetters.at(token - spellings.size());
  }

  [[nodiscard]] Interval time_of(std::int64_t first_frame, std::int64_t end_frame) const {
    return {static_cast<double>(first_frame) * frame_seconds,
            static_cast<double>(end_frame) * frame_seconds};
  }
};

using SplitText = std::function<std::vector<std::int32_t>(std::string_view)>;

/// Splits text into the pieces of a SentencePiece BPE model, up to a character that has no piece.
/// `alphabet` must outlive the result.
SplitText piece_splitter(const Alphabet& alphabet);

bool ends_sentence(std::string_view spelling);

/// Starts a segment after each sentence and each pause between words, if `split` is set.
std::vector<TimedTokens> group_tokens(const Alphabet& alphabet, std::span<const Token> tokens,
                                      bool split);

}  // namespace pinna::search
