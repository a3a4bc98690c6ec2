#include "models/parakeet/beam_decoder.hpp"

#include <ATen/ops/stack.h>

#include <list>

#include "nn/select.hpp"
#include "search/transducer/beam.hpp"
#include "text/plain_words.hpp"

namespace pinna::parakeet {
namespace {

class BeamDecoder final : public runner::Decoder {
 public:
  BeamDecoder(const Config& config, const DecoderNetwork& network)
      : config_(config), network_(network), folded_(config.alphabet.spellings.size()) {
    std::ranges::transform(config.alphabet.spellings, folded_.begin(), text::fold_words);
  }

  void admit(const nn::Context& context, runner::Windows windows,
             const runner::Encoded& encoded) override {
    for (std::int64_t i = 0; i < std::ssize(windows); ++i) {
      Row& row = rows_.emplace_back(Row{windows[i],
                                        encoded[i].clone(),
                                        {config_.alphabet, folded_, config_.transducer.rules,
                                         windows[i]->options, encoded.lengths[i]}});
      // One at a time, so that rounding does not depend on the batch.
      row.prior = network_.prior.weigh(context, windows.subspan(i, 1),
                                       {row.frames.unsqueeze(0), {encoded.lengths[i]}});
      row.states.resize(row.search.states());
      row.states.front() = network_.predictor.empty_state(context);
    }
  }

  inference::StepReport step(const nn::Context& context) override {
    read_tokens(context);
    std::vector<at::Tensor> frames;
    std::vector<at::Tensor> predictions;
    std::vector<search::Query> queries;
    for (const Row& row : rows_) {
      for (const auto& ask : row.search.joint_requests()) {
        frames.push_back(row.frames[ask.frame]);
        predictions.push_back(row.states[ask.to][-1]);
        queries.push_back(ask.query);
      }
    }
    const at::Tensor logits =
        network_.joint(context, at::stack(frames).add_(at::stack(predictions)).relu_());
    for (std::int64_t first = 0; const Row& row : rows_) {
      const std::int64_t count = std::ssize(row.search.joint_requests());
      if (const at::Tensor& weights = row.prior.weights; weights.defined()) {
        network_.prior.apply(logits.narrow(0, first, count), weights);
      }
      first += count;
    }
    const auto answers = nn::answer(context, logits, queries);

    inference::StepReport report;
    for (std::span rest = answers; Row& row : rows_) {
      const std::size_t count = row.search.joint_requests().size();
      row.search.advance(rest.first(count));
      rest = rest.subspan(count);
      if (row.search.finished()) {
        search::WindowResult result = row.search.result(row.window->speech);
        row.prior.set_likeliest_language(0, *row.window, result);
        report.finished.emplace_back(row.window, std::move(result));
      }
    }
    for (const auto& [window, result] : report.finished) drop(window);
    return report;
  }

  void drop(const inference::Window* window) override {
    rows_.remove_if([&](const Row& row) { return row.window == window; });
  }

  void clear() override { rows_.clear(); }

 private:
  struct Row {
    const inference::Window* window;
    at::Tensor frames;
    search::TransducerBeam search;
    std::vector<at::Tensor> states = {};
    Prior::Biases prior = {};
  };

  void read_tokens(const nn::Context& context) {
    std::vector<at::Tensor*> due;
    std::vector<at::Tensor> states;
    std::vector<std::int64_t> tokens;
    for (Row& row : rows_) {
      for (const auto& ask : row.search.joint_requests()) {
        if (!ask.token) continue;
        due.push_back(&row.states[ask.to]);
        states.push_back(row.states[ask.from]);
        tokens.push_back(*ask.token);
      }
    }
    if (due.empty()) return;
    const at::Tensor next = network_.predictor(context, at::stack(states), context.upload(tokens));
    for (std::int64_t i = 0; i < std::ssize(due); ++i) *due[i] = next[i];
  }

  const Config& config_;
  const DecoderNetwork& network_;
  std::vector<std::string> folded_;
  std::list<Row> rows_;
};

}  // namespace

std::unique_ptr<runner::Decoder> make_beam_decoder(const Config& config,
                                                   const DecoderNetwork& network) {
  return std::make_unique<BeamDecoder>(config, network);
}

}  // namespace pinna::parakeet
