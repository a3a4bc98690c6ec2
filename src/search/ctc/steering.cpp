#include "search/ctc/steering.hpp"

#include "search/word_scorer.hpp"

namespace pinna::search {

void CtcSteering::apply(const Alphabet& alphabet, const TranscribeOptions& options,
                        WindowOptions& window) const {
  if (!options.hotwords.empty()) {
    // Every likely token of a frame is tried, so none needs suggesting.
    window.bias = hotwords_.compile(options.hotwords, options.hotword_boost, alphabet.spellings,
                                    [](std::string_view) { return std::vector<std::int32_t>(); });
  }
  if (!options.lexicon.empty()) {
    window.lexicon = lexicon_.get(options.lexicon, [&] { return make_lexicon(options.lexicon); });
  }
}

}  // namespace pinna::search
