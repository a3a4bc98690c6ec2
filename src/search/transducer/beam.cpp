#include "search/transducer/beam.hpp"

#include <algorithm>

namespace pinna::search {

TransducerBeam::TransducerBeam(const Alphabet& alphabet, std::span<const std::string> folded,
                               const TransducerRules& rules, const WindowOptions& options,
                               std::int64_t frames)
    : alphabet_(alphabet),
      folded_(folded),
      rules_(rules),
      options_(options),
      frames_(frames),
      scorer_(options.lm.ngrams.get(), nullptr),
      paths_{{.newest = {},
              .unread = alphabet.blank,
              .words = scorer_.start(),
              .bias = BiasAccount(options.bias.get())}} {
  plan();
}

void TransducerBeam::plan() {
  constexpr std::size_t kBiasedChoice = 16;
  joint_requests_.clear();
  frame_ = std::ranges::min_element(paths_, {}, &Path::frame)->frame;
  if (frame_ >= frames_) return;
  std::vector<bool> is_held(states());
  for (const Path& path : paths_) is_held[path.state] = true;
  for (Path& path : paths_) {
    if (path.frame != frame_) continue;
    JointRequest& ask = joint_requests_.emplace_back(
        JointRequest{path.state, std::exchange(path.unread, {}), path.state, frame_,
                     transducer_query(alphabet_, rules_)});
    if (ask.token) {
      ask.to = path.state = std::find(is_held.begin(), is_held.end(), false) - is_held.begin();
      is_held[ask.to] = true;
    }
    ask.query.count =
        options_.bias ? std::max(kBiasedChoice, options_.beam_size) : options_.beam_size;
    path.bias.suggest(ask.query.watched);
  }
}

void TransducerBeam::extend(const Path& path, const Query& query, const Answer& answer,
                            std::vector<Path>& out) {
  const auto& [text, time] = answer.ranges;
  check_finite(text.log_sum_exp + time.log_sum_exp);
  const std::int64_t duration =
      rules_.durations[time.best.at(0).token - alphabet_.spellings.size()];
  const std::int64_t next_frame = frame_ + std::max<std::int64_t>(duration, 1);
  for (const auto& [token, logit] : best_and_watched(query, answer)) {
    const float logprob = logit - text.log_sum_exp;
    const bool is_blank = token == alphabet_.blank;
    Path next = path;
    next.logprob += logprob;
    if (rules_.moves_on(duration, is_blank, next.symbols))
      next.frame = std::min(next_frame, frames_);
    if (is_blank) {
      next.bias.pass(logprob);
    } else {
      next.newest = {token, logprob, alphabet_.time_of(frame_, next_frame)};
      next.unread = token;
      next.text = extend_hash(next.text, token);
      next.bias.follow(token, logprob);
      if (options_.lm.ngrams) {
        scorer_.follow(next.words, folded_[token]);
        next.language =
            static_cast<float>(options_.lm.weights.of(next.words.logprob, next.words.words));
      }
    }
    out.push_back(next);
  }
}

// Merges alignments of the same text into one path, which keeps the times of the likelier.
void TransducerBeam::prune(std::vector<Path>& paths) {
  order_for_pruning(paths, 4 * options_.beam_size);
  const float least = paths.front().committed_score() - static_cast<float>(options_.beam_threshold);
  paths_.clear();
  for (Path& path : paths) {
    if (const auto same = std::ranges::find(paths_, path.text, &Path::text); same != paths_.end()) {
      if (same->frame == path.frame) same->logprob = log_add(same->logprob, path.logprob);
    } else if (paths_.size() < options_.beam_size && path.optimistic_score() >= least) {
      if (const auto newest = std::exchange(path.newest, {})) {
        nodes_.push_back({path.node, *newest});
        path.node = static_cast<std::int32_t>(nodes_.size() - 1);
      }
      paths_.push_back(path);
    }
  }
}

void TransducerBeam::advance(std::span<const Answer> answers) {
  std::vector<Path> next;
  for (std::size_t asked = 0; const Path& path : paths_) {
    if (path.frame == frame_) {
      extend(path, joint_requests_[asked].query, answers[asked], next);
      ++asked;
    } else {
      next.push_back(path);
    }
  }
  prune(next);
  plan();
}

WindowResult TransducerBeam::result(std::span<const Speech> speech) {
  WindowResult result;
  for (Path& path : paths_) {
    path.bias.follow(static_cast<std::int32_t>(alphabet_.spellings.size()), 0);
    scorer_.finish(path.words);
    path.language =
        static_cast<float>(options_.lm.weights.of(path.words.logprob, path.words.words));
  }
  std::ranges::stable_sort(paths_, std::greater(), &Path::committed_score);
  paths_.resize(std::clamp<std::size_t>(options_.hypotheses, 1, paths_.size()), paths_.front());
  for (const Path& path : paths_) {
    std::vector<Token> tokens;
    for (auto at = path.node; at >= 0; at = nodes_[at].parent) tokens.push_back(nodes_[at].token);
    std::ranges::reverse(tokens);
    result.hypotheses.push_back(
        {transducer_segments(alphabet_, options_, speech, std::move(tokens)),
         path.logprob + path.bias.earned(), path.words.logprob});
  }
  result.segments = result.hypotheses.front().segments;
  if (options_.hypotheses == 0) result.hypotheses.clear();
  return result;
}

}  // namespace pinna::search
