#include "models/parakeet/tdt_decoder.hpp"

#include <ATen/ops/stack.h>

#include <list>
#include <optional>

#include "models/parakeet/predictor.hpp"
#include "nn/select.hpp"

namespace pinna::parakeet {
namespace {

class TdtDecoder final : public runner::Decoder {
 public:
  TdtDecoder(const Config& config, const nn::Weights& weights)
      : config_(config),
        tokens_{0, static_cast<std::int32_t>(config.alphabet.spellings.size())},
        durations_{tokens_.end,
                   tokens_.end + static_cast<std::int32_t>(config.transducer.durations.size())},
        predictor_(config, weights / "decoder"),
        joint_((weights / "joint.head").linear(durations_.end, config.transducer.width)) {}

  void admit(const nn::Context& context, runner::Windows windows,
             const runner::Encoded& encoded) override {
    for (std::int64_t i = 0; i < std::ssize(windows); ++i) {
      rows_.push_back({windows[i], encoded[i].clone(), predictor_.empty_state(context),
                       config_.alphabet.blank});
    }
  }

  engine::StepReport step(const nn::Context& context) override {
    read_tokens(context);
    std::vector<at::Tensor> frames;
    std::vector<at::Tensor> predictions;
    for (const Row& row : rows_) {
      frames.push_back(row.frames[row.frame]);
      predictions.push_back(row.state[-1]);
    }
    const at::Tensor logits =
        joint_(context, at::stack(frames).add_(at::stack(predictions)).relu_());
    const auto answers = nn::answer(
        context, logits, std::vector(rows_.size(), search::Query{.ranges = {tokens_, durations_}}));

    engine::StepReport report;
    for (auto answer = answers.begin(); Row& row : rows_) {
      advance(row, *answer++);
      if (row.frame < row.frames.size(0)) continue;
      const engine::WindowOptions& options = row.window->options;
      report.finished.emplace_back(
          row.window,
          search::Hypothesis{group_tokens(config_.alphabet, row.tokens, options.timestamps)});
    }
    for (const auto& [window, heard] : report.finished) drop(window);
    return report;
  }

  void drop(const engine::Window* window) override {
    rows_.remove_if([&](const Row& row) { return row.window == window; });
  }

  void clear() override { rows_.clear(); }

 private:
  struct Row {
    const engine::Window* window;
    at::Tensor frames;
    at::Tensor state;
    std::optional<std::int64_t> unread;  // The token that the predictor has yet to take.
    std::int64_t frame = 0;
    std::int64_t symbols = 0;  // At this frame.
    std::vector<search::Token> tokens = {};
  };

  void read_tokens(const nn::Context& context) {
    std::vector<Row*> due;
    std::vector<at::Tensor> states;
    std::vector<std::int64_t> tokens;
    for (Row& row : rows_) {
      if (const auto token = std::exchange(row.unread, std::nullopt)) {
        due.push_back(&row);
        states.push_back(row.state);
        tokens.push_back(*token);
      }
    }
    if (due.empty()) return;
    const at::Tensor next = predictor_(context, at::stack(states), tokens);
    for (std::int64_t i = 0; i < std::ssize(due); ++i) due[i]->state = next[i];
  }

  void advance(Row& row, const search::Answer& answer) const {
    const auto& [text, time] = answer.ranges;
    search::check_finite(text.log_sum_exp + time.log_sum_exp);
    const search::Candidate best = text.best.at(0);
    const std::int64_t duration =
        config_.transducer.durations[time.best.at(0).token - durations_.begin];
    const bool is_blank = best.token == config_.alphabet.blank;
    if (!is_blank) {
      const auto seconds = [&](std::int64_t frame) {
        return static_cast<double>(frame) * config_.alphabet.frame_seconds;
      };
      row.tokens.push_back(
          {best.token,
           best.logit - text.log_sum_exp,
           {seconds(row.frame), seconds(row.frame + std::max<std::int64_t>(duration, 1))}});
      row.unread = best.token;
    }
    if (duration > 0 || is_blank || ++row.symbols == config_.transducer.most_symbols) {
      row.frame += std::max<std::int64_t>(duration, 1);
      row.symbols = 0;
    }
  }

  const Config& config_;
  search::TokenRange tokens_;  // Among the joint network's outputs.
  search::TokenRange durations_;
  Predictor predictor_;
  nn::Linear joint_;
  std::list<Row> rows_;
};

}  // namespace

std::unique_ptr<runner::Decoder> make_tdt_decoder(const Config& config,
                                                  const nn::Weights& weights) {
  return std::make_unique<TdtDecoder>(config, weights);
}

}  // namespace pinna::parakeet
