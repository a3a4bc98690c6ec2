#pragma once

#include <cstddef>
#include <random>
#include <span>
#include <vector>

#include "search/autoregressive/grammar.hpp"
#include "search/bias_account.hpp"

namespace pinna::search {

double mean_logprob(std::span<const Token> tokens);

struct BeamOptions {
  std::size_t width = 1;
  /// Keeps an alternative only while it is close behind and has not rejoined a better hypothesis,
  /// and ends with the best one. It takes no bias.
  bool is_adaptive = false;
  double temperature = 0;
  std::size_t max_tokens = 0;  ///< Not counting the prefix.
  const Bias* bias = nullptr;
  std::uint64_t seed = 0;
};

/// Generates the tokens that follow a prefix. At temperature 0 it is a beam search, which ranks and
/// stops as transformers' does unless it is adaptive, and is greedy with a width of 1. Above 0 it
/// samples one sequence.
class BeamSearch {
 public:
  /// The KV cache of the first sequence already holds the first `known` tokens of `prefix`.
  /// `grammar` and the bias must outlive the search.
  BeamSearch(const Grammar& grammar, const BeamOptions& options, std::vector<std::int32_t> prefix,
             std::size_t known);

  [[nodiscard]] std::vector<Feed> feeds() const;

  /// Takes an answer for each feed. The forks must be applied before the next feeds are read.
  std::vector<Fork> advance(std::span<const Feed> feeds, std::span<const Answer> answers);

  [[nodiscard]] bool finished() const { return running_.empty(); }

  /// The best running hypothesis or, once finished, the best overall, with its end token.
  [[nodiscard]] const std::vector<Token>& best() const;

  struct Ranked {
    std::vector<Token> tokens;
    double logprob;  ///< The mean per token times the best one's length, to keep the beam's order.
  };

  /// The ended hypotheses, best first. Call it once the search has finished.
  [[nodiscard]] std::vector<Ranked> ranking() const;

 private:
  struct Path {
    std::vector<Token> tokens;
    double score = 0;  // Includes the bonus for completed hotwords.
    BiasAccount bias;
    std::size_t sequence = 0;
  };
  struct Extension {
    std::size_t parent;
    Token token;
    double score;
    BiasAccount bias;

    [[nodiscard]] double committed_score() const { return score; }
    [[nodiscard]] double optimistic_score() const { return score + bias.expected_bonus(); }
  };

  void extend(std::size_t parent, const Query& query, const Answer& answer,
              std::vector<Extension>& out) const;
  void add_gumbel_noise(std::vector<Extension>& extensions);
  [[nodiscard]] Path path_of(const Extension& extension) const;
  [[nodiscard]] bool ends(const Extension& extension) const;
  std::vector<Path> select_all(std::span<const Extension> extensions);
  std::vector<Path> select_close(std::span<const Extension> extensions);
  void retire(Path path);
  std::vector<Fork> place(std::vector<Path>& next) const;

  const Grammar& grammar_;
  std::vector<std::int32_t> prefix_;
  std::size_t known_;
  double temperature_;
  std::size_t width_;
  bool is_adaptive_;
  std::size_t max_tokens_;
  bool has_bias_;
  std::mt19937_64 random_;
  std::vector<Path> running_;  // Best first.
  std::vector<Path> ended_;    // Best first, with length-normalised scores.
};

}  // namespace pinna::search
