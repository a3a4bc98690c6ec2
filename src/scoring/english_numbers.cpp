#include <map>
#include <optional>

#include "scoring/english.hpp"
#include "text/spoken_numbers.hpp"

namespace pinna::scoring {
namespace {

// Digits that stand for the first `length` words.
struct Numeral {
  std::string text;
  std::size_t length = 1;
};

std::string_view word_at(text::Spoken words, std::size_t index) {
  return index < words.size() ? std::string_view(words[index]) : "";
}

bool is_numeral(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789.") == std::string_view::npos;
}

std::int64_t multiplier_of(std::string_view word) {
  return word == "hundred" ? 100 : text::scale_of(word);
}

// "nineteen oh five" or "nineteen nineties".
std::optional<Numeral> read_year(text::Spoken words) {
  const auto century = text::read_number(words.first(1));
  if (!century || century->is_ordinal || century->value < 13 || century->value > 20)
    return std::nullopt;
  if (const std::int64_t decade = text::decade_of(word_at(words, 1)); decade > 0)
    return Numeral{std::to_string((100 * century->value) + decade) + 's', 2};
  const auto rest = text::read_two_digits(words.subspan(1));
  if (!rest || multiplier_of(word_at(words, 1 + rest->length)) > 0) return std::nullopt;
  return Numeral{std::to_string((100 * century->value) + rest->value), 1 + rest->length};
}

// "5 million" or "a billion", whose first word the parser does not take.
std::optional<text::SpokenNumber> read_scaled(text::Spoken words) {
  const std::string& first = words.front();
  const bool is_count =
      first.size() <= 3 && is_numeral(first) && first.find('.') == std::string::npos;
  if ((first != "a" && !is_count) || multiplier_of(word_at(words, 1)) == 0) return std::nullopt;
  constexpr std::size_t kLongestNumber = 40;  // In words.
  Words respelled(words.begin(), words.first(std::min(words.size(), kLongestNumber)).end());
  respelled.front() = "one";
  auto number = text::read_number(respelled);
  std::int64_t unit = 1;
  while (number && 10 * unit <= number->value) unit *= 10;
  if (number && is_count) number->value += (std::stoi(first) - 1) * unit;
  return number;
}

Numeral read_numeral(text::Spoken words) {
  if (auto year = read_year(words)) return *year;
  if (const std::int64_t decade = text::decade_of(words.front()); decade > 0)
    return {std::to_string(decade) + 's'};
  auto number = read_scaled(words);
  if (!number) number = text::read_number(words);
  if (!number) return {words.front()};
  const std::string digits = std::to_string(number->value);
  if (number->is_ordinal) return {digits + text::ordinal_suffix(number->value), number->length};
  const std::string decimals = word_at(words, number->length) == "point"
                                   ? text::read_digits(words.subspan(number->length + 1))
                                   : "";
  if (decimals.empty()) return {digits, number->length};
  return {digits + '.' + decimals, number->length + 1 + decimals.size()};
}

Words with_money(const Words& words) {
  static const std::map<std::string, std::string> units{
      {"$", "dollars"},  {"£", "pounds"},     {"€", "euros"},   {"dollar", "dollars"},
      {"euro", "euros"}, {"pound", "pounds"}, {"cent", "cents"}};
  const auto word = [&](std::size_t i) { return i < words.size() ? words[i] : ""; };
  Words spoken;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto unit = units.find(words[i]);
    if (unit == units.end()) {
      if (words[i] != "and" || !word(i + 2).starts_with("cent") || !is_numeral(word(i + 1)) ||
          !is_numeral(word(i - 2))) {
        spoken.push_back(words[i]);
      }
    } else if (words[i].size() > 3 || !is_numeral(word(i + 1))) {
      spoken.push_back(unit->second);
    } else if (const std::string& amount = words[++i]; multiplier_of(word(i + 1)) > 0) {
      spoken.insert(spoken.end(), {amount, words[++i], unit->second});  // $2.5 million
    } else if (const auto point = amount.find('.');
               point != std::string::npos && point + 3 == amount.size()) {
      const int cents = std::stoi('0' + amount.substr(point + 1));
      spoken.insert(spoken.end(), {amount.substr(0, point), unit->second});
      if (cents > 0) spoken.insert(spoken.end(), {std::to_string(cents), "cents"});
    } else {
      spoken.insert(spoken.end(), {amount, unit->second});
    }
  }
  return spoken;
}

}  // namespace

Words with_numerals(const Words& words) {
  Words spelled;
  for (text::Spoken rest = words; !rest.empty();) {
    Numeral numeral = read_numeral(rest);
    spelled.push_back(std::move(numeral.text));
    rest = rest.subspan(numeral.length);
  }
  return with_money(spelled);
}

}  // namespace pinna::scoring
