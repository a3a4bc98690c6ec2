#include "assembly/segments.hpp"

#include <algorithm>
#include <cmath>

#include "assembly/sentences.hpp"
#include "audio/source.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::assembly {
namespace {

// Clamps successive intervals to an excerpt, and keeps them in order and non-empty.
class MonotonicTimes {
 public:
  explicit MonotonicTimes(const windowing::Excerpt& excerpt)
      : now_(audio::seconds(excerpt.begin)), end_(audio::seconds(excerpt.end)) {}

  search::Interval operator()(search::Interval time) {
    constexpr double kShortest = 0.02;
    time.start = std::clamp(time.start, now_, end_);
    time.end = now_ = std::min(std::max(time.end, time.start + kShortest), end_);
    return time;
  }

 private:
  double now_;
  double end_;
};

std::vector<Word> make_words(const windowing::Excerpt& excerpt,
                             std::span<const search::Token> tokens,
                             std::span<const std::string> spellings, MonotonicTimes& clock) {
  std::vector<Word> words;
  for (auto& [text, first, end] : text::split_words(spellings)) {
    double sum = 0;
    for (std::size_t i = first; i < end; ++i) sum += std::exp(tokens[i].logprob);
    const auto time =
        clock(excerpt.word_on_recording({tokens[first].time.start, tokens[end - 1].time.end}));
    words.push_back(
        {time.start, time.end, std::move(text), sum / static_cast<double>(end - first)});
  }
  return words;
}

// The "emotion" and "event" tags are also copied to their own fields.
Segment blank_segment(const search::WindowResult& result) {
  const auto tag = [&](const char* name) {
    return result.tags.contains(name) ? result.tags.at(name) : "";
  };
  return {.emotion = tag("emotion"),
          .event = tag("event"),
          .temperature = result.temperature,
          .no_speech_prob = result.no_speech,
          .tags = result.tags};
}

}  // namespace

std::vector<Segment> make_segments(const inference::Model& model, const windowing::Excerpt& excerpt,
                                   const search::WindowResult& result, bool with_words,
                                   bool in_sentences) {
  std::vector<search::TimedTokens> parts;
  for (const search::TimedTokens& whole : result.segments) {
    std::ranges::move(in_sentences ? split_sentences(model, whole) : std::vector{whole},
                      std::back_inserter(parts));
  }
  std::vector<Segment> segments;
  MonotonicTimes clock(excerpt);
  for (const auto& [start, end, tokens] : parts) {
    std::vector<std::string> spellings;
    std::string bytes;
    Segment segment = blank_segment(result);
    for (const search::Token& token : tokens) {
      bytes += spellings.emplace_back(model.spelling(token.id));
      segment.tokens.push_back(token.id);
      segment.token_scores.push_back({spellings.back(), token.logprob});
      segment.avg_logprob += token.logprob / static_cast<double>(tokens.size());
    }
    segment.text = text::trim_spaces(text::valid_utf8(bytes));
    if (segment.text.empty()) continue;
    if (with_words) segment.words = make_words(excerpt, tokens, spellings, clock);
    const auto time = with_words
                          ? search::Interval{segment.words.front().start, segment.words.back().end}
                          : clock(excerpt.on_recording({start, end}));
    segment.start = time.start;
    segment.end = time.end;
    segments.push_back(std::move(segment));
  }
  return segments;
}

NbestList make_nbest(const windowing::Excerpt& excerpt, const search::WindowResult& result,
                     std::size_t count) {
  NbestList list{audio::seconds(excerpt.spans.front().begin),
                 audio::seconds(excerpt.spans.back().begin + excerpt.spans.back().length)};
  for (const search::Hypothesis& hypothesis :
       std::span(result.hypotheses).first(std::min(count, result.hypotheses.size()))) {
    list.alternatives.push_back({hypothesis.text, hypothesis.score, hypothesis.acoustic,
                                 hypothesis.language, static_cast<int>(hypothesis.words)});
  }
  return list;
}

}  // namespace pinna::assembly
