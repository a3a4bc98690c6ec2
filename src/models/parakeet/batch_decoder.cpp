#include "models/parakeet/batch_decoder.hpp"

#include <list>
#include <map>
#include <optional>

#include "models/parakeet/label_loop.hpp"

namespace pinna::parakeet {
namespace {

class BatchDecoder final : public runner::Decoder {
 public:
  BatchDecoder(const Config& config, const DecoderNetwork& network, nn::GraphState& graphs)
      : config_(config), network_(network), replays_(graphs) {}

  void set_batch_size(std::size_t size) override { batch_size_ = size; }

  void admit(const nn::Context& context, runner::Windows windows,
             const runner::Encoded& encoded) override {
    Batch& batch = batches_.emplace_back();
    batch.frames = encoded.states;
    batch.prior = network_.prior.weigh(context, windows, encoded);
    for (std::int64_t i = 0; i < std::ssize(windows); ++i) {
      batch.rows.push_back(
          {windows[i],
           i,
           {config_.alphabet, config_.transducer.rules, windows[i]->options, encoded.lengths[i]}});
    }
  }

  inference::StepReport step(const nn::Context& context) override {
    Batch& batch = batches_.front();
    const at::Tensor choices = launch(context, batch).get();
    batch.choices.reset();
    inference::StepReport report;
    for (Row& row : batch.rows) {
      for (std::int64_t step = 0; step < LabelLoop::kSteps && !row.search.finished(); ++step) {
        row.search.follow(LabelLoop::choice(choices, step, row.index));
      }
      if (row.search.finished()) {
        search::WindowResult result = row.search.result(row.window->speech);
        batch.prior.set_likeliest_language(row.index, *row.window, result);
        report.finished.emplace_back(row.window, std::move(result));
      }
    }
    for (const auto& [window, result] : report.finished) drop(window);
    if (!batches_.empty()) launch(context, batches_.front());
    return report;
  }

  void drop(const inference::Window* window) override {
    for (Batch& batch : batches_) {
      batch.rows.remove_if([&](const Row& row) { return row.window == window; });
    }
    batches_.remove_if([](const Batch& batch) { return batch.rows.empty(); });
  }

  void clear() override {
    batches_.clear();
    replays_.forget();
    loops_.clear();
  }

 private:
  struct Row {
    const inference::Window* window;
    std::int64_t index;
    search::TransducerWindow search;
  };

  struct Batch {
    std::list<Row> rows;
    at::Tensor frames;  // Released once the batch's loop has begun.
    Prior::Biases prior;
    std::int64_t loop_rows = 0;
    std::optional<PendingDownload> choices;
  };

  // Launches the batch's next steps, unless they are already running.
  const PendingDownload& launch(const nn::Context& context, Batch& batch) {
    if (batch.choices) return *batch.choices;
    if (batch.frames.defined()) {
      batch.loop_rows =
          static_cast<std::int64_t>(nn::row_bucket(batch.frames.size(0), batch_size_));
      loops_.try_emplace(batch.loop_rows, context, config_, network_, batch.loop_rows)
          .first->second.begin(std::exchange(batch.frames, {}), batch.prior.weights);
    }
    const LabelLoop& loop = loops_.at(batch.loop_rows);
    const bool has_prior = batch.prior.weights.defined();
    replays_.run(context, {batch.loop_rows, has_prior ? 1 : 0}, loop.written(),
                 [&] { loop.run(context, has_prior); });
    return batch.choices.emplace(context.scope().start_download(loop.choices()));
  }

  const Config& config_;
  const DecoderNetwork& network_;
  std::size_t batch_size_ = 1;
  std::map<std::int64_t, LabelLoop> loops_;  // Keyed by row count.
  nn::Replays replays_;
  std::list<Batch> batches_;
};

}  // namespace

std::unique_ptr<runner::Decoder> make_batch_decoder(const Config& config,
                                                    const DecoderNetwork& network,
                                                    nn::GraphState& graphs) {
  return std::make_unique<BatchDecoder>(config, network, graphs);
}

}  // namespace pinna::parakeet
