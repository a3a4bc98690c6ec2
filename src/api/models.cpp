#include "api/models.hpp"

#include "api/families.hpp"
#include "search/arpa.hpp"

namespace pinna::api {
namespace {

// docs/performance.md says how these were chosen.
constexpr search::LmWeights kCtcWeights{.weight = 0.4, .word_bonus = 2};
constexpr search::LmWeights kWhisperWeights{.weight = 0.1, .word_bonus = 0.5};
constexpr std::size_t kRescoredReadings = 32;
// The search cannot see what a model that rescores will like, so it keeps more.
constexpr double kRescoredThreshold = 20;

}  // namespace

bool is_ngram_file(const std::string& lm) {
  std::error_code unknown;
  if (std::filesystem::exists(lm, unknown)) return !std::filesystem::is_directory(lm, unknown);
  return lm.ends_with(".arpa") || lm.ends_with(".gz") || lm.ends_with(".lm") ||
         lm.ends_with(".bin");
}

Models::Models(const ModelOptions& options)
    : options_(options), fetched_(std::ranges::count(options.preload, Part::encoder) > 0) {
  if (is_ngram_file(options.lm)) {
    ngrams_ = std::make_shared<search::NgramModel>(search::read_arpa(options.lm));
  }
  family_ = open_model(pull_speech_model(options.model, options.on_download, !fetched_));
  if (fetched_ || !family_->is_ctc()) {
    std::ignore = family_->checkpoint();  // A fault there shows at once.
  }
  if (!options.lm.empty() && !ngrams_) {
    neural_ = open_language_model(options.lm, options.on_download);
  }
}

void Models::fetch_weights() const {
  const std::scoped_lock lock(fetch_mutex_);
  if (!fetched_) pull_speech_model(options_.model, options_.on_download, false);
  fetched_ = true;
}

engine::LmOptions Models::lm_options(const TranscribeOptions& options) const {
  if (options_.lm.empty()) {
    if (options.lm_weight || options.word_bonus) {
      fail(ErrorCode::invalid_argument,
           "lm_weight and word_bonus have no effect without a language model");
    }
    return {};
  }
  const search::LmWeights usual = family_->is_ctc() ? kCtcWeights : kWhisperWeights;
  return {.ngrams = ngrams_,
          .weights = {options.lm_weight.value_or(usual.weight),
                      options.word_bonus.value_or(usual.word_bonus)},
          .rescores = neural_ || !family_->is_ctc()};
}

engine::WindowOptions Models::window_options(const TranscribeOptions& options) const {
  if (!options.itn && !family_->prompts_encoder()) {
    fail(ErrorCode::invalid_argument,
         "only SenseVoice can turn the normalisation of its text (itn) off");
  }
  engine::WindowOptions window;
  if (options_.lm.empty() || options.nbest > 0) {
    window = family_->window_options(options);
  } else {
    TranscribeOptions listed = options;  // To the family, a language model is a wish for a list.
    listed.nbest = 1;
    window = family_->window_options(listed);
  }
  window.lm = lm_options(options);
  if (window.lm.rescores && window.beam_size == 1) {
    fail(ErrorCode::invalid_argument,
         "with a beam size of 1 the language model has nothing to choose from");
  }
  if (window.lm.rescores && !options.beam_threshold) window.beam_threshold = kRescoredThreshold;
  const auto listed = static_cast<std::size_t>(options.nbest);
  if (listed > window.beam_size) {
    fail(ErrorCode::invalid_argument, "nbest is ", listed,
         ", which takes a beam size of at least that");
  }
  const std::size_t needed = window.lm.rescores ? kRescoredReadings : (ngrams_ ? 1 : 0);
  window.readings = std::min(std::max(listed, needed), window.beam_size);
  return window;
}

}  // namespace pinna::api
