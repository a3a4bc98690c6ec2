#include "editing/fillers.hpp"

#include <algorithm>
#include <vector>

#include "text/function_words.hpp"
#include "text/language_tag.hpp"
#include "text/plain_words.hpp"
#include "text/punctuation.hpp"
#include "text/unicode.hpp"

namespace pinna::editing {
namespace {

constexpr std::string_view kInAnyLanguage =
    " uh uhh uhm umm ehm erm äh ähm öh öhm euh эм ээ эээ yyy ";
// These are words in German, Portuguese, Dutch or Danish.
constexpr std::string_view kInEnglish = " um er hm hmm mm ";
constexpr std::string_view kOnlyEnglish = " the and you that this it it's i'm yeah what with have ";
constexpr std::string_view kAnswers = " uh+huh uh+oh um+hum mm+hmm mm+hm ";
// Whatever their role, a phrase often ends with the former, and seldom with the latter.
constexpr std::string_view kMayEndPhrase = " no you ";
constexpr std::string_view kNeedsMore = " want need get got make take use buy think just also ";

constexpr std::u32string_view kDashes = U"-–—";
constexpr std::u32string_view kPauses = U" ,-–—…";

// A word, and the punctuation and spaces between it and the word before. The last has no word.
struct Uttered {
  std::u32string before;
  std::string word;
  std::string lower;
  bool has_passed_capital = false;  // From a filler before it.
};

bool has_any(std::u32string_view marks, std::u32string_view wanted) {
  return marks.find_first_of(wanted) != std::u32string_view::npos;
}

std::vector<Uttered> uttered_in(std::u32string_view text) {
  std::vector<Uttered> all;
  const auto is_inside = [&](std::size_t i) {
    return i < text.size() && text::is_word_character(text[i]);
  };
  for (std::size_t at = 0; all.empty() || !all.back().word.empty();) {
    const std::size_t from = at;
    while (at < text.size() && !is_inside(at)) ++at;
    const std::size_t first = at;
    while (is_inside(at) || (is_inside(at + 1) && has_any(text.substr(at, 1), U"'’-./@_"))) ++at;
    const std::string word = text::encode_utf8(text.substr(first, at - first));
    all.push_back({std::u32string(text.substr(from, first - from)), word, text::lower_case(word)});
  }
  return all;
}

bool is_listed(const std::string& word, std::string_view list) {
  return !word.empty() && list.find(' ' + word + ' ') != std::string_view::npos;
}

bool is_answer(const Uttered& first, const Uttered& second) {
  return second.before == U" " && is_listed(first.lower + '+' + second.lower, kAnswers);
}

// Takes the quotes and brackets that open before the next word.
std::u32string take_openers(std::u32string& marks, bool is_first) {
  std::size_t at = marks.size();
  for (; at > 0; --at) {
    const char32_t mark = marks[at - 1];
    const bool is_straight = (mark == U'"' || mark == U'\'') && (is_first || marks.find(U' ') < at);
    const bool is_french = mark == U' ' && at > 1 && marks[at - 2] == U'«';
    if (!text::opens_phrase(mark) && !is_straight && !is_french && !has_any({&mark, 1}, U"¿¡"))
      break;
  }
  std::u32string openers = marks.substr(at);
  marks.resize(at);
  return openers;
}

class FillerRemover {
 public:
  FillerRemover(std::string_view text, std::string_view language)
      : words_(uttered_in(text::decode_utf8(text))),
        has_case_(text::has_both_cases(text)),
        language_(text::LanguageTag(language).code) {
    const auto is_english = [](const Uttered& each) { return is_listed(each.lower, kOnlyEnglish); };
    if (language_.empty() && (words_.size() == 2 || std::ranges::any_of(words_, is_english)))
      language_ = "en";
  }

  std::string cleaned() {
    for (std::size_t i = 0; i + 1 < words_.size(); ++i) {
      if (is_filler(words_[i], words_[i + 1])) {
        remove(words_[i], words_[i + 1]);
      } else {
        kept_.push_back(&words_[i]);
      }
    }
    if (kept_.empty() && words_.size() > 1) return "";
    kept_.push_back(&words_.back());
    std::string text;
    for (const Uttered* each : kept_) (text += text::encode_utf8(each->before)) += each->word;
    return text::trim_spaces(text);
  }

 private:
  [[nodiscard]] bool is_filler(const Uttered& own, const Uttered& next) const {
    // "Heu" is hay in German, and "mm" after a word may be millimetres.
    const bool is_listed_here = is_listed(own.lower, kInAnyLanguage) ||
                                (language_ == "en" && is_listed(own.lower, kInEnglish)) ||
                                (language_ == "fr" && own.lower == "heu");
    if (!is_listed_here || (own.lower == "mm" && !kept_.empty() && own.before == U" "))
      return false;
    if (is_answer(own, next) || (!kept_.empty() && is_answer(*kept_.back(), own))) return false;
    const bool is_quoted = has_any(own.before.substr(own.before.rfind(U' ') + 1), U"\"“„") &&
                           has_any(next.before.substr(0, next.before.find(U' ')), U"\"”“");
    return !is_quoted && !(has_case_ && is_name(own, next));
  }

  // Such as "ER", "Dr. Uh" and "Umm Qasr".
  [[nodiscard]] bool is_name(const Uttered& own, const Uttered& next) const {
    if (own.word == own.lower) return false;
    if (own.word != text::title_case(own.word)) return true;
    if (own.has_passed_capital) return false;
    if (!kept_.empty()) {
      const std::string& last = kept_.back()->word;
      const bool is_title = last.size() > 1 && text::closing_of(last + '.') == text::Closing::title;
      if (own.before == U" " || (is_title && own.before == U". ")) return true;
    }
    return next.before == U" " && next.word != next.lower && next.lower != "i" &&
           !next.lower.starts_with("i'") && role_of(next) == text::WordRole::content;
  }

  [[nodiscard]] text::WordRole role_of(const Uttered& word) const {
    const text::FunctionWords* list = text::FunctionWords::of(language_);
    if (language_.empty()) {
      std::vector<std::string_view> all;
      all.reserve(words_.size());
      for (const Uttered& each : words_) all.emplace_back(each.word);
      list = text::FunctionWords::commonest_in(all);
    }
    return list != nullptr ? list->role_of(word.word) : text::WordRole::content;
  }

  // Whether the sentence would have no comma between the last word that was kept and this one.
  [[nodiscard]] bool continues_phrase(const Uttered& next) const {
    using enum text::WordRole;
    const Uttered& last = *kept_.back();
    const text::WordRole role = role_of(last);
    if (is_listed(last.lower, kMayEndPhrase)) return false;
    if (role == leaning) return role_of(next) != conjunction || next.lower == "that";
    return role == determiner || role == preposition || role == conjunction ||
           is_listed(last.lower, kNeedsMore) || (kept_.size() > 1 && role_of(next) == preposition);
  }

  // Puts what remains of the marks on both sides of the filler before the next word.
  void remove(const Uttered& filler, Uttered& next) const {
    std::u32string left = filler.before;
    std::u32string right = next.before;
    std::u32string openers = take_openers(left, kept_.empty());
    const std::u32string next_openers = next.word.empty() ? U"" : take_openers(right, false);
    if (openers.ends_with(U'(') && right.starts_with(U')')) {
      openers.pop_back();
      right.erase(0, 1);
    }
    const bool opens = kept_.empty() || !openers.empty() || has_any(left, U".!?…");
    if (has_case_ && filler.word != filler.lower && next.word == next.lower) {
      const std::size_t length = next.word.empty() ? 0 : text::first_character(next.word).bytes;
      next.has_passed_capital = true;
      next.word = text::title_case(next.word.substr(0, length)) + next.word.substr(length);
    }
    const bool trails_off = right.starts_with(U"..") && !next.word.empty();
    const bool closes = !trails_off && right.find_first_not_of(kPauses) != std::u32string::npos;
    const std::size_t pause = left.find_last_not_of(kPauses) + 1;
    if (opens) {
      const std::size_t closer = right.find_first_of(U"\"”’»)]");
      if (closer != std::u32string::npos)
        left = left.substr(0, left.find_last_not_of(U' ') + 1) + right.substr(closer);
    } else if (closes || (pause == 0 && !has_any(left, kDashes) && has_any(right, kDashes))) {
      left = left.substr(0, has_any(left, U";:") ? 0 : pause) + right;
    } else if (pause == 0 && !next.word.empty() && right != U" " && continues_phrase(next)) {
      left = U" ";
    }
    next.before = left + openers + next_openers;
  }

  std::vector<Uttered> words_;
  std::vector<const Uttered*> kept_;
  bool has_case_;
  std::string language_;
};

}  // namespace

std::string without_fillers(std::string_view text, std::string_view language) {
  return FillerRemover(text, language).cleaned();
}

}  // namespace pinna::editing
