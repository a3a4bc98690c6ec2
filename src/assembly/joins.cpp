#include "assembly/joins.hpp"

#include "text/punctuation.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::assembly {
namespace {

std::string_view first_word(std::string_view text) {
  return text.substr(0, text.find(' '));
}

}  // namespace

std::string with_lower_initial(std::string_view text) {
  const std::size_t length = text::first_character(text).bytes;
  return text::lower_case(text.substr(0, length)).append(text.substr(length));
}

bool has_lower_initial(std::string_view word) {
  return text::is_letter(text::first_character(word).value) && text::lower_case(word) == word &&
         text::title_case(word) != word;
}

bool opens_with_common_word(const inference::Model& model, const search::WindowResult& result) {
  if (result.segments.empty()) return false;
  const std::vector<search::Token>& tokens = result.segments.front().tokens;
  const std::string first = model.spelling(tokens.front().id);
  const std::string next = tokens.size() > 1 ? model.spelling(tokens[1].id) : " ";
  const std::string small = text::lower_case(first);
  if (small == first || !first.starts_with(' ') || next.empty() ||
      text::is_word_character(text::first_character(next).value) || first == " I") {
    return false;
  }
  for (std::int32_t token = 0; token < tokens.front().id; ++token) {
    if (model.spelling(token) == small) return true;
  }
  return false;
}

bool ends_in_full_stop(const Segment& segment) {
  const std::string_view word = text::last_word(segment.text);
  return word.size() > 1 && word.find('.') == word.size() - 1 &&
         text::closing_of(word) == text::Closing::sentence;
}

void mend_join(Segment& before, Segment& after, bool opens_with_common_word) {
  if (after.start - before.end > kLongestPauseInSentence || before.language != after.language)
    return;
  if (ends_in_full_stop(before) && has_lower_initial(first_word(after.text))) {
    before.text.pop_back();
    if (!before.words.empty()) before.words.back().text.pop_back();
  } else if (opens_with_common_word && !first_word(after.text).ends_with('.') &&
             text::closing_of(text::last_word(before.text)) != text::Closing::sentence) {
    after.text = with_lower_initial(after.text);
    if (!after.words.empty()) after.words[0].text = with_lower_initial(after.words[0].text);
  }
}

}  // namespace pinna::assembly
