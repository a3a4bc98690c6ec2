#include "engine/heard_window.hpp"

#include <zlib.h>

#include "engine/joins.hpp"
#include "engine/segments.hpp"
#include "engine/spelling.hpp"

namespace pinna::engine {

HeardWindow make_heard_window(const Model& model, const Excerpt& excerpt,
                              const search::Hypothesis& heard, const TranscribeOptions& options) {
  HeardWindow window{.track = excerpt.track,
                     .begin = excerpt.begin,
                     .length = excerpt.length(),
                     .checksum = excerpt.checksum,
                     .segments = make_segments(model, excerpt, heard, options.word_timestamps),
                     .language = heard.language,
                     .language_probability = heard.language_probability};
  for (const search::Interval& time : heard.unheard) {
    for (const auto& [start, end] : excerpt.parts_on_recording(time)) {
      window.unheard.emplace_back(start, end);
    }
  }
  const int channel = options.split_channels ? static_cast<int>(excerpt.track) + 1 : 0;
  for (Segment& segment : window.segments) {
    respell(segment, excerpt.window.options, heard.language);
    segment.channel = channel;
    if (options.language_per_window) segment.language = heard.language;
  }
  if (options.nbest > 0 && !heard.readings.empty()) {
    window.nbest.emplace_back(make_nbest(excerpt, heard, options.nbest)).channel = channel;
    for (Alternative& alternative : window.nbest.back().alternatives) {
      Segment whole{.text = std::move(alternative.text)};
      respell(whole, excerpt.window.options, heard.language);
      alternative.text = std::move(whole.text);
    }
  }
  if (options.safeguards && heard.likeliest_probability >= search::kSureLanguage &&
      heard.likeliest_language != heard.language) {
    window.other_language = heard.likeliest_language;
  }
  window.opens_with_common_word = options.safeguards && opens_with_common_word(model, heard);
  return window;
}

std::uint32_t checksum_of(const Excerpt& excerpt) {
  uLong sum = 0;
  for (const auto bytes : {std::as_bytes(std::span(excerpt.window.samples)),
                           std::as_bytes(std::span(excerpt.spans))}) {
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  return std::max<std::uint32_t>(sum, 1);
}

}  // namespace pinna::engine
