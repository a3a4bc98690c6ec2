#include "runner/ctc_family.hpp"

#include <algorithm>
#include <list>

#include "nn/frame_scores.hpp"

namespace pinna::runner {
namespace {

// Downloads each frame's top tokens to the host, where each window's CTC search runs.
class CtcDecoder final : public Decoder {
 public:
  CtcDecoder(const CtcFamily& family, int threads)
      : decoding_(family.alphabet(), family.tag_frames(), threads) {}

  void admit(const nn::Context& context, Windows windows, const Encoded& encoded) override {
    const std::int64_t tokens = encoded.states.size(2);
    std::vector<Arrival> arrivals;
    for (std::int64_t i = 0; i < std::ssize(windows); ++i) {
      const auto wanted =
          static_cast<std::int64_t>(search::CtcWindow::candidates(windows[i]->options));
      arrivals.push_back({windows[i], i, encoded.lengths[i], std::min(wanted, tokens)});
    }
    const std::int64_t most = std::ranges::max(arrivals, {}, &Arrival::candidates).candidates;
    pending_batches_.push_back({std::move(arrivals), {context, encoded.states, most}});
    // On an accelerator the searches start in `step`, so that the next batch can be queued first.
    if (!context.is_accelerated()) begin_searches();
  }

  inference::StepReport step(const nn::Context& /*context*/) override {
    using namespace std::chrono_literals;
    if (!pending_batches_.empty()) begin_searches();
    inference::StepReport report;
    for (Row& row : rows_) {
      if (row.search.wait_for(&row == &rows_.front() ? 20ms : 0ms)) {
        report.finished.emplace_back(row.window, row.search.take_result());
      }
    }
    for (const auto& [window, result] : report.finished) drop(window);
    return report;
  }

  void drop(const inference::Window* window) override {
    rows_.remove_if([&](const Row& row) { return row.window == window; });
    for (Batch& batch : pending_batches_) {
      std::erase_if(batch.arrivals, [&](const Arrival& each) { return each.window == window; });
    }
  }

  void clear() override {
    rows_.clear();
    pending_batches_.clear();
  }

 private:
  struct Row {
    Row(const inference::Window* source, search::CtcDecoding& decoding, search::Emissions emissions)
        : window(source), search(decoding, source->options, std::move(emissions)) {}

    const inference::Window* window;
    search::CtcWindow search;
  };

  struct Arrival {
    const inference::Window* window;
    std::int64_t index;
    std::int64_t frames;
    std::int64_t candidates;
  };

  struct Batch {
    std::vector<Arrival> arrivals;
    nn::BestTokens best;
  };

  void begin_searches() {
    const Batch& batch = pending_batches_.front();
    for (const auto& [window, index, frames, candidates] : batch.arrivals) {
      rows_.emplace_back(window, decoding_,
                         search::Emissions{static_cast<std::size_t>(candidates),
                                           batch.best.of(index, frames, candidates)});
    }
    pending_batches_.pop_front();
  }

  search::CtcDecoding decoding_;
  std::list<Batch> pending_batches_;
  std::list<Row> rows_;
};

}  // namespace

inference::Capabilities ctc_capabilities(std::string name, inference::WindowLimits windows) {
  return {.name = std::move(name),
          .windows = windows,
          .options = {"beam_threshold", "lexicon"},
          .gives_emissions = true,
          .search = {.max_beam = 1000,
                     .default_beam = 100,
                     .fuses_ngrams = true,
                     .lm_weights = {.weight = 0.4, .word_bonus = 2}}};
}

Footprint CtcFamily::footprint(Part part) const {
  if (part == Part::encoder) return encoder_footprint();
  const hub::Shape shape = output_shape(static_cast<std::int64_t>(capabilities().windows.longest));
  return {.work_per_window = 3 * shape[0] * shape[1],
          .accelerated = {.work_per_window = 3 * shape[0] * shape[1]}};
}

std::unique_ptr<Decoder> CtcFamily::load_decoder(const nn::Context& /*context*/,
                                                 const DecoderOptions& options) const {
  return std::make_unique<CtcDecoder>(*this, options.threads);
}

}  // namespace pinna::runner
