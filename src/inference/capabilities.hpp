#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/option_table.hpp"
#include "search/hypotheses.hpp"

namespace pinna::inference {

/// The shortest and the longest window that a model takes, in samples.
struct WindowLimits {
  std::size_t shortest = 0;
  std::size_t longest = 0;
};

/// Diarization has windows of its own, which are the same for every speech model.
inline constexpr WindowLimits kDiarizationWindows{1600, 480000};

/// Which part of a model is told the language.
enum class LanguageChoice {
  none,     ///< Neither. A given language is only a label, checked against `languages`.
  encoder,  ///< The encoder. If none is given, it detects each window's language.
  search,   ///< The search. If none is given, it detects the whole recording's language.
};

/// The limits and defaults of a model's search.
struct SearchTraits {
  int max_beam = 1;
  int default_beam = 1;     ///< Used where another option, such as hotwords, needs a beam.
  int checkpoint_beam = 1;  ///< The checkpoint's own `num_beams`.
  int adaptive_beam = 1;  ///< The widest that the default search gets where the model is in doubt.
  /// Whether an n-gram model is applied during the search. If not, it rescores the hypotheses.
  bool fuses_ngrams = false;
  bool prompts_hotwords = false;  ///< They go into the prompt, and so need no beam.
  /// docs/performance.md says how these defaults were chosen.
  search::LmWeights lm_weights = {.weight = 0.1, .word_bonus = 0.5};
};

/// How a live stream runs the model. Times are in seconds.
struct LiveTraits {
  double step = 0.5;   ///< The default time between two runs.
  double context = 7;  ///< Each run gets between about half and all of this much audio.
  /// Off for a model that finds one language for its whole input, so that utterances may differ.
  bool keeps_context_across_pauses = false;
  std::optional<double> sure_probability = {};  ///< A word this probable is final after one run.
};

/// All that the engine knows about a model family.
struct Capabilities {
  /// Throws `invalid_argument` for an option that is only for other models.
  void require(const OptionInfo& option, const OptionValue& value = {}) const;

  /// Throws `invalid_argument` unless one language is English, since no model has learned others.
  void require_translation(std::string_view spoken, std::string_view target) const;

  std::string name;
  WindowLimits windows;
  /// The options that the model accepts, among those whose table row has an `only_for`.
  std::set<std::string_view> options = {};
  /// If short windows are padded to the longest, the share of that padding which is encoded.
  double encoded_padding = 0;
  /// Decoding a stored encoding needs the samples too, as when the search stops before a window's
  /// end, or an aligner times its words.
  bool decodes_with_samples = false;
  /// The encoder outputs a score for each token, so decoding needs no weights.
  bool gives_emissions = false;
  bool times_words = true;  ///< If not, they are estimated, unless there is an aligner.
  SearchTraits search = {};
  LiveTraits live = {};

  LanguageChoice language_choice = LanguageChoice::none;
  std::vector<std::string> languages = {};         ///< Empty if the checkpoint does not list them.
  std::vector<std::string> target_languages = {};  ///< Those that it translates into.
  std::string letters = {};  ///< The vocabulary's lower-case letters, used if `languages` is empty.
  std::string default_language = {};  ///< The language it was tuned for, which "auto" then means.
};

}  // namespace pinna::inference
