#include "formats/timed_words.hpp"

#include <map>
#include <utility>

#include "editing/tags.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::formats {
namespace {

// Times are rounded first, as JSON stores them, so that a stored transcript gives the same words.
std::vector<Word> estimated_words(const Segment& segment) {
  std::vector<std::string> characters;
  for (const char32_t character : text::decode_utf8(segment.text)) {
    characters.push_back(text::encode_utf8({&character, 1}));
  }
  const auto time_at = [&](std::size_t i) {
    return std::lerp(static_cast<double>(milliseconds(segment.start)),
                     static_cast<double>(milliseconds(segment.end)),
                     static_cast<double>(i) / static_cast<double>(characters.size())) /
           1000;
  };
  std::vector<Word> words;
  for (auto& [text, first, end] : text::split_words(characters)) {
    words.push_back({time_at(first), time_at(end), std::move(text)});
  }
  return words;
}

// Assigns the segment to the first free layer, given each layer's end time. An overlap of up to
// `kOverlapTolerance` milliseconds is timing error, and does not need a new layer.
std::size_t assign_layer(std::vector<std::int64_t>& ends, const Segment& segment) {
  constexpr std::int64_t kOverlapTolerance = 500;
  const std::int64_t start = milliseconds(segment.start);
  const std::size_t layer =
      std::ranges::find_if(ends,
                           [&](std::int64_t end) { return end <= start + kOverlapTolerance; }) -
      ends.begin();
  (layer < ends.size() ? ends[layer] : ends.emplace_back()) = milliseconds(segment.end);
  return layer;
}

}  // namespace

std::vector<TimedWord> timed_words(const Transcript& transcript) {
  std::vector<TimedWord> all;
  std::map<int, std::string_view> last_texts;
  std::map<int, std::vector<std::int64_t>> layer_ends;
  for (const Segment& segment : transcript.segments) {
    const std::size_t layer = assign_layer(layer_ends[segment.channel], segment);
    const bool estimated = segment.words.empty();
    const std::string_view before = std::exchange(last_texts[segment.channel], segment.text);
    std::string_view rest = segment.text;
    const std::string speaker = text::on_one_line(segment.speaker);
    bool first = true;
    for (const Word& word : estimated ? estimated_words(segment) : segment.words) {
      const std::size_t gap = rest.find(word.text);
      if (gap != std::string_view::npos) rest.remove_prefix(gap + word.text.size());
      const std::string shown = text::on_one_line(word.text);
      all.push_back({.text = shown,
                     .width = text::display_width(shown),
                     .after_space = first ? !text::separator(before, word.text).empty() : gap != 0,
                     .starts_segment = first,
                     .starts_line = first && !editing::breaks_before(segment).empty(),
                     .channel = segment.channel,
                     .start = milliseconds(word.start),
                     .end = milliseconds(word.end),
                     .probability = estimated ? std::nullopt : std::optional(word.probability),
                     .speaker = speaker,
                     .language = segment.language,
                     .layer = layer});
      first = false;
    }
  }
  return all;
}

}  // namespace pinna::formats
