// A model's bytes, through words and into every format.

#include "base/json.hpp"
#include "fuzz/fuzz.hpp"
#include "pinna/formats.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

void fuzz(std::string_view input) {
  using namespace pinna;
  std::vector<std::string> pieces;
  for (std::size_t i = 0; i < input.size(); i += 3) pieces.emplace_back(input.substr(i, 3));
  Segment segment{.text = text::trim_spaces(input)};
  for (const auto& [word, first, end] : text::split_words(pieces)) {
    require(first < end && end <= pieces.size() && text::is_text(word));
    segment.words.push_back({segment.end, static_cast<double>(end) / 8, word, 1});
    segment.end = segment.words.back().end;
  }
  require(segment.words.empty() == segment.text.empty());
  if (input.size() % 2 == 0) segment.words.clear();
  const Transcript transcript{.duration = segment.end, .text = segment.text, .segments = {segment}};
  const auto in = [&](Format format) {
    const std::string file = render(format, input, transcript, {.max_line_width = 12});
    require(text::is_text(file));
    return file;
  };
  require(nlohmann::json::parse(in(Format::json))["text"] == segment.text);
  require(std::ranges::count(in(Format::txt), '\n') == 1);
  require(std::ranges::count(in(Format::tsv), '\t') == 4);
  require(in(Format::srt).find("\n\n\n") == std::string::npos);
  require(in(Format::vtt).find('<') == std::string::npos);
  const std::string ctm = in(Format::ctm);
  require(std::ranges::count(ctm, ' ') ==
          (segment.words.empty() ? 4 : 5) * std::ranges::count(ctm, '\n'));
}
