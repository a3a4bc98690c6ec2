#include "models/whisper/decoder.hpp"

#include <algorithm>
#include <list>

#include "audio/source.hpp"
#include "models/whisper/decoder_network.hpp"
#include "models/whisper/slots.hpp"
#include "models/whisper/word_times.hpp"
#include "nn/select.hpp"
#include "search/whisper_search.hpp"

namespace pinna::whisper {
namespace {

search::WhisperRequest request_for(const Config& config, const engine::Window& window) {
  const engine::WindowOptions& options = window.options;
  const std::string_view bytes(reinterpret_cast<const char*>(window.samples.data()),
                               window.samples.size() * sizeof(float));
  search::WhisperRequest request{.translate = options.task == Task::translate,
                                 .timestamps = options.timestamps,
                                 .safeguards = options.safeguards,
                                 .beam_size = options.beam_size,
                                 .readings = options.readings > 0,
                                 .prompt = options.prompt,
                                 .bias = options.bias.get(),
                                 .duration = audio::seconds(std::ssize(window.samples)),
                                 .speech = window.speech,

                                 .seed = std::hash<std::string_view>()(bytes)};
  const auto codes =
      options.detect_language ? options.allowed_languages : std::vector{options.language};
  for (std::int32_t i = 0; i < std::ssize(config.languages); ++i) {
    if (std::ranges::count(codes, config.languages[i]) > 0) {
      request.languages.push_back(config.rules.languages.begin + i);
    }
  }
  return request;
}

class Decoder final : public runner::Decoder {
 public:
  Decoder(const Config& config, const nn::Weights& weights, bool graphs)
      : config_(config), network_(config, weights), graphs_(graphs) {}

  void admit(const nn::Context& context, runner::Windows windows,
             const runner::Encoded& encoded) override {
    if (!cache_) cache_ = network_.make_cache(context);
    std::vector<std::size_t> slots;
    for (const auto* window : windows) {
      Row& row = rows_.emplace_back(config_, *window);
      slots.push_back(row.slot = window_slots_.take());
      std::ranges::generate(row.sequences, [&] { return sequence_slots_.take(); });
    }
    cache_->reserve(context, window_slots_.extent(), sequence_slots_.extent());
    network_.set_windows(context, *cache_, slots, encoded.states);
  }

  engine::StepReport step(const nn::Context& context) override {
    // A prompt goes through the network alone, or every other row would be padded to its length.
    std::vector<Row*> together;
    std::vector<search::Fork> forks;
    for (Row& row : rows_) {
      if (std::ssize(row.search.feeds().front().tokens) > kLongestOpening) {
        advance(context, std::array{&row}, forks);
      } else {
        together.push_back(&row);
      }
    }
    if (!together.empty()) advance(context, together, forks);
    cache_->fork(context, forks);

    engine::StepReport report;
    for (Row& row : rows_) {
      if (row.steps++ == 0 && row.window.options.detect_language &&
          row.search.is_sure_of_language()) {
        report.languages.emplace_back(&row.window, language_of(row));
      }
      if (row.search.finished()) report.finished.emplace_back(&row.window, result_of(context, row));
    }
    for (const auto& [window, heard] : report.finished) drop(window);
    return report;
  }

  void drop(const engine::Window* window) override {
    const auto row = std::ranges::find(rows_, window, [](const Row& each) { return &each.window; });
    window_slots_.give_back(row->slot);
    for (const std::size_t sequence : row->sequences) sequence_slots_.give_back(sequence);
    rows_.erase(row);
    if (rows_.empty()) clear();
  }

  void clear() override {
    rows_.clear();
    window_slots_ = sequence_slots_ = {};
    cache_.reset();
  }

 private:
  struct Row {
    Row(const Config& config, const engine::Window& heard)
        : window(heard),
          search(config.rules, request_for(config, heard)),
          sequences(heard.options.beam_size) {}

    const engine::Window& window;
    search::WhisperSearch search;
    std::size_t slot = 0;
    std::vector<std::size_t> sequences;
    std::size_t steps = 0;
  };

  void advance(const nn::Context& context, std::span<Row* const> rows,
               std::vector<search::Fork>& forks) {
    nn::StepRows inputs;
    std::vector<std::int64_t> asked;
    std::vector<search::Query> queries;
    for (const Row* row : rows) {
      for (const search::Feed& feed : row->search.feeds()) {
        inputs.add({row->slot, row->sequences[feed.sequence], feed.position}, feed.tokens);
        asked.push_back(std::ssize(inputs.tokens) - 1);
        queries.push_back(feed.query);
      }
    }
    const auto answers = nn::answer(context, logits(context, inputs, asked), queries);
    std::span<const search::Answer> rest = answers;
    for (Row* row : rows) {
      const std::size_t count = row->search.feeds().size();
      for (const auto& [from, to, begin, end] : row->search.advance(rest.first(count))) {
        forks.push_back({row->sequences[from], row->sequences[to], begin, end});
      }
      rest = rest.subspan(count);
    }
  }

  at::Tensor logits(const nn::Context& context, const nn::StepRows& inputs,
                    std::span<const std::int64_t> asked) {
    const bool all_asked = asked.size() == inputs.tokens.size();
    const auto work = [&](const at::Tensor& tokens, const at::Tensor& positions) {
      const at::Tensor hidden = network_.read(context, *cache_, tokens, positions);
      return network_.logits(context,
                             all_asked ? hidden : hidden.index_select(0, context.upload(asked)));
    };
    return graphs_ && all_asked ? cache_->replay_step(context, inputs, work)
                                : cache_->step(context, inputs, work);
  }

  [[nodiscard]] std::string language_of(const Row& row) const {
    const auto token = row.search.language();
    return token ? config_.languages.at(*token - config_.rules.languages.begin)
                 : row.window.options.language;
  }

  search::Hypothesis result_of(const nn::Context& context, const Row& row) {
    search::Hypothesis heard = row.search.result();
    heard.language = language_of(row);
    if (row.window.options.word_times) {
      const Reread reread{
          .place = {row.slot, row.sequences.front()},
          .opening = row.search.opening(false),
          .duration = heard.resume_at.value_or(audio::seconds(std::ssize(row.window.samples)))};
      if (heard.readings.empty()) {
        time_tokens(context, config_, network_, *cache_, reread, heard.segments);
      }
      // The choice among them comes after the row has left.
      for (search::Reading& reading : heard.readings) {
        time_tokens(context, config_, network_, *cache_, reread, reading.segments);
      }
    }
    return heard;
  }

  const Config& config_;
  DecoderNetwork network_;
  bool graphs_;
  std::unique_ptr<nn::DecoderCache> cache_;
  Slots window_slots_;
  Slots sequence_slots_;
  std::list<Row> rows_;
};

}  // namespace

std::unique_ptr<runner::Decoder> make_decoder(const Config& config, const nn::Weights& weights,
                                              bool graphs) {
  return std::make_unique<Decoder>(config, weights, graphs);
}

}  // namespace pinna::whisper
