#include "runner/ctc_decoder.hpp"

#include <list>

#include "base/task_pool.hpp"
#include "nn/frame_scores.hpp"
#include "search/ctc_beam.hpp"
#include "search/ctc_greedy.hpp"
#include "text/plain_words.hpp"

namespace pinna::runner {
namespace {

// What beam search chooses among in a frame.
constexpr std::int64_t kCandidates = 16;

bool needs_search(const engine::WindowOptions& options) {
  return options.beam_size > 1 || options.readings > 0 || options.bias || options.lexicon;
}

class CtcDecoder final : public Decoder {
 public:
  CtcDecoder(const CtcFamily& family, int threads)
      : family_(family),
        alphabet_(family.alphabet()),
        folded_(alphabet_.spellings.size()),
        pool_(threads) {
    std::ranges::transform(alphabet_.spellings, folded_.begin(), text::fold_words);
  }
  CtcDecoder(const CtcDecoder&) = delete;
  CtcDecoder& operator=(const CtcDecoder&) = delete;
  ~CtcDecoder() override { clear(); }

  void admit(const nn::Context& context, Windows windows, const Encoded& encoded) override {
    for (std::int64_t i = 0; i < std::ssize(windows); ++i) {
      const engine::WindowOptions& options = windows[i]->options;
      const std::int64_t width =
          needs_search(options) ? std::min(kCandidates, encoded.states.size(2)) : 1;
      search::Emissions emissions{static_cast<std::size_t>(width),
                                  nn::best_tokens(context, encoded[i], width)};
      Row& row = rows_.emplace_back(Row{windows[i], read_best(emissions, options)});
      if (options.safeguards && search::is_guesswork(row.heard)) {
        row.heard.segments.clear();
      } else if (needs_search(options)) {
        row.readings =
            pool_.run([this, options, heard = std::move(emissions), stop = row.stop.get_token()] {
              return search(heard, options, stop);
            });
      }
    }
  }

  engine::StepReport step(const nn::Context& /*context*/) override {
    using namespace std::chrono_literals;
    const auto is_done = [](const Row& row, std::chrono::milliseconds patience) {
      return !row.readings.valid() || row.readings.wait_for(patience) == std::future_status::ready;
    };
    engine::StepReport report;
    for (auto row = rows_.begin(); row != rows_.end();) {
      if (!is_done(*row, report.finished.empty() && row == rows_.begin() ? 20ms : 0ms)) {
        ++row;
        continue;
      }
      if (row->readings.valid()) {
        row->heard.readings = row->readings.get();
        row->heard.segments = row->heard.readings.front().segments;
      }
      report.finished.emplace_back(row->window, std::move(row->heard));
      row = rows_.erase(row);
    }
    return report;
  }

  void drop(const engine::Window* window) override {
    const auto row = std::ranges::find(rows_, window, &Row::window);
    row->stop.request_stop();
    rows_.erase(row);
  }

  void clear() override {
    while (!rows_.empty()) drop(rows_.front().window);
  }

 private:
  struct Row {
    const engine::Window* window;
    search::Hypothesis heard;
    std::future<std::vector<search::Reading>> readings = {};
    std::stop_source stop = {};
  };

  // The greedy result. It takes the tags' frames out of `emissions`.
  search::Hypothesis read_best(search::Emissions& emissions,
                               const engine::WindowOptions& options) const {
    std::vector<std::int32_t> tags;
    std::vector<search::Token> frames;
    for (std::size_t frame = 0; frame < emissions.frames(); ++frame) {
      const search::Candidate best = emissions[frame].front();
      if (frame < family_.tag_frames()) {
        tags.push_back(best.token);
      } else {
        frames.push_back({best.token, best.logit});
      }
    }
    auto& candidates = emissions.candidates;
    candidates.erase(candidates.begin(), candidates.begin() + static_cast<std::ptrdiff_t>(
                                                                  tags.size() * emissions.width));
    search::Hypothesis heard{
        group_tokens(alphabet_, collapse_frames(alphabet_, frames), options.timestamps)};
    family_.read_tags(tags, heard);
    return heard;
  }

  [[nodiscard]] std::vector<search::Reading> search(const search::Emissions& emissions,
                                                    const engine::WindowOptions& options,
                                                    const std::stop_token& stop) const {
    return ctc_beam_search(
        alphabet_, folded_, emissions,
        {.beam_size = options.beam_size,
         .threshold = options.beam_threshold,
         .readings = std::max<std::size_t>(options.readings, 1),
         .split = options.timestamps,
         .bias = options.bias.get(),
         .lexicon = options.lexicon.get(),
         .ngrams = options.lm.ngrams.get(),
         .weights = options.lm.rescores ? search::LmWeights() : options.lm.weights},
        stop);
  }

  const CtcFamily& family_;
  const search::Alphabet& alphabet_;
  std::vector<std::string> folded_;
  std::list<Row> rows_;
  TaskPool pool_;  // Last, so that its threads end first.
};

}  // namespace

std::unique_ptr<Decoder> make_ctc_decoder(const CtcFamily& family, int threads) {
  return std::make_unique<CtcDecoder>(family, threads);
}

}  // namespace pinna::runner
