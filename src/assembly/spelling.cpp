#include "assembly/spelling.hpp"

#include <algorithm>
#include <ranges>

#include "assembly/joins.hpp"
#include "editing/house_style.hpp"
#include "text/figures.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::assembly {
namespace {

// The byte offset of each word in the segment's text.
std::vector<std::size_t> word_offsets(const Segment& segment) {
  std::vector<std::size_t> places;
  for (std::size_t from = 0; const Word& word : segment.words) {
    from = places.emplace_back(segment.text.find(word.text, from)) + word.text.size();
  }
  return places;
}

void replace(Segment& segment, std::span<const text::Rewrite> rewrites) {
  const std::vector<std::size_t> places = word_offsets(segment);
  auto& words = segment.words;
  for (const auto& [first, end, text] : rewrites | std::views::reverse) {
    segment.text.replace(places[first],
                         places[end - 1] + words[end - 1].text.size() - places[first], text);
    const std::span replaced = std::span(words).subspan(first, end - first);
    words[first] = {replaced.front().start, replaced.back().end, text,
                    std::ranges::min(replaced, {}, &Word::probability).probability};
    words.erase(words.begin() + static_cast<std::ptrdiff_t>(first + 1),
                words.begin() + static_cast<std::ptrdiff_t>(end));
  }
}

void write_figures(Segment& segment) {
  std::vector<std::string> words(segment.words.size());
  std::ranges::transform(segment.words, words.begin(), &Word::text);
  replace(segment, text::find_figures(words));
}

// Converts the words together, since the right character may depend on context. Characters normally
// map one to one, which gives the word boundaries.
void write_in_script(Segment& segment, text::ChineseScript script) {
  std::string joined;
  for (const Word& word : segment.words) joined += word.text;
  const std::u32string converted = text::decode_utf8(text::in_script(joined, script));
  const bool is_in_step = converted.size() == text::decode_utf8(joined).size();
  std::vector<text::Rewrite> rewrites;
  for (std::size_t i = 0, place = 0; i < segment.words.size(); ++i) {
    const std::string& word = segment.words[i].text;
    const std::size_t length = text::decode_utf8(word).size();
    rewrites.push_back({i, i + 1,
                        is_in_step ? text::encode_utf8(converted.substr(place, length))
                                   : text::in_script(word, script)});
    place += length;
  }
  replace(segment, rewrites);
}

}  // namespace

void respell(Segment& segment, const search::WindowOptions& options, std::string_view language) {
  language = options.written(language);
  const bool has_figures = options.asked->digits && (language.empty() || language == "en");
  const bool has_script = options.script != text::ChineseScript::any && language != "ja";
  if (!has_figures && !has_script && !options.style) return;
  const bool had_words = !segment.words.empty();
  if (!had_words) {
    for (auto& word : text::split_words({&segment.text, 1})) {
      segment.words.push_back({.text = std::move(word.text)});
    }
  }
  if (has_figures) write_figures(segment);
  if (has_script) write_in_script(segment, options.script);
  if (!had_words) segment.words.clear();
  if (options.style) options.style->apply(segment, language);
}

bool may_lose_capital(std::string_view heard, std::string_view respelled,
                      const search::WindowOptions& options, std::string_view language) {
  if (!options.style) return true;
  Segment within{.text = with_lower_initial(heard)};
  respell(within, options, language);
  return within.text == with_lower_initial(respelled);
}

}  // namespace pinna::assembly
