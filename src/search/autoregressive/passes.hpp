#pragma once

#include <optional>
#include <span>
#include <vector>

#include "search/autoregressive/beam.hpp"
#include "search/autoregressive/rules.hpp"

namespace pinna::search {

/// The whole search of one window: a first step that detects the language and the no-speech
/// probability, then passes at rising temperatures until one has no repetition loop. If the
/// language or the prompt is in doubt, a pass with the alternative comes first. At each step, the
/// decoder reads `feeds()` and answers their queries.
class PassSearch {
 public:
  PassSearch(const DecoderRules& rules, WindowRequest request);
  PassSearch(const PassSearch&) = delete;
  PassSearch& operator=(const PassSearch&) = delete;
  ~PassSearch() = default;

  [[nodiscard]] const std::vector<Feed>& feeds() const { return feeds_; }

  /// The forks must be applied before the next feeds are read.
  std::vector<Fork> advance(std::span<const Answer> answers);

  [[nodiscard]] bool finished() const { return feeds_.empty(); }
  [[nodiscard]] WindowResult result() const;

  /// The language token, after the first step and if the model has any. The language is sure if it
  /// is by far the likeliest and the window seems to hold speech, which may show only at the end.
  [[nodiscard]] std::optional<std::int32_t> language() const { return best_.setup.language; }
  [[nodiscard]] bool is_sure_of_language() const;

  /// Whether the text was stopped, by a loop or by its length, before the model had ended it.
  [[nodiscard]] bool is_cut_short() const {
    return !best_.tokens.empty() && !rules_.is_end(best_.tokens.back().id);
  }

  /// The control tokens that precede a text without a prompt or timestamps.
  [[nodiscard]] std::vector<std::int32_t> bare_prefix() const;

 private:
  struct Setup {
    std::optional<std::int32_t> language = {};
    double language_probability = 0;
    bool has_prompt = true;
    double temperature = 0;
  };
  struct Pass {
    Setup setup;
    std::vector<Token> tokens = {};
    bool loops = false;
    double mean_logprob = 0;
    std::vector<BeamSearch::Ranked> ranking = {};
  };

  void detect_language_and_speech(const Answer& answer);
  void begin_pass(const Setup& setup);
  [[nodiscard]] bool is_better(const Pass& pass) const;
  [[nodiscard]] bool may_be_translated() const;
  void finish_pass(Pass pass);
  [[nodiscard]] WindowResult segments_of(std::span<const Token> tokens) const;

  const DecoderRules& rules_;
  WindowRequest request_;
  std::unique_ptr<Grammar> grammar_ = rules_.grammar(request_);
  std::vector<Feed> feeds_;
  Candidate likeliest_{.logit = 0};  // The top language overall, with its log-probability.
  std::optional<Setup> runner_up_;   // Another language that is worth a pass.
  bool has_tried_without_prompt_ = false;
  bool is_deferred_ = false;
  bool is_silent_ = false;  // The model has said that nobody speaks, and is trusted in that.
  double no_speech_ = 0;
  int passes_ = 0;
  std::vector<std::int32_t> prefix_;  // The prefix in the first sequence's KV cache.
  Setup setup_;
  std::optional<BeamSearch> beam_;
  Pass best_;
};

}  // namespace pinna::search
