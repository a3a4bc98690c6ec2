#include "search/bias_account.hpp"

namespace pinna::search {

BiasAccount::BiasAccount(const Bias* bias) : bias_(bias) {
  if (bias == nullptr) return;
  state_ = bias->start();
  likeliest_ = std::make_shared<std::map<Place, Spelling>>();
}

float BiasAccount::behind_likeliest_spelling() const {
  const auto likeliest = likeliest_->find({text_before_phrase_, state_});
  if (likeliest == likeliest_->end() || likeliest->second.text == own_.text) return 0;
  return std::max(likeliest->second.logprob - own_.logprob, 0.0F);
}

void BiasAccount::follow(std::int32_t token, float logprob) {
  constexpr float kRounding = 1e-3F;
  constexpr int kTokensBetweenCopies = 3;
  if (bias_ == nullptr) return;
  const auto [state, gain] = bias_->follow(state_, token);
  const float worth_at_stake = bias_->at_stake(state);
  const float won = gain - (worth_at_stake - worth_at_stake_);
  const bool goes_on = worth_at_stake_ > 0 && worth_at_stake > worth_at_stake_ && won < kRounding;
  if (won >= kRounding) {
    // A token that only closes the phrase does not count towards its cost.
    const bool is_within = won > worth_at_stake_ + kRounding;
    const bool repeats =
        state_ == last_phrase_ && tokens_since_phrase_ < phrase_tokens_ + kTokensBetweenCopies;
    if (!repeats) {
      const float cost = std::max(cost_ - behind_likeliest_spelling(), 0.0F);
      earned_ += std::min(
          {won, cost - (is_within ? logprob : 0), max_bonus(phrase_tokens_ + (is_within ? 1 : 0))});
    }
    last_phrase_ = state_;
    tokens_since_phrase_ = 0;
  }
  cost_ = (goes_on ? cost_ : 0) - logprob;
  phrase_tokens_ = (goes_on ? phrase_tokens_ : 0) + 1;
  ++tokens_since_phrase_;
  state_ = state;
  worth_at_stake_ = worth_at_stake;
  if (!goes_on) text_before_phrase_ = own_.text;
  own_ = {extend_hash(own_.text, token), own_.logprob + logprob};
  if (worth_at_stake <= 0) return;
  Spelling& likeliest = likeliest_->try_emplace({text_before_phrase_, state}, own_).first->second;
  if (own_.logprob > likeliest.logprob) likeliest = own_;
}

std::vector<Candidate> best_and_watched(const Query& query, const Answer& answer) {
  constexpr float kHopeless = 30;  // In nats behind the best.
  std::vector<Candidate> candidates = answer.ranges[0].best;
  if (candidates.size() < query.count) return candidates;  // No tokens are left out.
  for (std::size_t i = 0; i < query.watched.size(); ++i) {
    const Candidate watched{query.watched[i], answer.watched[i]};
    if (watched.logit > candidates.front().logit - kHopeless &&
        query.ranges[0].contains(watched.token) &&
        !std::ranges::binary_search(query.banned, watched.token)) {
      candidates.push_back(watched);
    }
  }
  if (candidates.size() > query.count) {
    std::ranges::stable_sort(candidates, {}, &Candidate::token);
    candidates.erase(std::ranges::unique(candidates, {}, &Candidate::token).begin(),
                     candidates.end());
  }
  return candidates;
}

}  // namespace pinna::search
