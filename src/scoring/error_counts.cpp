#include "scoring/error_counts.hpp"

#include <algorithm>
#include <unordered_map>

#include "scoring/edit_path.hpp"
#include "text/unicode.hpp"

namespace pinna::scoring {
namespace {

std::vector<std::string_view> words_of(std::string_view text, bool splits_unspaced) {
  std::vector<std::string_view> words;
  bool goes_on = false;
  for (std::size_t at = 0; at < text.size();) {
    const auto [character, bytes] = text::first_character(text.substr(at));
    const bool is_alone = splits_unspaced && text::is_unspaced(character);
    if (character != U' ') {
      const bool joins =
          (goes_on && !is_alone) || (at > 0 && text[at - 1] != ' ' && text::is_mark(character));
      const std::size_t before = joins ? words.back().size() : 0;
      if (joins) words.pop_back();
      words.push_back(text.substr(at - before, before + bytes));
    }
    goes_on = character != U' ' && !is_alone;
    at += bytes;
  }
  return words;
}

template <class Items>
std::vector<Edit> path_between(const Items& reference, const Items& hypothesis) {
  std::unordered_map<typename Items::value_type, std::uint32_t> alphabet;
  const auto numbered = [&](const Items& items) {
    std::vector<std::uint32_t> symbols(items.size());
    std::ranges::transform(items, symbols.begin(), [&](auto item) {
      return alphabet.try_emplace(item, alphabet.size()).first->second;
    });
    return symbols;
  };
  const auto from = numbered(reference);
  const auto to = numbered(hypothesis);
  return edit_path(from, to, alphabet.size());
}

ErrorCounts count_edits(const std::vector<Edit>& path) {
  const auto count = [&](Edit edit) {
    return static_cast<std::size_t>(std::ranges::count(path, edit));
  };
  return {count(Edit::substitution), count(Edit::deletion), count(Edit::insertion),
          path.size() - count(Edit::insertion)};
}

}  // namespace

ScoredRow score_words(std::string_view reference, std::string_view hypothesis,
                      Normalizer normalizer) {
  const auto truth = words_of(reference, normalizer != Normalizer::none);
  const auto words = words_of(hypothesis, normalizer != Normalizer::none);
  const auto path = path_between(truth, words);
  ScoredRow row{.words = count_edits(path)};
  auto said = truth.begin();
  auto written = words.begin();
  for (const Edit edit : path) {
    row.alignment.push_back({std::string(edit == Edit::insertion ? "" : *said++),
                             std::string(edit == Edit::deletion ? "" : *written++)});
  }
  return row;
}

ErrorCounts score_characters(std::string_view reference, std::string_view hypothesis) {
  return count_edits(path_between(text::decode_utf8(reference), text::decode_utf8(hypothesis)));
}

}  // namespace pinna::scoring
