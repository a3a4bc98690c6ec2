#include "text/figures.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>
#include <utility>

#include "base/strings.hpp"
#include "text/spoken_numbers.hpp"
#include "text/unicode.hpp"

namespace pinna::text {
namespace {

constexpr std::string_view kMonths =
    " january february march april may june july august september october november december ";

// Words with no punctuation between them, split at their hyphens.
struct Phrase {
  std::vector<std::string> parts;
  std::vector<std::size_t> owners;  // The index of each part's word.
  std::vector<bool> is_title_case;  // Whether each part's word is in title case.
};

// `text` replaces `length` parts. The next `kept` parts stay as words, such as "million", and the
// `dropped` parts after those are removed, such as "dollars".
struct Figure {
  std::string text;
  std::size_t length = 0;
  std::size_t kept = 0;
  std::size_t dropped = 0;
};

bool is_among(std::string_view word, std::string_view spaced_list) {
  return !word.empty() && spaced_list.find(concat(' ', word, ' ')) != std::string_view::npos;
}

std::string_view at(Spoken words, std::size_t place) {
  return place < words.size() ? std::string_view(words[place]) : "";
}

std::string two_digits(std::int64_t value) {
  return concat(std::setfill('0'), std::setw(2), value);
}

std::string with_commas(std::int64_t value) {
  std::string digits = std::to_string(value);
  for (auto place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, ",");
  return digits;
}

std::string ordinal(std::int64_t value) {
  return with_commas(value) + ordinal_suffix(value);
}

class FigureParser {
 public:
  FigureParser(const Phrase& phrase, std::size_t place)
      : phrase_(phrase), place_(place), words_(Spoken(phrase.parts).subspan(place)) {}

  // A result with empty text is a number that stays spelled out.
  [[nodiscard]] std::optional<Figure> read() const {
    if (auto figure = digit_string()) return figure;
    const auto number = read_number(words_);
    if (!number) return std::nullopt;
    if (number->is_ordinal) return ordinal_figure(*number);
    const Spoken rest = words_.subspan(number->length);
    if (const auto second = read_two_digits(rest); second && number->value < 100) {
      return pair(*number, *second);
    }
    if (auto figure = decade(*number)) return figure;
    return amount(*number);
  }

 private:
  [[nodiscard]] std::string_view before(std::size_t back = 1) const {
    return back <= place_ ? std::string_view(phrase_.parts[place_ - back]) : "";
  }

  // "May" and "March" are also verbs.
  [[nodiscard]] bool follows_month(std::size_t length) const {
    const std::size_t back = before() == "the" ? 2 : 1;
    if (!is_among(before(back), kMonths)) return false;
    return !is_among(before(back), " may march ") || phrase_.is_title_case[place_ - back] ||
           is_among(before(back + 1), " on of by from until since ") ||
           read_two_digits(words_.subspan(length));
  }

  // Needs four digits, or three with a zero, since "one two three" may just be counting.
  [[nodiscard]] std::optional<Figure> digit_string() const {
    std::string digits = at(words_, 0) == "oh" ? "" : read_digits(words_);
    const std::string_view next = at(words_, digits.size());
    if (!digits.empty() && (next == "hundred" || scale_of(next) > 0)) digits.pop_back();
    if (digits.size() < (digits.find('0') == std::string::npos ? 4U : 3U)) return std::nullopt;
    if (const auto hour = read_number(words_); digits.size() == 3 && hour) {
      if (const auto minutes = read_two_digits(words_.subspan(1));
          minutes && is_time(*hour, *minutes)) {
        return std::nullopt;
      }
    }
    return Figure{digits, digits.size()};
  }

  [[nodiscard]] Figure ordinal_figure(SpokenNumber number) const {
    const bool is_day = number.value <= 31;
    if (is_day && follows_month(number.length)) {
      return {before() == "the" ? ordinal(number.value) : concat(number.value), number.length};
    }
    const bool is_date = is_day && at(words_, number.length) == "of" &&
                         is_among(at(words_, number.length + 1), kMonths);
    // Without a determiner it may be a fraction, or a duration as in "a thirty second pause".
    const bool is_rank =
        number.value >= 10 && is_among(before(), " the my your his her its our their ");
    return {is_date || is_rank ? ordinal(number.value) : "", number.length};
  }

  [[nodiscard]] bool is_time(SpokenNumber hour, SpokenNumber minutes) const {
    const std::size_t length = hour.length + minutes.length;
    const std::string_view next = at(words_, length);
    return hour.value <= 12 && minutes.value < 60 &&
           (before() == "at" || is_among(next, " am pm a.m p.m ") ||
            (is_among(next, " a p ") && at(words_, length + 1) == "m"));
  }

  // Two numbers in a row are a year or a time. If ambiguous, as in "two fifty", they stay as words.
  [[nodiscard]] Figure pair(SpokenNumber first, SpokenNumber second) const {
    const std::size_t length = first.length + second.length;
    const Spoken rest = words_.subspan(length);
    if (first.value <= 31 && follows_month(first.length) && read_two_digits(rest)) {
      return {concat(first.value), first.length};
    }
    if (is_time(first, second)) return {concat(first.value, ':', two_digits(second.value)), length};
    const std::string_view next = at(rest, 0);
    const bool is_year = first.value <= 20 &&
                         first.value >= (is_among(before(), " in of year since ") ? 10 : 13) &&
                         scale_of(next) == 0 && !is_among(next, " hundred dollar dollars percent ");
    if (is_year) return {concat(first.value, two_digits(second.value)), length};
    return {"", first.length + read_number(words_.subspan(first.length)).value_or(second).length};
  }

  [[nodiscard]] std::optional<Figure> decade(SpokenNumber century) const {
    const std::string_view word = at(words_, century.length);
    if (century.value < 13 || century.value > 20) return std::nullopt;
    if (word == "hundreds") return Figure{concat(century.value, "00s"), century.length + 1};
    if (decade_of(word) == 0) return std::nullopt;
    return Figure{concat(century.value, decade_of(word), 's'), century.length + 1};
  }

  [[nodiscard]] Figure amount(SpokenNumber number) const {
    Figure figure{with_commas(number.value), number.length};
    const std::string decimals =
        at(words_, figure.length) == "point" ? read_digits(words_.subspan(figure.length + 1)) : "";
    if (!decimals.empty()) {
      figure = {concat(figure.text, '.', decimals), figure.length + 1 + decimals.size()};
      figure.kept = scale_of(at(words_, figure.length)) > 0 ? 1 : 0;
    } else if (const std::int64_t scale = scale_of(words_[number.length - 1]);
               scale > 1000 && number.value / scale < 1000) {
      figure = {concat(number.value / scale), number.length - 1, 1};
    }
    if (add_unit(figure) || !decimals.empty() || figure.kept > 0) return figure;
    const bool is_day = number.value <= 31 && follows_month(number.length);
    const std::string_view next = at(words_, number.length);
    if (number.value < 10 && !is_day && !is_among(next, " am pm a.m p.m ")) figure.text.clear();
    if (number.value > 1000 && number.value < 2100 &&
        (number.value % 100 != 0 || is_among(before(), " in year since "))) {
      figure.text = concat(number.value);  // It is most likely a year.
    }
    return figure;
  }

  // Pounds may be a weight, unless pence follow.
  bool add_unit(Figure& figure) const {
    const Spoken rest = words_.subspan(figure.length + figure.kept);
    const std::string_view unit = at(rest, 0);
    if (figure.kept == 0 && (unit == "percent" || (unit == "per" && at(rest, 1) == "cent"))) {
      figure = {figure.text + '%', figure.length + (unit == "per" ? 2 : 1)};
      return true;
    }
    const bool is_pounds = is_among(unit, " pound pounds ");
    if (!is_pounds && !is_among(unit, " dollar dollars euro euros ")) {
      return is_among(unit, " cent cents pence ");
    }
    const std::size_t link = at(rest, 1) == "and" ? 2 : 1;
    const auto cents = read_number(rest.subspan(link));
    const bool has_cents = cents && cents->value < 100 && figure.kept == 0 &&
                           figure.text.find('.') == std::string::npos &&
                           is_among(at(rest, link + cents->length), " cent cents pence ");
    if (is_pounds && !has_cents) return true;
    const char* other_sign = is_pounds ? "£" : "€";
    figure.text.insert(0, unit.starts_with('d') ? "$" : other_sign);
    if (has_cents) figure.text += '.' + two_digits(cents->value);
    (figure.kept > 0 ? figure.dropped : figure.length) += has_cents ? link + cents->length + 1 : 1;
    return true;
  }

  const Phrase& phrase_;
  std::size_t place_;
  Spoken words_;
};

struct Trimmed {
  std::string opening;
  std::string core;
  std::string closing;
};

Trimmed without_punctuation(const std::string& word) {
  const std::u32string characters = decode_utf8(word);
  const auto first = std::ranges::find_if(characters, is_word_character);
  const auto end =
      std::find_if(characters.rbegin(), std::reverse_iterator(first), is_word_character).base();
  return {encode_utf8({characters.begin(), first}), encode_utf8({first, end}),
          encode_utf8({end, characters.end()})};
}

// A model may write the currency before a sum that ends with it too: "EUR five million euros".
std::string without_second_currency(const std::string& figure, std::span<const Trimmed> words,
                                    std::size_t first) {
  const std::string before =
      first > 0 ? words[first - 1].opening + words[first - 1].core + words[first - 1].closing : "";
  for (const auto& [sign, code] : {std::pair("$", "usd"), {"€", "eur"}, {"£", "gbp"}}) {
    if (figure.starts_with(sign) &&
        (words[first].opening.ends_with(sign) || before.ends_with(sign) ||
         (first > 0 && lower_case(words[first - 1].core) == code &&
          words[first - 1].closing.empty())))
      return figure.substr(std::string_view(sign).size());
  }
  return figure;
}

void rewrite(const Phrase& phrase, std::span<const Trimmed> words, std::vector<Rewrite>& out) {
  const auto& owners = phrase.owners;
  const auto begins_word = [&](std::size_t part) {
    return part == 0 || part == owners.size() || owners[part] != owners[part - 1];
  };
  for (std::size_t place = 0; place < owners.size();) {
    const auto [text, length, kept, dropped] =
        FigureParser(phrase, place).read().value_or(Figure{"", 1});
    const std::size_t end = place + length;
    const std::size_t after = end + kept + dropped;
    if (!text.empty() && begins_word(place) && begins_word(end) && begins_word(after)) {
      const std::size_t first = owners[place];
      const std::size_t last = owners[end - 1];
      out.push_back({first, last + 1,
                     words[first].opening + without_second_currency(text, words, first) +
                         words[last].closing});
      if (dropped > 0) {
        const std::size_t unit = owners[after - 1];
        out.push_back({last + 1, unit + 1, words[last + 1].core + words[unit].closing});
      }
    }
    place = after;
  }
}

}  // namespace

std::vector<Rewrite> find_figures(std::span<const std::string> words) {
  std::vector<Trimmed> trimmed(words.size());
  std::ranges::transform(words, trimmed.begin(), without_punctuation);
  std::vector<Rewrite> rewrites;
  Phrase phrase;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& core = trimmed[i].core;
    std::istringstream parts(lower_case(core) + '-');
    for (std::string part; std::getline(parts, part, '-');) {
      phrase.parts.push_back(std::move(part));
      phrase.owners.push_back(i);
      phrase.is_title_case.push_back(core == title_case(core));
    }
    if (i + 1 == words.size() || !trimmed[i].closing.empty() || !trimmed[i + 1].opening.empty()) {
      rewrite(std::exchange(phrase, {}), trimmed, rewrites);
    }
  }
  return rewrites;
}

}  // namespace pinna::text
