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
  struct Entry {
    std::u32string written;
    std::vector<std::size_t> joints;  // Where in the key a space or a hyphen may be.
    bool takes_marks = false;         // Commas and full stops may be there too.
  };

  void add(std::string_view heard, std::string_view written);
  [[nodiscard]] std::pair<const Entry*, std::size_t> longest_match(std::u32string_view rest) const;

  std::map<std::u32string, Entry> entries_;  // By their folded characters, without joints.
};

}  // namespace pinna::editing
