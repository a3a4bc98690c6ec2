#include "text/spoken_numbers.hpp"

#include <algorithm>
#include <array>

namespace pinna::text {
namespace {

struct NumberWord {
  std::int64_t value;
  std::string_view cardinal;
  std::string_view ordinal;
};

// clang-format off
constexpr auto kNumberWords = std::to_array<NumberWord>({
    {0, "zero", "zeroth"}, {1, "one", "first"}, {2, "two", "second"}, {3, "three", "third"},
    {4, "four", "fourth"}, {5, "five", "fifth"}, {6, "six", "sixth"}, {7, "seven", "seventh"},
    {8, "eight", "eighth"}, {9, "nine", "ninth"}, {10, "ten", "tenth"}, {11, "eleven", "eleventh"},
    {12, "twelve", "twelfth"}, {13, "thirteen", "thirteenth"}, {14, "fourteen", "fourteenth"},
    {15, "fifteen", "fifteenth"}, {16, "sixteen", "sixteenth"}, {17, "seventeen", "seventeenth"},
    {18, "eighteen", "eighteenth"}, {19, "nineteen", "nineteenth"}, {20, "twenty", "twentieth"},
    {30, "thirty", "thirtieth"}, {40, "forty", "fortieth"}, {50, "fifty", "fiftieth"},
    {60, "sixty", "sixtieth"}, {70, "seventy", "seventieth"}, {80, "eighty", "eightieth"},
    {90, "ninety", "ninetieth"}, {100, "hundred", "hundredth"}, {1000, "thousand", "thousandth"},
    {1'000'000, "million", "millionth"}, {1'000'000'000, "billion", "billionth"},
    {1'000'000'000'000, "trillion", "trillionth"}});
// clang-format on

// The word at this index, if its value is in the range.
std::optional<SpokenNumber> word_at(Spoken words, std::size_t place, std::int64_t least,
                                    std::int64_t most) {
  if (place >= words.size()) return std::nullopt;
  for (const auto& [value, cardinal, ordinal] : kNumberWords) {
    if (value >= least && value <= most && (words[place] == cardinal || words[place] == ordinal)) {
      return SpokenNumber{value, 1, words[place] == ordinal};
    }
  }
  return std::nullopt;
}

SpokenNumber followed_by(SpokenNumber first, SpokenNumber second) {
  return {first.value + second.value, first.length + second.length, second.is_ordinal};
}

std::optional<SpokenNumber> below_hundred(Spoken words) {
  const auto first = word_at(words, 0, 1, 90);
  if (!first || first->value < 20 || first->is_ordinal) return first;
  const auto unit = word_at(words, 1, 1, 9);
  return unit ? followed_by(*first, *unit) : first;
}

// Adds what follows a hundred or a thousand. In "one hundred and two hundred", "two" begins another
// number.
template <class Read>
SpokenNumber with_rest(Spoken words, SpokenNumber head, std::int64_t scale, const Read& read) {
  if (head.is_ordinal) return head;
  const std::size_t link = head.length < words.size() && words[head.length] == "and" ? 1 : 0;
  const Spoken rest = words.subspan(head.length + link);
  auto tail = read(rest);
  if (!tail || tail->value >= scale || word_at(rest, tail->length, scale, scale)) return head;
  tail->length += link;
  return followed_by(head, *tail);
}

std::optional<SpokenNumber> below_thousands(Spoken words) {
  const bool is_a = words.size() > 1 && words[0] == "a" && word_at(words, 1, 100, 1000);
  const auto count = is_a ? SpokenNumber{1, 1} : below_hundred(words);
  if (!count || count->is_ordinal) return count;
  const auto hundred = word_at(words, count->length, 100, 100);
  if (!hundred) return count;
  return with_rest(words, {count->value * 100, count->length + 1, hundred->is_ordinal}, 100,
                   below_hundred);
}

// NOLINTNEXTLINE(misc-no-recursion): each call has a smaller scale.
std::optional<SpokenNumber> below_scale(Spoken words, std::int64_t limit) {
  const auto count = below_thousands(words);
  if (!count || count->is_ordinal) return count;
  const auto scale = word_at(words, count->length, 1000, limit - 1);
  if (!scale) return count;
  // NOLINTNEXTLINE(misc-no-recursion)
  const auto smaller = [&](Spoken rest) { return below_scale(rest, scale->value); };
  return with_rest(words, {count->value * scale->value, count->length + 1, scale->is_ordinal},
                   scale->value, smaller);
}

}  // namespace

std::optional<SpokenNumber> read_number(Spoken words) {
  if (const auto zero = word_at(words, 0, 0, 0)) return zero;
  return below_scale(words, INT64_MAX);
}

std::optional<SpokenNumber> read_two_digits(Spoken words) {
  const bool is_small = !words.empty() && (words[0] == "oh" || words[0] == "o");
  auto number = is_small ? word_at(words, 1, 1, 9) : below_hundred(words);
  if (!number || number->is_ordinal || (!is_small && number->value < 10)) return std::nullopt;
  number->length += is_small ? 1 : 0;
  return number;
}

std::string read_digits(Spoken words) {
  std::string digits;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto digit = words[i] == "oh" ? SpokenNumber() : word_at(words, i, 0, 9);
    if (!digit || digit->is_ordinal) break;
    digits += static_cast<char>('0' + digit->value);
  }
  return digits;
}

std::int64_t scale_of(std::string_view word) {
  const auto* found = std::ranges::find(kNumberWords, word, &NumberWord::cardinal);
  return found != kNumberWords.end() && found->value >= 1000 ? found->value : 0;
}

std::int64_t decade_of(std::string_view word) {
  if (!word.ends_with("ties")) return 0;
  const std::array tens{std::string(word.substr(0, word.size() - 3)) + 'y'};
  return word_at(tens, 0, 20, 90).value_or(SpokenNumber()).value;
}

const char* ordinal_suffix(std::int64_t value) {
  const std::int64_t last = value % 100 / 10 == 1 ? 0 : value % 10;
  return std::array{"th", "st", "nd", "rd"}.at(last < 4 ? last : 0);
}

}  // namespace pinna::text
