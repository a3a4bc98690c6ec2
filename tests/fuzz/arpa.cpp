// An ARPA file, and a lexicon.

#include "search/arpa.hpp"

#include <cmath>

#include "fuzz/fuzz.hpp"
#include "pinna/word_lists.hpp"
#include "search/word_scorer.hpp"
#include "support/files.hpp"

void fuzz(std::string_view input) {
  static const pinna::test::Scratch scratch;
  const auto path = scratch.write("model", input);
  if (input.starts_with('#')) {
    return require(pinna::search::make_lexicon(pinna::read_lexicon(path)) != nullptr);
  }
  require(std::isfinite(text_logprob(pinna::search::read_arpa(path), "a b a c")));
}
