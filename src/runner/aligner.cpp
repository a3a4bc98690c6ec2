#include "runner/aligner.hpp"

#include "base/log.hpp"
#include "search/timing/forced.hpp"

namespace pinna::runner {
namespace {

inference::EmissionFrames frames_of_aligner(const Family& family) {
  if (const auto frames = family.emission_frames()) return *frames;
  fail(ErrorCode::invalid_argument, family.capabilities().name,
       " cannot be an aligner, which must be a CTC model: wav2vec2, Parakeet CTC or SenseVoice");
}

}  // namespace

Aligner::Aligner(std::unique_ptr<Family> family)
    : family_(std::move(family)),
      frames_(frames_of_aligner(*family_)),
      forcing_(family_->emission_spellings()) {}

Footprint Aligner::footprint() const {
  const Footprint encoder = family_->footprint(Part::encoder);
  const Footprint::Extra& extra = encoder.accelerated;
  return {
      .weights = encoder.weights,
      .work = encoder.work + encoder.work_per_window +
              family_->footprint(Part::decoder).work_per_window,
      .accelerated = {.work = extra.work + extra.work_per_window + extra.work_per_grouped_window}};
}

void Aligner::time_words(const nn::Context& context, const Encoder& encoder,
                         const inference::Window& window, search::Spelling spelling,
                         search::WindowResult& result) const {
  // The words of a translation do not follow the audio.
  if (result.segments.empty() || window.options.written(result.language) != result.language) return;
  const Encoded scores = encoder.encode(context, std::array{&window});
  result.remaining_work =
      [this, earlier = std::move(result.remaining_work), spelling = std::move(spelling),
       logits = context.download(scores[0].slice(0, static_cast<std::int64_t>(frames_.first))),
       splits = window.options.asked->timestamps](search::WindowResult& own) {
        if (earlier) earlier(own);
        if (search::force_times(own, spelling, {forcing_, logits, frames_.seconds}, splits) ||
            has_warned_.exchange(true))
          return;
        log(LogLevel::warning, "the aligner lacks the letters of some text in the language ",
            own.language, ", which keeps its rougher times");
      };
}

}  // namespace pinna::runner
