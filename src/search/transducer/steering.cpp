#include "search/transducer/steering.hpp"

#include "text/language_names.hpp"

namespace pinna::search {
namespace {

// Scales the hotword bonus, since a transducer is more confident in its errors than other models.
constexpr double kScale = 1.5;

}  // namespace

std::vector<std::string> TransducerSteering::languages() const {
  return steerable_languages(alphabet_, piece_splitter(alphabet_));
}

void TransducerSteering::apply(const TranscribeOptions& options, WindowOptions& window) const {
  if (!window.language.empty()) {
    const LanguagePriors priors = priors_.get(true, [&] {
      return language_priors(alphabet_, piece_splitter(alphabet_), joint_, width_);
    });
    const auto found = priors.find(text::canonical_code(window.language));
    if (found != priors.end()) window.prior = found->second;
    if (window.prior && found->first == "el" && std::ranges::count(alphabet_.spellings, "ς") == 0) {
      window.warnings.emplace_back(
          "this model's vocabulary lacks the Greek final sigma, so some words may lose it");
    }
  }
  if (options.hotwords.empty()) return;
  window.bias = hotwords_.compile(options.hotwords, options.hotword_boost, alphabet_, kScale);
}

}  // namespace pinna::search
