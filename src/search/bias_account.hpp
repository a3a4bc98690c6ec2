#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "search/bias.hpp"
#include "search/query.hpp"

namespace pinna::search {

/// The hash of some tokens and one more.
inline std::uint64_t extend_hash(std::uint64_t hash, std::int32_t token) {
  return (hash + token + 1) * 0x9E3779B97F4A7C15U;
}

/// What a bias adds to one hypothesis of a model that reads its own text. Such a model soon finds a
/// repetition certain, so plain gains would pay it to loop. Here a phrase gains no more than its
/// tokens have cost, and nothing when it has only just been said. Its gain is also bounded by its
/// tokens, since a model spreads some probability over every single token, however long.
///
/// With their costs repaid, "fellow" and "FELLOW" would tie. So the copies of an account share a
/// record of each phrase's likeliest spelling, and no other spelling is repaid for its distance to
/// it.
class BiasAccount {
 public:
  explicit BiasAccount(const Bias* bias);

  void follow(std::int32_t token, float logprob);
  /// For a choice that adds no text.
  void pass(float logprob) { own_.logprob += logprob; }
  void suggest(std::vector<std::int32_t>& tokens) const {
    if (bias_ != nullptr) bias_->suggest(state_, tokens);
  }

  /// For whole phrases.
  [[nodiscard]] float earned() const { return earned_; }
  /// For the start of one.
  [[nodiscard]] float at_stake() const {
    return std::min({worth_at_stake_, cost_, most_for(phrase_tokens_)});
  }
  /// A guess at what that phrase will earn. Its cost mostly comes before its last letters do.
  [[nodiscard]] float hoped_for() const { return 2 * at_stake(); }

 private:
  struct Spelling {
    std::uint64_t text = 0;  // A hash of all tokens so far.
    float logprob = 0;
  };
  using Place = std::pair<std::uint64_t, Bias::State>;  // The text before a phrase, and its start.

  static float most_for(int tokens) { return 4.5F * static_cast<float>(tokens); }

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

/// The best of the first range, and those of its watched tokens that a bias could lift.
std::vector<Candidate> best_and_watched(const Query& query, const Answer& answer);

/// Orders a beam's candidates for pruning. They take turns by their scores with and without what is
/// at stake, so that starts of hotwords that come to nothing cannot crowd out the plain text.
/// Only the first `count` are ordered so.
template <class Path>
void order_for_pruning(std::vector<Path>& candidates, std::size_t count) {
  std::ranges::stable_sort(candidates, std::greater(), &Path::safe_score);
  for (std::size_t turn = 1; turn < std::min(count, candidates.size()); turn += 2) {
    const auto rest = candidates.begin() + static_cast<std::ptrdiff_t>(turn);
    const auto best = std::ranges::max_element(rest, candidates.end(), {}, &Path::hopeful_score);
    std::rotate(rest, best, best + 1);
  }
}

}  // namespace pinna::search
