#include "search/transducer/steering.hpp"

#include <unordered_map>

#include "text/language_names.hpp"
#include "text/unicode.hpp"

namespace pinna::search {
namespace {

// Scales the hotword bonus, since a transducer is more confident in its errors than other models.
constexpr double kScale = 1.5;

using Pieces = std::unordered_map<std::string_view, std::int32_t>;

// Tokenises `text` by merging the piece with the lowest id first, as SentencePiece's BPE models do.
// Stops at a character that has no piece.
std::vector<std::int32_t> pieces_of(const Pieces& pieces, std::string_view text) {
  std::vector<std::string_view> parts;
  for (; !text.empty(); text.remove_prefix(parts.back().size())) {
    parts.push_back(text.substr(0, text::first_character(text).bytes));
  }
  while (true) {
    auto best = pieces.end();
    std::size_t place = 0;
    for (std::size_t i = 1; i < parts.size(); ++i) {
      const auto joined = pieces.find(std::string_view(parts[i - 1].begin(), parts[i].end()));
      if (joined == pieces.end() || (best != pieces.end() && best->second <= joined->second))
        continue;
      best = joined;
      place = i;
    }
    if (best == pieces.end()) break;
    parts[place - 1] = std::string_view(parts[place - 1].begin(), parts[place].end());
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(place));
  }
  std::vector<std::int32_t> tokens;
  for (const std::string_view part : parts) {
    if (!pieces.contains(part)) break;
    tokens.push_back(pieces.at(part));
  }
  return tokens;
}

SplitText splitter(const Alphabet& alphabet) {
  Pieces pieces;
  for (std::int32_t token = 0; token < std::ssize(alphabet.spellings); ++token) {
    pieces.emplace(alphabet.spellings[token], token);
  }
  return std::bind_front(pieces_of, std::move(pieces));
}

}  // namespace

std::vector<std::string> TransducerSteering::languages() const {
  return steerable_languages(alphabet_, splitter(alphabet_));
}

void TransducerSteering::apply(const TranscribeOptions& options, WindowOptions& window) const {
  if (!window.language.empty()) {
    const LanguagePriors priors = priors_.get(
        true, [&] { return language_priors(alphabet_, splitter(alphabet_), joint_, width_); });
    const auto found = priors.find(text::canonical_code(window.language));
    if (found != priors.end()) window.prior = found->second;
    if (window.prior && found->first == "el" && std::ranges::count(alphabet_.spellings, "ς") == 0) {
      window.warnings.emplace_back(
          "this model's vocabulary lacks the Greek final sigma, so some words may lose it");
    }
  }
  if (options.hotwords.empty()) return;
  SplitText split;  // It is made only if the list is new.
  const auto encode = [&](std::string_view text) {
    if (!split) split = splitter(alphabet_);
    return split(text);
  };
  window.bias = hotwords_.compile(options.hotwords, options.hotword_boost, alphabet_.spellings,
                                  encode, kScale);
}

}  // namespace pinna::search
