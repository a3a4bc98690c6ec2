#pragma once

#include "audio/source.hpp"
#include "inference/model.hpp"

namespace pinna::inference {

/// A transcriber's language model, if it has one.
struct LanguageModels {
  std::shared_ptr<const search::NgramModel> ngrams = {};
  bool has_neural = false;
};

/// The one place where options are checked against a model's capabilities. Throws
/// `invalid_argument` for any that cannot take effect.
search::WindowOptions window_options(const Model& model, const LanguageModels& lm,
                                     const TranscribeOptions& options);

/// The audio track and the channels that these options select.
audio::Choice audio_choice(const TranscribeOptions& options);

/// `options`, with the defaults that depend on the model filled in from `window`.
TranscribeOptions in_effect(TranscribeOptions options, const search::WindowOptions& window);

}  // namespace pinna::inference
