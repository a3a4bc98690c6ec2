#include "editing/retime.hpp"

#include <algorithm>
#include <cmath>

#include "editing/tags.hpp"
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

double length_of(std::span<const Word> words) {
  double letters = 0;
  for (const Word& word : words) letters += spoken_length(word.text);
  return letters;
}

struct Stretch {
  double start;
  double end;
};

// Shares a stretch among words. If it is too short to say them in, it first grows within `room`.
void share_with_room(std::span<Word> words, Stretch own, Stretch room) {
  if (const double letters = length_of(words); own.end - own.start < kFastestLetter * letters) {
    own.end = std::max(own.end, std::min(own.start + (kUsualLetter * letters), room.end));
    own.start = std::min(own.start, std::max(own.end - (kUsualLetter * letters), room.start));
  }
  share_time(words, own.start, own.end);
}

// Times the new words from `first` to `end` by those that they replace. If they are more, they also
// take the gap or the pause at their place.
void time_new_words(std::span<Word> words, std::size_t first, std::size_t end,
                    std::span<const Word> replaced, const Segment& segment,
                    std::span<const Gap> gaps) {
  const std::span added = words.subspan(first, end - first);
  if (added.size() <= replaced.size())
    return share_time(added, replaced.front().start, replaced.back().end);
  Stretch room{first > 0 ? words[first - 1].end : segment.start, segment.end};
  room.end = std::max(end < words.size() ? words[end].start : room.end, room.start);
  const auto gap = std::ranges::find_if(
      gaps, [&](const Gap& each) { return each.end > room.start && each.start < room.end; });
  Stretch own{room.start, room.start};
  if (end < words.size()) own = {room.end, room.end};
  if (!replaced.empty()) own = {replaced.front().start, replaced.back().end};
  if (gap != gaps.end() && (replaced.empty() || added.size() > replaced.size() + 1)) {
    const Stretch open{std::max(gap->start, room.start), std::min(gap->end, room.end)};
    own = replaced.empty() ? open
                           : Stretch{std::min(own.start, open.start), std::max(own.end, open.end)};
    // A few words at a segment's edge leave the rest of a long gap to others.
    const double slowest = 3 * kUsualLetter * length_of(added);
    if (end == words.size()) own.end = std::min(own.end, own.start + slowest);
    if (first == 0) own.start = std::max(own.start, own.end - slowest);
  }
  share_with_room(added, own, room);
}

// Words that could not be said in their time share that of as many neighbours as it takes.
void borrow_time(std::span<Word> words, std::size_t first, std::size_t end,
                 const Segment& segment) {
  const std::size_t count = end - first;
  double letters = length_of(words.subspan(first, count));
  for (bool is_left = true; end - first < words.size() &&
                            words[end - 1].end - words[first].start < kFastestLetter * letters;
       is_left = !is_left) {
    const std::size_t lender = end == words.size() || (is_left && first > 0) ? --first : end++;
    letters += spoken_length(words[lender].text);
  }
  if (end - first == count) return;
  share_with_room(words.subspan(first, end - first), {words[first].start, words[end - 1].end},
                  {segment.start, segment.end});
}

}  // namespace

double spoken_length(std::string_view text) {
  constexpr double kSyllable = 3;
  double letters = 1;
  for (const char32_t character : text::decode_utf8(text))
    letters += text::is_unspaced(character) ? kSyllable : 1;
  return letters;
}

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

void retime(Segment& segment, std::span<const Gap> gaps) {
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
  std::vector<std::pair<std::size_t, std::size_t>> grown;
  for (std::size_t i = 0, first = 0, first_old = 0; i <= words.size(); ++i) {
    const auto pair = kept(i);
    if (!pair) continue;
    const auto replaced = std::span(old).subspan(first_old, *pair - first_old);
    if (first < i) time_new_words(words, first, i, replaced, segment, gaps);
    if (i - first > replaced.size()) grown.emplace_back(first, i);
    first = i + 1;
    first_old = *pair + 1;
  }
  for (const auto& [first, end] : grown) borrow_time(words, first, end, segment);
  for (Word& word : words) word.speaker = segment.speaker;
  segment.words = std::move(words);
}

std::string whole_text(const std::vector<Segment>& segments) {
  std::string whole;
  for (const Segment& segment : segments) {
    if (is_unscripted(segment)) continue;
    const std::string_view breaks = whole.empty() ? "" : breaks_before(segment);
    (whole += breaks.empty() ? text::separator(whole, segment.text) : breaks) += segment.text;
  }
  return whole;
}

}  // namespace pinna::editing
