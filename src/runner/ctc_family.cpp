#include "runner/ctc_family.hpp"

#include "runner/ctc_decoder.hpp"
#include "runner/one_language.hpp"
#include "search/hotwords.hpp"
#include "search/word_scorer.hpp"

namespace pinna::runner {

engine::WindowOptions frame_options(const TranscribeOptions& options, const std::string& language) {
  if (!options.prompt.empty()) {
    fail(ErrorCode::invalid_argument, "this model takes no prompt; Whisper does");
  }
  engine::WindowOptions window = one_language_options(options, language);
  window.timestamps = options.timestamps;
  window.safeguards = options.safeguards;
  return window;
}

engine::WindowOptions CtcFamily::with_search(engine::WindowOptions window,
                                             const TranscribeOptions& options) const {
  constexpr std::size_t kUsualBeam = 100;
  const bool needs_beam =
      options.nbest > 0 || !options.hotwords.empty() || !options.lexicon.empty();
  window.beam_size = options.beam_size > 0
                         ? options.beam_size
                         : (needs_beam ? std::max<std::size_t>(kUsualBeam, options.nbest) : 1);
  if (window.beam_size == 1 && options.beam_threshold) {
    fail(ErrorCode::invalid_argument, "beam_threshold has no effect without beam search");
  }
  window.beam_threshold = options.beam_threshold.value_or(window.beam_threshold);
  if (!options.hotwords.empty()) {
    // Every likely token of a frame is tried, so none needs suggesting.
    window.bias = hotwords_.get({options.hotwords, options.hotword_boost}, [&] {
      return std::make_shared<search::Hotwords>(
          options.hotwords, options.hotword_boost, alphabet().spellings,
          [](std::string_view) { return std::vector<std::int32_t>(); });
    });
  }
  if (!options.lexicon.empty()) {
    window.lexicon =
        lexicon_.get(options.lexicon, [&] { return search::make_lexicon(options.lexicon); });
  }
  return window;
}

Footprint CtcFamily::footprint(Part part) const {
  if (part == Part::encoder) return encoder_footprint();
  const hub::Shape shape = output_shape(static_cast<std::int64_t>(window_limits().longest));
  return {.work_per_window = 3 * shape[0] * shape[1]};
}

std::unique_ptr<Decoder> CtcFamily::load_decoder(const nn::Context& /*context*/,
                                                 const DecoderOptions& options) const {
  options.refuse_graphs();
  return make_ctc_decoder(*this, options.threads);
}

}  // namespace pinna::runner
