#include "pinna/messages.hpp"

#include <algorithm>
#include <iomanip>
#include <numeric>

#include "base/strings.hpp"

namespace pinna {
namespace {

// Edit distance in which swapping adjacent characters costs 1. Ignores case, and treats _ as -.
std::size_t typo_distance(std::string_view typed, std::string_view meant) {
  const auto same = [&](std::size_t i, std::size_t j) {
    const auto plain = [](char c) {
      return c == '_' ? '-' : std::tolower(c, std::locale::classic());
    };
    return plain(typed[i - 1]) == plain(meant[j - 1]);
  };
  std::vector edits(typed.size() + 1, std::vector<std::size_t>(meant.size() + 1));
  std::iota(edits[0].begin(), edits[0].end(), 0);
  for (std::size_t i = 1; i <= typed.size(); ++i) {
    edits[i][0] = i;
    for (std::size_t j = 1; j <= meant.size(); ++j) {
      edits[i][j] = std::min(
          {edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](std::size_t at) {
      return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
    };
    const bool is_upper_control = byte(i) == 0xC2 && byte(i + 1) >= 0x80 && byte(i + 1) < 0xA0;
    if (is_upper_control) ++i;
    if (text[i] == '\n') {
      shown += "\\n";
    } else if (is_upper_control || byte(i) < ' ' || byte(i) == 0x7F) {
      shown += concat("\\x", std::hex, std::setfill('0'), std::setw(2), byte(i));
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string nearest_name(std::string_view word, std::span<const std::string> known) {
  constexpr std::size_t kLongestWord = 200;
  if (word.size() > kLongestWord) return {};
  std::string nearest;
  std::size_t fewest = word.size() < 8 ? 2 : 3;
  for (const std::string& name : known) {
    if (const std::size_t edits = typo_distance(word, name); edits < fewest) {
      fewest = edits;
      nearest = name;
    }
  }
  return nearest;
}

std::string did_you_mean(std::string_view word, std::span<const std::string> known) {
  const std::string name = nearest_name(word, known);
  return name.empty() || name == word ? "" : "; did you mean " + name + '?';
}

}  // namespace pinna
