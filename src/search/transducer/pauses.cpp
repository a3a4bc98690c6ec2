#include "search/transducer/pauses.hpp"

#include <limits>
#include <ranges>
#include <utility>

#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::search {
namespace {

// Punctuation after a space, as in French, counts as a word too.
struct EmittedWord : Interval {
  std::span<Token> letters;     // From the first token to the last with a letter or a digit.
  std::span<Token> marks = {};  // The trailing punctuation.
  bool is_spoken = false;
  bool closes = false;  // It ends a sentence.
  bool precedes_pause = false;
};

std::vector<EmittedWord> emitted_words(const Alphabet& alphabet, std::span<Token> tokens) {
  std::vector<EmittedWord> words;
  bool is_open = false;
  for (Token& token : tokens) {
    const std::string_view spelling = alphabet.spelling(token.id);
    if (text::starts_word(spelling)) is_open = false;
    if (text::trim_spaces(spelling).empty()) continue;
    if (!std::exchange(is_open, true)) words.push_back({token.time, {&token, 1}});
    EmittedWord& word = words.back();
    if (!text::letters_of(spelling).empty()) {
      word.end = token.time.end;
      word.letters = {word.letters.data(), &token + 1};
      word.is_spoken = true;
    }
    word.marks = {std::to_address(word.letters.end()), &token + 1};
    word.closes = ends_sentence(spelling);
  }
  return words;
}

// How many of the words were spoken before the pause.
std::size_t count_before(std::span<const EmittedWord> words, Interval pause) {
  std::size_t count = 0;
  for (; count < words.size(); ++count) {
    const EmittedWord& word = words[count];
    const bool leans_back = word.start + word.end < pause.start + pause.end;
    if (word.start < pause.start) {
      if (word.closes || leans_back) continue;
      break;
    }
    // A sentence that begins in the pause belongs after it, unless it ends there at once.
    if (count == 0 || (words[count - 1].closes && !(leans_back && word.closes))) break;
    if (leans_back && word.start < pause.start + kPauseSeconds) continue;
    // A still later word belongs before the pause only if it ends a sentence, and the speech after
    // the pause has no time for it.
    const bool has_room =
        count + 1 == words.size() || words[count + 1].start >= pause.end + kSpeechSlack;
    if (!word.closes || (word.is_spoken && has_room)) break;
  }
  return count;
}

void part_at(std::span<EmittedWord> words, Interval pause, double frame) {
  const std::size_t count = count_before(words, pause);
  if (count > 0) {
    EmittedWord& last = words[count - 1];
    if (count > 1 && last.start >= pause.start) {
      last.start = std::max(words[count - 2].end, pause.start - (last.end - last.start));
    }
    last.end = std::min(last.end, pause.start + kSpeechSlack);
    last.precedes_pause = true;
  }
  for (double earliest = pause.end - kSpeechSlack; EmittedWord& word : words.subspan(count)) {
    // A word deep inside a pause is speech that the detector missed.
    if (word.end < pause.end - kPauseSeconds) continue;
    word.start = std::max(word.start, earliest);
    earliest = word.start + frame;
    word.end = std::max(word.end, earliest);
  }
}

void retime(const EmittedWord& word) {
  for (Token& token : word.letters) {
    token.time = {std::clamp(token.time.start, word.start, word.end),
                  std::clamp(token.time.end, word.start, word.end)};
  }
  word.letters.front().time.start = word.start;
  word.letters.back().time.end = word.end;
  if (!word.precedes_pause) return;
  for (Token& mark : word.marks) mark.time = {word.end, word.end};
}

}  // namespace

void keep_out_of_pauses(const Alphabet& alphabet, std::span<const Speech> speech,
                        std::span<Token> tokens) {
  if (speech.empty()) return;
  constexpr double kNever = std::numeric_limits<double>::infinity();
  const double frame = alphabet.frame_seconds;
  std::vector<EmittedWord> words = emitted_words(alphabet, tokens);
  part_at(words, {-kNever, speech.front().start}, frame);
  for (std::size_t i = 0; i < speech.size(); ++i) {
    const Interval pause{speech[i].end, i + 1 < speech.size() ? speech[i + 1].start : kNever};
    if (pause.end - pause.start >= kPauseSeconds) part_at(words, pause, frame);
  }
  for (double next = kNever; EmittedWord& word : words | std::views::reverse) {
    word.end = std::min(word.end, next);
    if (word.end - word.start < frame / 2) word.start = word.end - frame;
    next = word.start;
    retime(word);
  }
}

}  // namespace pinna::search
