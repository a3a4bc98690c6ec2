#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "search/alphabet.hpp"

namespace pinna::search {

/// Holds a transducer that cannot be told a language to one. Its encoder settles on a language for
/// a whole window, and the window's mean frame shows which. The prior acts only as far as that is
/// in doubt, so a window that is clearly in the language keeps its foreign names and quotations.
struct LanguagePrior {
  /// A row for each language that it may be taken for. The product with the mean frame is the lead
  /// over that rival. The doubt, from 0 to 1, is by how much it falls short of the rival's margin.
  std::vector<float> leads;
  std::vector<float> margins;
  std::size_t latin_rivals = 0;          ///< The first rows.
  std::vector<std::string> rivals = {};  ///< Their codes.

  // To add to the logits, with a value for each token.
  std::vector<float> always;
  std::vector<float> in_doubt;        ///< Times the greatest doubt.
  std::vector<float> in_latin_doubt;  ///< Where a rival in Latin letters leaves any.
};

using LanguagePriors = std::map<std::string, std::shared_ptr<const LanguagePrior>, std::less<>>;
using SplitText = std::function<std::vector<std::int32_t>(std::string_view)>;

/// The codes that `language_priors` has a prior for.
std::vector<std::string> steerable_languages(const Alphabet& alphabet, const SplitText& split);

/// From the joint network's weights, which begin with a row of `width` for each token. The rows of
/// one language's tokens point in a like direction, which a sample of its words gives away.
/// Empty, without a look at the weights, if the alphabet cannot spell every sample.
LanguagePriors language_priors(const Alphabet& alphabet, const SplitText& split,
                               const std::function<std::vector<float>()>& weights,
                               std::size_t width);

}  // namespace pinna::search
