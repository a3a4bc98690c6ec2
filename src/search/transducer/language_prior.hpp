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

/// Biases a transducer that has no language input towards one language. The encoder settles on a
/// language for a whole window, and the window's mean frame shows which. The prior acts only as far
/// as that is in doubt, so a window that is clearly in the language keeps its foreign names and
/// quotations.
struct LanguagePrior {
  /// A row for each rival language. Its dot product with the mean frame is the lead over that
  /// rival. The doubt, from 0 to 1, is how far the lead falls short of the rival's entry in
  /// `margins`.
  std::vector<float> leads;
  std::vector<float> margins;
  std::size_t latin_rivals = 0;          ///< The number of Latin-script rivals, which come first.
  std::vector<std::string> rivals = {};  ///< The language code of each row.

  // Logit biases, with a value for each token.
  std::vector<float> always;
  std::vector<float> in_doubt;        ///< Scaled by the largest doubt.
  std::vector<float> in_latin_doubt;  ///< Added if any Latin-script rival raises doubt.
};

using LanguagePriors = std::map<std::string, std::shared_ptr<const LanguagePrior>, std::less<>>;

/// The codes that `language_priors` has a prior for.
std::vector<std::string> steerable_languages(const Alphabet& alphabet, const SplitText& split);

/// Builds the priors from the joint network's weights, which begin with a row of `width` values for
/// each token. The rows of one language's tokens point in a similar direction, which is estimated
/// from a sample of its words. Returns an empty map, without reading the weights, if the alphabet
/// cannot spell every sample.
LanguagePriors language_priors(const Alphabet& alphabet, const SplitText& split,
                               const std::function<std::vector<float>()>& weights,
                               std::size_t width);

}  // namespace pinna::search
