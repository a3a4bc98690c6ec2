#pragma once

#include "base/memo.hpp"
#include "search/alphabet.hpp"
#include "search/hotwords.hpp"
#include "search/window_options.hpp"

namespace pinna::search {

/// Compiles hotwords and a lexicon for a CTC model's vocabulary. Thread-safe.
class CtcSteering {
 public:
  void apply(const Alphabet& alphabet, const TranscribeOptions& options,
             WindowOptions& window) const;

 private:
  HotwordCompiler hotwords_;
  // Cached, because the recordings of a corpus share their lexicon.
  Memo<std::vector<std::string>, std::shared_ptr<const WordList>> lexicon_;
};

}  // namespace pinna::search
