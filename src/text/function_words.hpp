// The small words that hold a phrase together, by language.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace pinna::text {

enum class WordRole {
  content,
  determiner,   ///< An article, a possessive or a title.
  preposition,  ///< In Chinese, also a verb that is used as one.
  conjunction,  ///< Also a relative pronoun.
  leaning,      ///< Mostly stands before its verb or noun: a pronoun, an auxiliary or a negation.
  particle,     ///< Belongs to the word before it, as a postposition does.
};

class FunctionWords {
 public:
  /// Returns the words of the language with this code, or null if it has no list.
  static const FunctionWords* of(std::string_view language);
  /// Returns the list that has the most of `words`, or null if none has a fifth of them.
  static const FunctionWords* commonest_in(std::span<const std::string_view> words);

  /// Ignores the word's case and the punctuation around it.
  [[nodiscard]] WordRole role_of(std::string_view word) const;

 private:
  static std::span<const FunctionWords> all();

  std::string_view codes_;
  std::unordered_map<std::u32string, WordRole> roles_;
};

}  // namespace pinna::text
