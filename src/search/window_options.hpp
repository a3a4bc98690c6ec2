#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pinna/options.hpp"
#include "search/bias.hpp"
#include "search/hypotheses.hpp"
#include "search/ngram_model.hpp"
#include "text/chinese.hpp"

namespace pinna::editing {
struct HouseStyle;
}

namespace pinna::speakers {
struct DiarizationOptions;
}

namespace pinna::search {

struct LanguagePrior;

struct LmOptions {
  std::shared_ptr<const NgramModel> ngrams = {};
  LmWeights weights = {};
  /// Hypotheses are rescored after the search: by `ngrams`, or else by the runner's neural LM.
  bool rescores = false;
};

/// Whether a window may switch away from the language that it is given.
enum class Following {
  none,
  surely,     ///< Switch if another language is detected with confidence.
  or_defers,  ///< The same, but defer the window if detection is uncertain.
};

/// How to transcribe a window: the caller's options, and what the model has derived from them.
struct WindowOptions {
  /// The caller's options, without callbacks and word lists. A member below overrides one of the
  /// same name.
  std::shared_ptr<const TranscribeOptions> asked = {};
  std::string language = {};         ///< Empty if unknown.
  std::string target_language = {};  ///< The language to translate into, or empty.
  bool detect_language = false;
  Following following = Following::none;
  std::vector<std::string> allowed_languages = {};  ///< For detection; empty allows all.
  text::ChineseScript script = text::ChineseScript::any;
  std::size_t beam_size = 1;
  bool is_beam_adaptive = false;  ///< See `BeamOptions`.
  double beam_threshold = 12;
  std::vector<std::int32_t> prompt = {};
  std::shared_ptr<const Bias> bias = {};
  std::shared_ptr<const LanguagePrior> prior = {};  ///< For a transducer that is given a language.
  std::shared_ptr<const WordList> lexicon = {};
  std::size_t hypotheses = 0;  ///< The size of the n-best list.
  LmOptions lm = {};
  std::string why_untimed = {};            ///< Empty unless the words' times are only estimated.
  std::vector<std::string> warnings = {};  ///< About options that this model supports poorly.
  std::shared_ptr<const editing::HouseStyle> style = {};  ///< Null if it would change nothing.
  /// Null unless speakers are to be labelled.
  std::shared_ptr<const speakers::DiarizationOptions> speakers = {};

  /// Whether the window's language may turn out to differ from `language`.
  [[nodiscard]] bool may_detect_language() const {
    return detect_language || following != Following::none;
  }
  /// The language of the text for speech in the language `spoken`.
  [[nodiscard]] std::string_view written(std::string_view spoken) const {
    return target_language.empty() ? spoken : target_language;
  }

  /// Whether greedy search suffices for a CTC model or a transducer.
  [[nodiscard]] bool is_greedy() const {
    return beam_size == 1 && hypotheses == 0 && !bias && !lexicon;
  }
};

}  // namespace pinna::search
