#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "search/bias_account.hpp"
#include "search/transducer/window.hpp"
#include "search/word_scorer.hpp"

namespace pinna::search {

/// Transducer beam search for one window. It is frame-synchronous: each step extends the hypotheses
/// that are furthest behind. A step takes the likeliest duration and does not score it, since the
/// duration only chooses among alignments of one text. A beam of one is the greedy search.
class TransducerBeam {
 public:
  /// A request to the network: feed `token`, if set, to the predictor in state `from`, and store
  /// the new state as `to`. Then run the joint network on that state and `frame`, and answer
  /// `query`.
  struct JointRequest {
    std::size_t from = 0;
    std::optional<std::int32_t> token;
    std::size_t to = 0;
    std::int64_t frame = 0;
    Query query;
  };

  /// The first four arguments must outlive the search. `folded` holds `fold_words` of each
  /// spelling. State 0 is the predictor's initial state.
  TransducerBeam(const Alphabet& alphabet, std::span<const std::string> folded,
                 const TransducerRules& rules, const WindowOptions& options, std::int64_t frames);

  /// The number of predictor states that the search needs.
  [[nodiscard]] std::size_t states() const { return (2 * options_.beam_size) + 1; }
  [[nodiscard]] const std::vector<JointRequest>& joint_requests() const { return joint_requests_; }
  void advance(std::span<const Answer> answers);

  [[nodiscard]] bool finished() const { return joint_requests_.empty(); }
  [[nodiscard]] WindowResult result(std::span<const Speech> speech);

 private:
  // A node of the prefix tree of emitted tokens.
  struct Node {
    std::int32_t parent = -1;
    Token token = {};
  };

  struct Path {
    std::int32_t node = -1;
    std::uint64_t text = 0;       // A hash of its tokens.
    std::optional<Token> newest;  // Not yet in the tree.
    std::optional<std::int32_t> unread;
    std::size_t state = 0;
    std::int64_t frame = 0;
    std::int64_t symbols = 0;  // Tokens emitted at this frame.
    float logprob = 0;
    float language = 0;  // The weighted LM score.
    WordScorer::State words;
    BiasAccount bias;

    [[nodiscard]] float committed_score() const { return logprob + language + bias.earned(); }
    [[nodiscard]] float optimistic_score() const {
      return committed_score() + bias.expected_bonus();
    }
  };

  void extend(const Path& path, const Query& query, const Answer& answer, std::vector<Path>& out);
  void prune(std::vector<Path>& paths);
  void plan();

  const Alphabet& alphabet_;
  std::span<const std::string> folded_;
  const TransducerRules& rules_;
  const WindowOptions& options_;
  std::int64_t frames_;
  WordScorer scorer_;
  std::vector<Node> nodes_;
  std::vector<Path> paths_;
  std::int64_t frame_ = 0;
  std::vector<JointRequest> joint_requests_;  // One for each path at `frame_`.
};

}  // namespace pinna::search
