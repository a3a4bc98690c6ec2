#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "search/bias.hpp"
#include "search/query.hpp"

namespace pinna::search {

/// Extends the hash of a token sequence by one token.
inline std::uint64_t extend_hash(std::uint64_t hash, std::int32_t token) {
  return (hash + token + 1) * 0x9E3779B97F4A7C15U;
}

/// Tracks the hotword bonus of one hypothesis, for a model that is conditioned on its own output.
/// Such a model soon finds a repetition certain, so an uncapped bonus would reward looping. A
/// phrase therefore gains at most the log-probability that its tokens cost, and nothing if it has
/// only just been emitted. The gain is also capped per token, since a model gives some probability
/// to every single token, however long.
///
/// With their costs refunded, "fellow" and "FELLOW" would tie. So all copies of an account share a
/// record of each phrase's likeliest spelling, and other spellings are not refunded the amount by
/// which they trail it.
class BiasAccount {
 public:
  explicit BiasAccount(const Bias* bias);

  void follow(std::int32_t token, float logprob);
  /// Records a step that adds no text, such as a blank.
  void pass(float logprob) { own_.logprob += logprob; }
  void suggest(std::vector<std::int32_t>& tokens) const {
    if (bias_ != nullptr) bias_->suggest(state_, tokens);
  }

  /// The bonus for completed phrases.
  [[nodiscard]] float earned() const { return earned_; }
  /// The provisional bonus for a partly matched phrase.
  [[nodiscard]] float at_stake() const {
    return std::min({worth_at_stake_, cost_, max_bonus(phrase_tokens_)});
  }
  /// An estimate of that phrase's final bonus. Most of its cost comes before its last letters.
  [[nodiscard]] float expected_bonus() const { return 2 * at_stake(); }

 private:
  struct Spelling {
    std::uint64_t text = 0;  // A hash of all tokens so far.
    float logprob = 0;
  };
  // The hash of the text before a phrase, and the bias state within the phrase.
  using Place = std::pair<std::uint64_t, Bias::State>;

  static float max_bonus(int tokens) { return 4.5F * static_cast<float>(tokens); }

  [[nodiscard]] float behind_likeliest_spelling() const;

  const Bias* bias_;
  Bias::State state_ = 0;
  float earned_ = 0;
  float worth_at_stake_ = 0;
  float cost_ = 0;
  Bias::State last_phrase_ = 0;
  int tokens_since_phrase_ = 0;
  int phrase_tokens_ = 0;
  Spelling own_;
  std::uint64_t text_before_phrase_ = 0;
  std::shared_ptr<std::map<Place, Spelling>> likeliest_;
};

/// The top tokens of the first range, plus the watched tokens in it that a bias could promote.
std::vector<Candidate> best_and_watched(const Query& query, const Answer& answer);

/// Orders a beam's candidates for pruning, picking alternately by the score without and with the
/// provisional bonus, so that partial hotword matches that later fail cannot crowd out the unbiased
/// text. Only the first `count` places alternate.
template <class Path>
void order_for_pruning(std::vector<Path>& candidates, std::size_t count) {
  std::ranges::stable_sort(candidates, std::greater(), &Path::committed_score);
  for (std::size_t turn = 1; turn < std::min(count, candidates.size()); turn += 2) {
    const auto rest = candidates.begin() + static_cast<std::ptrdiff_t>(turn);
    const auto best = std::ranges::max_element(rest, candidates.end(), {}, &Path::optimistic_score);
    std::rotate(rest, best, best + 1);
  }
}

}  // namespace pinna::search
