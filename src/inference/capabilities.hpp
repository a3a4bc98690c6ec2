#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/option_table.hpp"
#include "search/hypotheses.hpp"

namespace pinna::inference {

/// In samples.
struct WindowLimits {
  std::size_t shortest = 0;
  std::size_t longest = 0;
};

/// Of the windows in which voices are sought.
inline constexpr WindowLimits kVoiceWindows{1600, 480000};

/// The folders of src/search.
enum class Decoding { attention, ctc, transducer };

enum class LanguageChoice {
  none,     ///< The model is not told. A language is only checked against its own, as a label.
  encoder,  ///< The encoder is told, or else finds it for each window.
  search,   ///< The search is told, or else finds it for the whole recording.
};

/// All that the engine knows of a family.
struct Capabilities {
  /// Those that follow from the kind of decoding. A family adds its own.
  Capabilities(std::string family, Decoding kind, WindowLimits limits);

  /// Throws `invalid_argument` for an option that is only for other models.
  void require(const OptionInfo& option, const OptionValue& value = {}) const;

  /// The search may stop short of a window's end, so decoding cannot do without the samples.
  [[nodiscard]] bool needs_samples() const { return decoding == Decoding::attention; }
  /// The encoder takes as long for a short window as for a full one.
  [[nodiscard]] bool pads_windows() const { return decoding == Decoding::attention; }
  /// The encoder gives a score for each token, so decoding takes no weights.
  [[nodiscard]] bool gives_emissions() const { return decoding == Decoding::ctc; }

  std::string name;
  Decoding decoding;
  WindowLimits windows;
  std::set<std::string_view> options;  ///< Those with an `only_for` in their table that it takes.
  LanguageChoice language_choice = LanguageChoice::none;
  std::vector<std::string> languages;  ///< Empty where the checkpoint does not say.
  std::string letters;                 ///< There, all that its vocabulary spells, in lower case.
  std::string default_language;        ///< That it was tuned for, which "auto" then means.
  int widest_beam = 1;
  int usual_beam = 1;  ///< Where other options need a beam.
  int tuned_beam = 1;  ///< That the checkpoint asks for.
  search::LmWeights usual_lm_weights;
};

}  // namespace pinna::inference
