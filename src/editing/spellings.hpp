#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

namespace pinna::editing {

/// Rewrites whole words and phrases, whatever their case. It makes one pass, and the longest match
/// wins.
class Spellings {
 public:
  /// Each rule is "HEARD = WRITTEN", or only a spelling. Throws `invalid_argument` for any other.
  /// A hotword counts as a spelling, unless it may be a common word or has no case of its own.
  explicit Spellings(std::span<const std::string> rules,
                     std::span<const std::string> hotwords = {});

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] std::string operator()(std::string_view text) const;

 private:
  // A phrase as it is compared. The places are in `key`.
  struct Outline {
    void add(std::u32string_view text, std::size_t at);

    std::u32string key;               // The folded characters, without joints and stops.
    std::vector<std::size_t> joints;  // Spaces, hyphens and stops.
    std::vector<std::size_t> stops;   // Full stops and commas.
  };

  struct Entry {
    std::u32string written;
    Outline heard = {};
    std::vector<std::size_t> telling = {};  // The stops without which it could be an ordinary word.
    bool is_capitalised = false;
  };

  struct Hit {
    const Entry* entry = nullptr;
    std::size_t length = 0;
  };

  Spellings() = default;
  void add(std::string_view heard, std::string_view written);
  [[nodiscard]] Hit longest_match(std::u32string_view text, std::size_t first, bool has_case) const;

  std::multimap<std::u32string, Entry> entries_;  // By their keys, in the order of the rules.
};

}  // namespace pinna::editing
