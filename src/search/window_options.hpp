#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pinna/options.hpp"
#include "search/bias.hpp"
#include "search/hypotheses.hpp"
#include "search/ngram_model.hpp"
#include "text/chinese.hpp"

namespace pinna::speakers {
struct DiarizationOptions;
}

namespace pinna::search {

struct LanguagePrior;

struct LmOptions {
  std::shared_ptr<const NgramModel> ngrams = {};
  LmWeights weights = {};
  /// The readings are scored after the search: by `ngrams`, or else by the runner's own model.
  bool rescores = false;
};

/// Whether a window may be in another language than the one that it is given.
enum class Following {
  none,
  surely,     ///< Where it surely is.
  or_defers,  ///< Likewise, and in doubt it is deferred.
};

/// How to transcribe a window: the caller's options, and what a model has made of them.
struct WindowOptions {
  /// Without the callbacks and the word lists. Where a member below has the same name, that counts.
  std::shared_ptr<const TranscribeOptions> asked = {};
  std::string language = {};  ///< Empty where it is not known.
  bool detect_language = false;
  Following following = Following::none;
  std::vector<std::string> allowed_languages = {};  ///< For detection; empty allows all.
  text::ChineseScript script = text::ChineseScript::any;
  std::size_t beam_size = 1;
  double beam_threshold = 12;
  std::vector<std::int32_t> prompt = {};
  std::shared_ptr<const Bias> bias = {};
  std::shared_ptr<const LanguagePrior> prior = {};  ///< For a transducer that is given a language.
  std::shared_ptr<const WordList> lexicon = {};
  std::size_t hypotheses = 0;  ///< How many the search should give.
  LmOptions lm = {};
  std::vector<std::string> warnings = {};  ///< Of options that this model serves badly.
  std::shared_ptr<const speakers::DiarizationOptions> speakers =
      {};  ///< Null where they are not labelled.

  /// Whether the window's language may turn out to be another than `language`.
  [[nodiscard]] bool may_detect_language() const {
    return detect_language || following != Following::none;
  }
  /// For a model that works frame by frame.
  [[nodiscard]] bool is_greedy() const {
    return beam_size == 1 && hypotheses == 0 && !bias && !lexicon;
  }
};

}  // namespace pinna::search
