#include "editing/retime.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "text/unicode.hpp"
#include "text/word_pairs.hpp"
#include "text/words.hpp"

namespace pinna::editing {
namespace {

// In a script without spaces, each character is a word.
std::vector<Word> untimed_words(std::string_view written) {
  std::vector<std::string> characters;
  for (const char32_t character : text::decode_utf8(written))
    characters.push_back(text::encode_utf8({&character, 1}));
  std::vector<Word> words;
  for (auto& word : text::split_words(characters))
    words.push_back({.text = std::move(word.text), .probability = 1});
  return words;
}

void share_time(std::span<Word> words, double start, double end) {
  double letters = 0;
  for (const Word& word : words) letters += static_cast<double>(word.text.size());
  for (double done = 0; Word& word : words) {
    word.start = std::lerp(start, end, done / letters);
    done += static_cast<double>(word.text.size());
    word.end = std::lerp(start, end, done / letters);
  }
}

std::vector<std::u32string> keys_of(std::span<const Word> words) {
  std::vector<std::u32string> keys;
  for (const Word& word : words) keys.push_back(text::letters_of(word.text));
  return keys;
}

// Times the new words from `first` to `end`, which replace no word. They take the pause there, or
// else share the time of a neighbour.
void insert(std::span<Word> words, std::size_t first, std::size_t end, const Segment& segment) {
  constexpr double kShortestWord = 0.08;
  constexpr double kUsualWord = 0.4;
  const auto count = static_cast<double>(end - first);
  double from = first > 0 ? words[first - 1].end : segment.start;
  double to = std::max(end < words.size() ? words[end].start : segment.end, from);
  if (to - from >= kShortestWord * count) {
    from = std::max(from, to - (kUsualWord * count));
  } else if (first > 0) {
    from = words[--first].start;
  } else if (end < words.size()) {
    to = words[end++].end;
  }
  share_time(words.subspan(first, end - first), from, to);
}

}  // namespace

std::string without_spaces(std::string_view text) {
  std::string rest;
  rest.reserve(text.size());
  while (!text.empty()) {
    const auto [character, bytes] = text::first_character(text);
    if (!text::is_space(character)) rest += text.substr(0, bytes);
    text.remove_prefix(bytes);
  }
  return rest;
}

bool words_spell_text(const Segment& segment) {
  std::string_view rest = segment.text;
  for (const Word& word : segment.words) {
    while (!rest.empty() && text::is_space(text::first_character(rest).value))
      rest.remove_prefix(text::first_character(rest).bytes);
    if (word.text.empty() || !rest.starts_with(word.text)) return false;
    rest.remove_prefix(word.text.size());
  }
  return rest.empty();
}

void retime(Segment& segment) {
  if (segment.words.empty() || words_spell_text(segment)) return;
  std::vector<Word> old;
  for (const Word& word : segment.words) {
    std::vector<Word> parts = untimed_words(word.text);
    share_time(parts, word.start, word.end);
    for (Word& part : parts) old.emplace_back(std::move(part)).probability = word.probability;
  }
  std::vector<Word> words = untimed_words(segment.text);
  const auto keys = keys_of(words);
  const auto old_keys = keys_of(old);
  const auto pairs = text::pair_words(keys, old_keys);
  const auto kept = [&](std::size_t i) {
    const auto pair = i < words.size() ? pairs[i] : old.size();
    return pair && (i == words.size() || keys[i] == old_keys[*pair]) ? pair : std::nullopt;
  };
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (const auto pair = kept(i))
      words[i] = {old[*pair].start, old[*pair].end, words[i].text, old[*pair].probability};
  }
  for (std::size_t i = 0, first = 0, first_old = 0; i <= words.size(); ++i) {
    const auto pair = kept(i);
    if (!pair) continue;
    if (first_old < *pair) {
      share_time(std::span(words).subspan(first, i - first), old[first_old].start,
                 old[*pair - 1].end);
    } else if (first < i) {
      insert(words, first, i, segment);
    }
    first = i + 1;
    first_old = *pair + 1;
  }
  for (Word& word : words) word.speaker = segment.speaker;
  segment.words = std::move(words);
}

std::string whole_text(const std::vector<Segment>& segments) {
  std::string whole;
  for (const Segment& segment : segments) {
    const auto tag = segment.tags.find("alignment");
    if (tag != segment.tags.end() && tag->second == "unscripted") continue;
    (whole += text::separator(whole, segment.text)) += segment.text;
  }
  return whole;
}

}  // namespace pinna::editing
