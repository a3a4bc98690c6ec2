#include <algorithm>
#include <map>
#include <optional>

#include "base/strings.hpp"
#include "scoring/english.hpp"

namespace pinna::scoring {
namespace {

enum class Form { cardinal, ordinal, decade };

struct Number {
  std::int64_t value = 0;
  Form form = Form::cardinal;
  std::size_t end = 0;  // The word after it.
};

const std::map<std::string, Number>& number_words() {
  static const auto table = [] {
    std::map<std::string, Number> words;
    const auto add = [&](Form form, std::int64_t value, std::int64_t step, const char* list) {
      for (const std::string& word : split_list(list)) {
        words[word] = {value, form};
        value = step < 1000 ? value + step : value * step;
      }
    };
    using enum Form;
    add(cardinal, 0, 1, "zero,one,two,three,four,five,six,seven,eight,nine,ten,eleven,twelve");
    add(cardinal, 13, 1, "thirteen,fourteen,fifteen,sixteen,seventeen,eighteen,nineteen");
    add(cardinal, 20, 10, "twenty,thirty,forty,fifty,sixty,seventy,eighty,ninety,hundred");
    add(cardinal, 1000, 1000, "thousand,million,billion,trillion");
    add(ordinal, 1, 1, "first,second,third,fourth,fifth,sixth,seventh,eighth,ninth,tenth,eleventh");
    add(ordinal, 12, 1, "twelfth,thirteenth,fourteenth,fifteenth,sixteenth,seventeenth,eighteenth");
    add(ordinal, 19, 1, "nineteenth,twentieth");
    add(ordinal, 30, 10,
        "thirtieth,fortieth,fiftieth,sixtieth,seventieth,eightieth,ninetieth,hundredth");
    add(ordinal, 1000, 1000, "thousandth,millionth,billionth");
    add(decade, 20, 10, "twenties,thirties,forties,fifties,sixties,seventies,eighties,nineties");
    return words;
  }();
  return table;
}

bool is_numeral(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789.") == std::string_view::npos;
}

// Each member reads from the word that it is given.
class NumberReader {
 public:
  explicit NumberReader(const Words& words) : words_(words) {}

  // Moves `at` past the number, or else past one word.
  std::string spell(std::size_t& at) const {
    auto number = year(at);
    if (!number) number = whole(at);
    if (!number) return words_[at++];
    std::string digits = std::to_string(number->value);
    at = number->end;
    if (number->form == Form::decade) return digits + 's';
    if (number->form == Form::ordinal) return digits + ordinal_ending(number->value);
    if (word(at) != "point" || !digit(at + 1)) return digits;
    digits += '.';
    while (const auto next = digit(++at)) digits += *next;
    return digits;
  }

 private:
  [[nodiscard]] std::string word(std::size_t at) const {
    return at < words_.size() ? words_[at] : "";
  }

  [[nodiscard]] std::optional<Number> single(std::size_t at, std::int64_t least,
                                             std::int64_t most) const {
    const auto found = number_words().find(word(at));
    if (found == number_words().end()) return std::nullopt;
    const Number number{found->second.value, found->second.form, at + 1};
    return number.value >= least && number.value <= most ? std::optional(number) : std::nullopt;
  }

  [[nodiscard]] std::optional<char> digit(std::size_t at) const {
    if (word(at) == "oh") return '0';
    const auto number = single(at, 0, 9);
    if (!number || number->form != Form::cardinal) return std::nullopt;
    return static_cast<char>('0' + number->value);
  }

  static Number sum(Number high, Number low) { return {high.value + low.value, low.form, low.end}; }

  [[nodiscard]] std::optional<Number> below_hundred(std::size_t at) const {
    const auto first = single(at, 0, 90);
    if (!first || first->value < 20 || first->form != Form::cardinal) return first;
    const auto unit = single(at + 1, 1, 9);
    return unit ? sum(*first, *unit) : first;
  }

  // "A" and numerals count only before a word such as "thousand".
  [[nodiscard]] std::optional<Number> factor(std::size_t at) const {
    const std::string text = word(at);
    if (const auto scale = single(at + 1, 100, kLargestScale);
        scale && scale->form == Form::cardinal) {
      if (text == "a") return Number{1, Form::cardinal, at + 1};
      if (is_numeral(text) && text.size() <= 3 && text.find('.') == std::string::npos) {
        return Number{std::stoi(text), Form::cardinal, at + 1};
      }
    }
    return below_hundred(at);
  }

  [[nodiscard]] std::size_t after_and(std::size_t at) const {
    return word(at) == "and" ? at + 1 : at;
  }

  [[nodiscard]] std::optional<Number> group(std::size_t at) const {
    const auto first = factor(at);
    if (!first || first->form != Form::cardinal) return first;
    auto hundreds = single(first->end, 100, 100);
    if (!hundreds) return first;
    hundreds->value *= first->value;
    const auto rest = below_hundred(after_and(hundreds->end));
    const bool goes_on = hundreds->form == Form::cardinal && rest && !single(rest->end, 100, 100);
    return goes_on ? sum(*hundreds, *rest) : hundreds;
  }

  [[nodiscard]] std::optional<Number> whole(std::size_t at,
                                            std::int64_t largest = kLargestScale) const {
    const auto first = group(at);
    if (!first || first->form != Form::cardinal) return first;
    auto scaled = single(first->end, 1000, kLargestScale);
    if (!scaled) return first;
    const std::int64_t scale = scaled->value;
    if (scale > largest) return std::nullopt;  // It starts another number.
    scaled->value *= first->value;
    const auto rest = whole(after_and(scaled->end), scale - 1);
    return scaled->form == Form::cardinal && rest ? sum(*scaled, *rest) : scaled;
  }

  [[nodiscard]] std::optional<Number> year(std::size_t at) const {
    auto century = single(at, 13, 20);
    if (!century || century->form != Form::cardinal) return std::nullopt;
    const bool has_oh = word(at + 1) == "oh";
    const auto rest = has_oh ? single(at + 2, 1, 9) : below_hundred(at + 1);
    if (!rest || (!has_oh && rest->value < 10) || rest->form == Form::ordinal ||
        single(rest->end, 100, kLargestScale)) {
      return std::nullopt;
    }
    century->value *= 100;
    return sum(*century, *rest);
  }

  static const char* ordinal_ending(std::int64_t value) {
    if (value % 100 / 10 == 1 || value % 10 > 3) return "th";
    return std::array{"th", "st", "nd", "rd"}.at(value % 10);
  }

  static constexpr std::int64_t kLargestScale = 1'000'000'000'000;
  const Words& words_;
};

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
    } else if (const std::string& amount = words[++i]; number_words().contains(word(i + 1))) {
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
  const NumberReader reader(words);
  Words spelled;
  for (std::size_t at = 0; at < words.size();) spelled.push_back(reader.spell(at));
  return with_money(spelled);
}

}  // namespace pinna::scoring
