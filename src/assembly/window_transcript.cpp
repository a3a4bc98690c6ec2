#include "assembly/window_transcript.hpp"

#include <zlib.h>

#include "assembly/joins.hpp"
#include "assembly/segments.hpp"
#include "assembly/spelling.hpp"
#include "text/plain_words.hpp"

namespace pinna::assembly {
namespace {

// A recording that opens in a language which cannot be translated is refused. A later quotation or
// a misheard word is not worth losing the rest for, and gets only the warning of another language.
void check_translation(const inference::Model& model, const inference::Window& window,
                       const search::WindowResult& result) {
  constexpr std::size_t kEnoughWords = 5;
  const auto spelling = std::bind_front(&inference::Model::spelling, &model);
  if (window.options.detect_language && !result.likeliest_language.empty() &&
      text::plain_words(search::spell(result.segments, spelling)).size() >= kEnoughWords) {
    model.capabilities().require_translation(result.likeliest_language,
                                             window.options.target_language);
  }
}

}  // namespace

WindowTranscript make_window_transcript(const inference::Model& model,
                                        const windowing::Excerpt& excerpt,
                                        const search::WindowResult& result,
                                        const TranscribeOptions& options) {
  WindowTranscript window{.track = excerpt.track,
                          .begin = excerpt.begin,
                          .length = excerpt.length(),
                          .checksum = excerpt.checksum,
                          .segments = make_segments(model, excerpt, result, options.word_timestamps,
                                                    options.timestamps),
                          .language = result.language,
                          .language_probability = result.language_probability};
  for (const search::Interval& time : result.missed) {
    for (const auto& [start, end] : excerpt.parts_on_recording(time)) {
      window.missed.emplace_back(start, end);
    }
  }
  const int channel = options.split_channels ? static_cast<int>(excerpt.track) + 1 : 0;
  const std::string opening = window.segments.empty() ? "" : window.segments.front().text;
  for (Segment& segment : window.segments) {
    respell(segment, excerpt.window.options, result.language);
    segment.channel = channel;
    if (options.language_per_window) segment.language = result.language;
    if (!options.target_language.empty()) segment.language = excerpt.window.options.target_language;
  }
  std::erase_if(window.segments, [](const Segment& segment) { return segment.text.empty(); });
  if (options.nbest > 0 && !result.hypotheses.empty()) {
    window.nbest.emplace_back(make_nbest(excerpt, result, options.nbest)).channel = channel;
    for (Alternative& alternative : window.nbest.back().alternatives) {
      Segment whole{.text = std::move(alternative.text)};
      respell(whole, excerpt.window.options, result.language);
      alternative.text = std::move(whole.text);
    }
  }
  if (result.likeliest_probability >= search::kSureLanguage &&
      result.likeliest_language != result.language) {
    if (options.safeguards) window.other_language = result.likeliest_language;
    if (options.language == "auto") check_translation(model, excerpt.window, result);
  }
  window.opens_with_common_word = options.safeguards && !window.segments.empty() &&
                                  opens_with_common_word(model, result) &&
                                  may_lose_capital(opening, window.segments.front().text,
                                                   excerpt.window.options, result.language);
  return window;
}

std::uint32_t checksum_of(const windowing::Excerpt& excerpt) {
  uLong sum = 0;
  for (const auto bytes : {std::as_bytes(std::span(excerpt.window.samples)),
                           std::as_bytes(std::span(excerpt.spans))}) {
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  return std::max<std::uint32_t>(sum, 1);
}

}  // namespace pinna::assembly
