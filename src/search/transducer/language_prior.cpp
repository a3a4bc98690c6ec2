#include "search/transducer/language_prior.hpp"

#include <numeric>
#include <set>

#include "text/language_samples.hpp"
#include "text/script.hpp"

namespace pinna::search {
namespace {

using text::Script;

// The unit of a lead. Windows that slip into English lead by less, and clear ones by twice as much.
constexpr float kClearLead = 0.3F;
// The penalty, in nats, per unit of cosine similarity by which a token suits a rival better.
constexpr float kForeignCost = 30;
// The cap on that penalty. Foreign words that really are spoken win by more than this.
constexpr float kMaxForeignCost = 7;
// Low enough to rule a token out, but finite in f16.
constexpr float kForeignScript = -1e4F;

struct KnownLanguage {
  std::string_view code;
  Script script;
  std::set<std::int32_t> tokens;
  std::vector<float> direction = {};
  std::vector<float> cosines = {};  // The cosine similarity to each token's row.
};

float dot(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F);
}

void add_scaled(std::span<float> sum, std::span<const float> values, float factor) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * values[i];
}

// Frames share a large component along the all-ones vector, which says nothing about the language.
void standardize(std::span<float> values) {
  const float mean = std::reduce(values.begin(), values.end()) / static_cast<float>(values.size());
  for (float& value : values) value -= mean;
  const float length = std::max(std::sqrt(dot(values, values)), 1e-12F);
  for (float& value : values) value /= length;
}

std::vector<KnownLanguage> known_languages(const Alphabet& alphabet, const SplitText& split) {
  std::vector<KnownLanguage> languages;
  for (const auto& [code, sample] : text::language_samples()) {
    const std::string text = ' ' + std::string(sample);
    std::string spelled;
    std::set<std::int32_t> tokens;
    for (const std::int32_t token : split(text)) {
      spelled += alphabet.spellings[token];
      if (text::script_of(alphabet.spellings[token]) != Script::none) tokens.insert(token);
    }
    if (spelled != text) return {};
    languages.push_back({code, text::script_of(sample), std::move(tokens)});
  }
  return languages;
}

void locate(std::span<KnownLanguage> languages, std::span<const Script> scripts,
            std::vector<float> weights, std::size_t width) {
  const auto row = [&](std::size_t token) {
    return std::span(weights).subspan(token * width, width);
  };
  const auto lettered =
      static_cast<float>(std::ssize(scripts) - std::ranges::count(scripts, Script::none));
  std::vector<float> mean(width);
  for (std::size_t token = 0; token < scripts.size(); ++token) {
    if (scripts[token] != Script::none) add_scaled(mean, row(token), 1 / lettered);
  }
  for (std::size_t token = 0; token < scripts.size(); ++token) {
    add_scaled(row(token), mean, -1);
    standardize(row(token));
  }
  for (KnownLanguage& language : languages) {
    language.direction.resize(width);
    for (const std::int32_t token : language.tokens) add_scaled(language.direction, row(token), 1);
    standardize(language.direction);
  }
  for (std::size_t token = 0; token < scripts.size(); ++token) {
    for (KnownLanguage& language : languages) {
      language.cosines.push_back(dot(row(token), language.direction));
    }
  }
}

LanguagePrior prior_of(const KnownLanguage& own, std::span<const KnownLanguage> languages,
                       std::span<const Script> scripts) {
  LanguagePrior prior;
  std::vector<float> best = own.cosines;
  for (const bool is_latin : {true, false}) {
    for (const KnownLanguage& rival : languages) {
      if ((rival.script == Script::latin) != is_latin || &rival == &own) continue;
      prior.rivals.emplace_back(rival.code);
      for (std::size_t i = 0; i < own.direction.size(); ++i) {
        prior.leads.push_back((own.direction[i] - rival.direction[i]) / kClearLead);
      }
      // A third script is ruled out anyway, so its languages raise no doubt.
      if (!is_latin && rival.script != own.script) {
        prior.margins.push_back(kForeignScript);
        continue;
      }
      // The model falls back on English when it is unsure. Another rival has to be ahead.
      prior.margins.push_back(rival.code == "en" ? 1 : 0);
      if (is_latin) ++prior.latin_rivals;
      for (std::size_t i = 0; i < best.size(); ++i) best[i] = std::max(best[i], rival.cosines[i]);
    }
  }
  prior.always = prior.in_doubt = prior.in_latin_doubt = std::vector<float>(scripts.size());
  for (std::size_t token = 0; token < scripts.size(); ++token) {
    if (scripts[token] == Script::none) continue;
    prior.in_doubt[token] =
        std::max(kForeignCost * (own.cosines[token] - best[token]), -kMaxForeignCost);
    if (scripts[token] == own.script) continue;
    // Every language writes some names in Latin letters.
    prior.always[token] = scripts[token] == Script::latin ? -kMaxForeignCost : kForeignScript;
    prior.in_latin_doubt[token] = kForeignScript;
  }
  return prior;
}

}  // namespace

std::vector<std::string> steerable_languages(const Alphabet& alphabet, const SplitText& split) {
  std::vector<std::string> codes;
  for (const KnownLanguage& language : known_languages(alphabet, split))
    codes.emplace_back(language.code);
  return codes;
}

LanguagePriors language_priors(const Alphabet& alphabet, const SplitText& split,
                               const std::function<std::vector<float>()>& weights,
                               std::size_t width) {
  std::vector<KnownLanguage> languages = known_languages(alphabet, split);
  if (languages.empty()) return {};
  std::vector<Script> scripts;
  scripts.reserve(alphabet.spellings.size());
  for (const std::string& spelling : alphabet.spellings)
    scripts.push_back(text::script_of(spelling));
  locate(languages, scripts, weights(), width);
  LanguagePriors priors;
  for (const KnownLanguage& language : languages) {
    priors.emplace(language.code,
                   std::make_shared<LanguagePrior>(prior_of(language, languages, scripts)));
  }
  return priors;
}

}  // namespace pinna::search
