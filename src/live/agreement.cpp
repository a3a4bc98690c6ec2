#include "live/agreement.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "text/spoken_numbers.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::live {
namespace {

constexpr double kMaxTimeDrift = 0.7;  // Seconds by which a word's times may shift between runs.

std::u32string letters_of(const Word& word) {
  return text::letters_of(word.text);
}

bool is_number(const Word& word) {
  if (std::ranges::any_of(letters_of(word), text::is_number)) return true;
  const std::string first =
      text::encode_utf8(text::letters_of(word.text.substr(0, word.text.find('-'))));
  return first == "hundred" || text::scale_of(first) > 0 || text::read_number(std::array{first});
}

}  // namespace

// Only the first letter of `next` is compared, since the previous run's audio may have ended in it.
void split_joined_word(const Word& last, const Word& next, std::vector<Word>& run) {
  const std::u32string first = letters_of(last);
  const std::u32string both = first + letters_of(next).substr(0, 1);
  const auto distance = [&](const Word& word) {
    return letters_of(word).starts_with(first) ? std::abs(word.start - last.start) : HUGE_VAL;
  };
  const auto joined = std::ranges::min_element(run, {}, distance);
  if (first.empty() || both == first || joined == run.end()) return;
  if (distance(*joined) > kMaxTimeDrift || !letters_of(*joined).starts_with(both)) return;
  std::u32string head = text::decode_utf8(joined->text);
  while (text::letters_of(text::encode_utf8(head)).size() > first.size()) head.pop_back();
  Word rest = *joined;
  joined->text = text::encode_utf8(head);
  rest.text.erase(0, joined->text.size());
  rest.start = joined->end = std::clamp(last.end, joined->start, joined->end);
  run.insert(joined + 1, std::move(rest));
}

// Looks for the words on both sides of the boundary near their earlier times, which distinguishes
// the occurrences of a repeated word. If the run has neither word, the times alone decide.
std::size_t count_already_final(const Word& last, std::span<const Word> pending,
                                std::span<const Word> run) {
  const auto likeness = [](const Word& old, const Word& now, double Word::* time) {
    if (letters_of(old) != letters_of(now)) return 0.0;
    return std::max(kMaxTimeDrift - std::abs(old.*time - now.*time), 0.0);
  };
  std::size_t best = std::ranges::count_if(
      run, [&](const Word& word) { return word.start < std::midpoint(last.start, last.end); });
  double most = 0;
  for (std::size_t i = 0; i <= run.size(); ++i) {
    double fitness = i > 0 ? likeness(last, run[i - 1], &Word::end) : 0;
    if (i < run.size() && !pending.empty()) fitness += likeness(pending[0], run[i], &Word::start);
    if (fitness > most) std::tie(best, most) = std::pair(i, fitness);
  }
  return best;
}

std::size_t count_agreed(std::span<const Word> before, std::span<const Word> now) {
  return std::ranges::mismatch(before, now, {}, letters_of, letters_of).in2 - now.begin();
}

// The word after a number may be its unit, or an "and" or "point" that continues the number.
std::size_t count_before_number(std::span<const Word> words, std::size_t count) {
  while ((count > 0 && is_number(words[count - 1])) || (count > 1 && is_number(words[count - 2])))
    --count;
  return count;
}

}  // namespace pinna::live
