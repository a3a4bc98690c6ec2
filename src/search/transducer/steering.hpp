#pragma once

#include "base/memo.hpp"
#include "search/alphabet.hpp"
#include "search/hotwords.hpp"
#include "search/transducer/language_prior.hpp"
#include "search/window_options.hpp"

namespace pinna::search {

/// Compiles a language prior and hotwords for a transducer's vocabulary. Thread-safe.
class TransducerSteering {
 public:
  /// `alphabet` must outlive this object. `joint` reads the weights for `language_priors` lazily.
  TransducerSteering(const Alphabet& alphabet, std::function<std::vector<float>()> joint,
                     std::size_t width)
      : alphabet_(alphabet), joint_(std::move(joint)), width_(width) {}

  void apply(const TranscribeOptions& options, WindowOptions& window) const;
  /// The languages that the model can be steered to. Empty if its vocabulary is not multilingual.
  [[nodiscard]] std::vector<std::string> languages() const;

 private:
  const Alphabet& alphabet_;
  std::function<std::vector<float>()> joint_;
  std::size_t width_;
  Memo<bool, LanguagePriors> priors_;
  HotwordCompiler hotwords_;
};

}  // namespace pinna::search
