#include "search/autoregressive/beam.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <optional>

namespace pinna::search {
namespace {

// Sampling, and a search with a bias, choose among this many tokens of each range.
constexpr std::size_t kWideChoice = 24;

// An adaptive search drops a hypothesis that is this many nats behind the best.
constexpr double kAdaptiveThreshold = 2;

// Two hypotheses have rejoined if they end in the same two tokens, since the model then goes on
// alike from both. One may be up to two tokens further on, as when the other has spent one on a
// comma. If `ahead` has passed the end of `other` so, this returns its tokens up to there. Their
// common past does not count, or a repeated word would rejoin itself.
std::optional<std::span<const Token>> rejoined_part(std::span<const Token> ahead,
                                                    std::span<const Token> other) {
  constexpr std::size_t kShared = 2;
  constexpr std::size_t kMaxLead = 2;
  const std::size_t common =
      std::ranges::mismatch(ahead, other, {}, &Token::id, &Token::id).in1 - ahead.begin();
  for (std::size_t lead = 0; lead <= kMaxLead && ahead.size() >= common + kShared; ++lead) {
    if (std::ranges::equal(ahead.last(kShared), other.last(kShared), {}, &Token::id, &Token::id)) {
      return ahead;
    }
    ahead = ahead.first(ahead.size() - 1);
  }
  return std::nullopt;
}

}  // namespace

double mean_logprob(std::span<const Token> tokens) {
  double sum = 0;
  for (const Token& token : tokens) sum += token.logprob;
  return sum / static_cast<double>(tokens.size());
}

BeamSearch::BeamSearch(const Grammar& grammar, const BeamOptions& options,
                       std::vector<std::int32_t> prefix, std::size_t known)
    : grammar_(grammar),
      prefix_(std::move(prefix)),
      known_(std::min(known, prefix_.size() - 1)),
      temperature_(options.temperature),
      width_(temperature_ > 0 ? 1 : options.width),
      is_adaptive_(options.is_adaptive && width_ > 1),
      max_tokens_(options.max_tokens),
      has_bias_(options.bias != nullptr),
      random_(options.seed ^ std::bit_cast<std::uint64_t>(temperature_)),
      running_{Path{.bias = BiasAccount(options.bias)}} {}

std::vector<Feed> BeamSearch::feeds() const {
  std::vector<Feed> feeds;
  for (const Path& path : running_) {
    Feed& feed = feeds.emplace_back(Feed{.sequence = path.sequence});
    if (path.tokens.empty()) {
      feed.position = known_;
      feed.tokens.assign(prefix_.begin() + static_cast<std::ptrdiff_t>(known_), prefix_.end());
    } else {
      feed.position = prefix_.size() + path.tokens.size() - 1;
      feed.tokens.push_back(path.tokens.back().id);
    }
    feed.query = grammar_.query_after(path.tokens);
    feed.query.wants_total = width_ > 1 && !is_adaptive_;
    if (width_ > 1) feed.query.count = width_ + 1;  // One of them may be the end token.
    if (temperature_ > 0 || has_bias_) feed.query.count = kWideChoice;
    path.bias.suggest(feed.query.watched);
  }
  return feeds;
}

void BeamSearch::extend(std::size_t parent, const Query& query, const Answer& answer,
                        std::vector<Extension>& out) const {
  const auto [candidates, allowed] = grammar_.continuations(query, answer);
  check_finite(allowed);
  const Path& path = running_[parent];
  for (const Candidate& candidate : candidates) {
    const float logprob = candidate.logit - (query.wants_total ? answer.total : allowed);
    check_finite(logprob);
    BiasAccount bias = path.bias;
    bias.follow(candidate.token, logprob);
    out.push_back({parent,
                   {candidate.token, candidate.logit - allowed},
                   path.score + logprob + (bias.earned() - path.bias.earned()),
                   bias});
  }
}

// Samples by the Gumbel-max trick. It uses the generator's raw bits, which are the same in every
// standard library.
void BeamSearch::add_gumbel_noise(std::vector<Extension>& extensions) {
  for (Extension& extension : extensions) {
    const double uniform = (static_cast<double>(random_() >> 12U) + 0.5) * 0x1p-52;
    extension.score -= temperature_ * std::log(-std::log(uniform));
  }
}

std::vector<Fork> BeamSearch::advance(std::span<const Feed> feeds,
                                      std::span<const Answer> answers) {
  std::vector<Extension> extensions;
  for (std::size_t i = 0; i < running_.size(); ++i)
    extend(i, feeds[i].query, answers[i], extensions);
  if (temperature_ > 0) add_gumbel_noise(extensions);
  if (width_ == 1) {  // Greedy search has no fallback, so it counts the provisional bonus.
    std::ranges::stable_sort(extensions, std::greater(), [](const Extension& each) {
      return each.score + each.bias.at_stake();
    });
  } else {
    order_for_pruning(extensions, 2 * width_);
  }
  std::vector<Path> next = is_adaptive_ ? select_close(extensions) : select_all(extensions);
  std::vector<Fork> forks = place(next);
  running_ = std::move(next);
  return forks;
}

BeamSearch::Path BeamSearch::path_of(const Extension& extension) const {
  const Path& parent = running_[extension.parent];
  Path path{parent.tokens, extension.score, extension.bias, parent.sequence};
  path.tokens.push_back(extension.token);
  return path;
}

bool BeamSearch::ends(const Extension& extension) const {
  return grammar_.is_end(extension.token.id) || running_.front().tokens.size() + 1 >= max_tokens_;
}

std::vector<BeamSearch::Path> BeamSearch::select_all(std::span<const Extension> extensions) {
  std::vector<Path> next;
  for (std::size_t rank = 0; rank < extensions.size() && next.size() < width_; ++rank) {
    if (!ends(extensions[rank])) {
      next.push_back(path_of(extensions[rank]));
    } else if (rank < width_) {
      retire(path_of(extensions[rank]));
    }
  }
  const auto length = static_cast<double>(running_.front().tokens.size() + 1);
  if (ended_.size() == width_ && !next.empty() &&
      (width_ == 1 || next.front().score / length <= ended_.back().score)) {
    next.clear();
  }
  return next;
}

// As in greedy search, only the best hypothesis may end. One that ended from further behind could
// win on its mean, and leave out speech that is merely hard.
std::vector<BeamSearch::Path> BeamSearch::select_close(std::span<const Extension> extensions) {
  std::vector<Path> next;
  if (ends(extensions.front())) {
    retire(path_of(extensions.front()));
    return next;
  }
  const double least = extensions.front().score - kAdaptiveThreshold;
  for (const Extension& extension : extensions) {
    if (next.size() == width_ || extension.score < least) break;
    if (ends(extension)) continue;
    Path path = path_of(extension);
    const auto has_rejoined = [&](Path& kept) {
      const auto own = rejoined_part(path.tokens, kept.tokens);
      const auto other = own ? std::nullopt : rejoined_part(kept.tokens, path.tokens);
      if (!own && !other) return false;
      // The sum would favour the shorter one, and so drop punctuation and small words.
      if (mean_logprob(own.value_or(path.tokens)) > mean_logprob(other.value_or(kept.tokens))) {
        kept = path;
      }
      return true;
    };
    if (std::ranges::none_of(next, has_rejoined)) next.push_back(std::move(path));
  }
  std::ranges::stable_sort(next, std::greater(), &Path::score);
  return next;
}

void BeamSearch::retire(Path path) {
  path.score /= static_cast<double>(path.tokens.size());
  const auto place = std::ranges::upper_bound(ended_, path.score, std::greater(), &Path::score);
  ended_.insert(place, std::move(path));
  if (ended_.size() > width_) ended_.pop_back();
}

// A parent's first child keeps its KV cache sequence. The others take those of childless parents.
std::vector<Fork> BeamSearch::place(std::vector<Path>& next) const {
  std::vector<bool> taken(width_);
  std::vector<Path*> homeless;
  for (Path& path : next) {
    if (taken[path.sequence]) homeless.push_back(&path);
    taken[path.sequence] = true;
  }
  std::vector<Fork> forks;
  for (Path* path : homeless) {
    const auto free = std::find(taken.begin(), taken.end(), false);
    *free = true;
    Fork fork{.from = path->sequence,
              .to = static_cast<std::size_t>(free - taken.begin()),
              .end = prefix_.size() + path->tokens.size() - 1};
    if (const auto old = std::ranges::find(running_, fork.to, &Path::sequence);
        old != running_.end()) {
      const auto differs =
          std::ranges::mismatch(old->tokens, path->tokens, {}, &Token::id, &Token::id).in1;
      fork.begin = prefix_.size() + (differs - old->tokens.begin());
    }
    path->sequence = fork.to;
    forks.push_back(fork);
  }
  return forks;
}

std::vector<BeamSearch::Ranked> BeamSearch::ranking() const {
  std::vector<Ranked> all;
  all.reserve(ended_.size());
  for (const Path& path : ended_) {
    all.push_back({path.tokens, path.score * static_cast<double>(ended_.front().tokens.size())});
  }
  return all;
}

const std::vector<Token>& BeamSearch::best() const {
  return (finished() ? ended_ : running_).at(0).tokens;
}

}  // namespace pinna::search
