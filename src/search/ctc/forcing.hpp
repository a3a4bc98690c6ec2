#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace pinna::search {

/// Where a word was found, in frames.
struct ForcedWord {
  std::size_t first = 0;
  std::size_t end = 0;
  double probability = 0;  ///< The mean over its tokens.
};

/// Finds the likeliest times of given words in a CTC model's scores. It tries every way to spell
/// them with the model's tokens, and ignores case, spaces and punctuation. A letter that the model
/// cannot write, such as a digit, matches any speech.
class Forcing {
 public:
  explicit Forcing(std::span<const std::string> spellings);

  /// Whether the model has tokens for most of the words' letters, digits aside.
  [[nodiscard]] bool can_spell(std::span<const std::u32string> words) const;

  /// `logits` is [frame][token]. Each word is as `text::letters_of` gives it, and is not empty.
  /// Returns nullopt if the frames are too few for the words.
  [[nodiscard]] std::optional<std::vector<ForcedWord>> force(
      std::span<const float> logits, std::span<const std::u32string> words) const;

 private:
  struct Lattice;
  [[nodiscard]] Lattice spell(std::span<const std::u32string> words) const;

  std::size_t width_;
  std::size_t longest_ = 0;
  /// The tokens that spell each run of letters. Those without letters count as the blank.
  std::unordered_map<std::u32string, std::vector<std::int32_t>> tokens_;
};

}  // namespace pinna::search
