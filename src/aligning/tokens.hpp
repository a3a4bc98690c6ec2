#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aligning/script.hpp"

namespace pinna::aligning {

/// The unit in which two texts are compared: a word, a part of a hyphenated word, a digit, or a
/// character of a script without spaces. So "555", "5-5-5" and "five five five" are the same.
struct Token {
  std::string_view text;   ///< Empty for a later digit of a number that is spelled out.
  std::size_t source = 0;  ///< The index of the line, segment or word that it is a part of.
  float weight = 0;        ///< How long it takes to say, in letters. 0 for punctuation.
  bool starts_word = false;
  bool starts_sentence = false;
};

/// The tokens of texts that must outlive them.
struct Tokens {
  /// Appends the tokens of one more source.
  void add(std::string_view text, std::size_t source, bool starts_sentence);
  /// The text of the tokens from `first` to `end`, with the spacing that it has in each source.
  [[nodiscard]] std::string text(std::size_t first, std::size_t end) const;
  /// Only the tokens that are said.
  [[nodiscard]] Tokens spoken() const;

  [[nodiscard]] std::size_t size() const { return list.size(); }
  [[nodiscard]] const Token& operator[](std::size_t index) const { return list[index]; }
  /// The end of the text counts as the start of a sentence.
  [[nodiscard]] bool starts_sentence(std::size_t index) const {
    return index == size() || list[index].starts_sentence;
  }

  std::vector<Token> list;
  std::vector<std::u32string> keys;  ///< For each token, the form in which it is compared.
};

/// The first few words, for a message.
std::string opening_of(const Tokens& tokens);

/// A line of verse counts as a sentence.
Tokens tokens_of(const Script& script);

}  // namespace pinna::aligning
