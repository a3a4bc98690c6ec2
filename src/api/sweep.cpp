#include "api/sweep.hpp"

#include "base/range.hpp"
#include "options/check.hpp"
#include "scoring/error_counts.hpp"

namespace pinna::api {
namespace {

template <class Take>
void decode_all(Transcriber& transcriber, std::span<const KnownText> recordings,
                const TranscribeOptions& options, const Take& take) {
  auto submit_next = [&, rest = recordings]() mutable -> std::optional<Job> {
    if (rest.empty()) return std::nullopt;
    return transcriber.submit_decode(std::exchange(rest, rest.subspan(1)).front().file, options);
  };
  for (const auto& [index, job] : transcriber.transcribe_all(submit_next))
    take(recordings[index].text, job.get());
}

void count(SweepPoint& point, std::string_view truth, std::string_view heard) {
  constexpr auto kBasic = Normalizer::basic;
  const ErrorCounts counts =
      scoring::score_words(normalize(truth, kBasic), normalize(heard, kBasic), kBasic).words;
  point.errors += counts.errors();
  point.words += counts.length;
}

std::string best_text(const Transcript& transcript, search::LmWeights weights) {
  std::string text;
  for (const NbestList& list : transcript.nbest) {
    text += ' ' + std::ranges::max(list.alternatives, {}, [&](const Alternative& hypothesis) {
                    return hypothesis.acoustic + weights.of(hypothesis.lm, hypothesis.words);
                  }).text;
  }
  return text;
}

}  // namespace

std::vector<SweepPoint> sweep(Transcriber& transcriber, std::span<const KnownText> recordings,
                              const SweepGrid& grid, TranscribeOptions options,
                              const search::WindowOptions& window) {
  check_range("the number of pairs to try", grid.lm_weights.size() * grid.word_bonuses.size(), 1,
              1000);
  std::vector<SweepPoint> points;
  for (const double weight : grid.lm_weights) {
    for (const double bonus : grid.word_bonuses) {
      options::check(TranscribeOptions{.lm_weight = weight, .word_bonus = bonus});
      points.push_back({weight, bonus});
    }
  }
  if (window.lm.rescores) {  // N-best lists do not depend on the weights, so one search is enough.
    options.nbest = static_cast<int>(window.hypotheses);
    decode_all(transcriber, recordings, options,
               [&](std::string_view truth, const Transcript& heard) {
                 for (SweepPoint& point : points) {
                   count(point, truth, best_text(heard, {point.lm_weight, point.word_bonus}));
                 }
               });
    return points;
  }
  for (SweepPoint& point : points) {
    options.lm_weight = point.lm_weight;
    options.word_bonus = point.word_bonus;
    decode_all(
        transcriber, recordings, options,
        [&](std::string_view truth, const Transcript& heard) { count(point, truth, heard.text); });
  }
  return points;
}

}  // namespace pinna::api
