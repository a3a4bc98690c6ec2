#include <ATen/ops/_softmax.h>

#include <algorithm>
#include <utility>

#include "nn/packed_cache.hpp"
#include "nn/select.hpp"
#include "runner/autoregressive/slots.hpp"
#include "runner/autoregressive/stepper.hpp"

namespace pinna::runner {
namespace {

class PackedStepper final : public Stepper {
 public:
  PackedStepper(const AutoregressiveModel& model) : model_(model), cache_(model.cache) {}

  void assign(const nn::Context& context, std::span<const Slot> slots, const Encoded& encoded,
              std::size_t /*limit*/) override {
    for (const auto& [slot, beam_size] : slots) {
      sequences_.resize(std::max(sequences_.size(), slot + 1));
      sequences_[slot].resize(beam_size);
      std::ranges::generate(sequences_[slot], [&] { return sequence_slots_.take(); });
    }
    cache_.reserve(sequences_.size(), sequence_slots_.extent());
    frames_.resize(sequences_.size());
    for (std::int64_t i = 0; i < std::ssize(slots); ++i) {
      if (model_.embedded_frames > 0)
        frames_[slots[i].index] = context.empty(encoded[i].sizes()).copy_(encoded[i]);
      model_.network.project_encoder_output(
          context, encoded[i].unsqueeze(0), [&](std::int64_t layer, const at::Tensor& keys_values) {
            cache_.set_cross(context, layer, std::array{slots[i].index}, keys_values);
          });
    }
  }

  void release(std::size_t slot) override {
    frames_[slot].reset();
    for (const std::size_t sequence : sequences_[slot]) {
      sequence_slots_.give_back(sequence);
      std::erase_if(forks_, [&](const search::Fork& fork) { return fork.to == sequence; });
    }
  }

  // A prompt goes through the network alone, which bounds the memory of a step.
  void launch(const nn::Context& context, std::span<const SlotFeeds> slots) override {
    cache_.fork(context, std::exchange(forks_, {}));
    answers_.assign(slots.size(), {});
    std::vector<std::size_t> together;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (std::ssize(slots[i].feeds.front().tokens) > model_.max_unprefilled_tokens) {
        answer(context, slots, std::array{i});
      } else {
        together.push_back(i);
      }
    }
    if (!together.empty()) answer(context, slots, together);
  }

  Answers wait() override { return std::move(answers_); }

  void fork(std::size_t slot, const search::Fork& fork) override {
    forks_.push_back(
        {sequences_[slot][fork.from], sequences_[slot][fork.to], fork.begin, fork.end});
  }

  search::PendingAlignment align(const nn::Context& context, std::size_t slot,
                                 std::span<const std::int32_t> tokens,
                                 std::size_t frames) override {
    search::Alignment alignment(tokens.size(), frames);
    Rows rows;
    rows.add({slot, sequences_[slot].front()}, tokens);
    read(context, std::move(rows), [&](const at::Tensor& scores) {
      const at::Tensor heard = scores.narrow(1, 0, static_cast<std::int64_t>(frames));
      at::Tensor weights = context.empty(heard.sizes());
      at::_softmax_out(weights, context.empty(heard.sizes()).copy_(heard), 1,
                       /*half_to_float=*/false);
      alignment.add({weights.mutable_data_ptr<float>(), static_cast<std::size_t>(weights.numel())});
    });
    return [done = std::move(alignment)]() mutable { return std::move(done); };
  }

 private:
  struct Rows {
    std::vector<std::int64_t> tokens;
    std::vector<std::int64_t> positions;
    std::vector<nn::PackedCache::Place> places;

    void add(nn::PackedCache::Place place, std::span<const std::int32_t> run) {
      for (const std::int32_t token : run) {
        tokens.push_back(token);
        places.push_back(place);
        positions.push_back(static_cast<std::int64_t>(place.position++));
      }
    }
  };

  at::Tensor read(const nn::Context& context, Rows rows, const ScoreSink& sink = {}) {
    std::vector<std::int64_t> known = rows.tokens;
    for (std::int64_t& token : known) token = std::max<std::int64_t>(token, 0);
    const at::Tensor positions = context.upload(rows.positions);
    const at::Tensor x = model_.network.embed(context, context.upload(known), positions);
    for (std::int64_t row = 0; row < std::ssize(known); ++row) {
      if (rows.tokens[row] >= 0) continue;
      const std::int32_t frame = search::frame_token(static_cast<std::int32_t>(rows.tokens[row]));
      x[row].copy_(frames_[rows.places[row].window][frame]);
    }
    cache_.begin_step(std::move(rows.places));
    return forward(context, model_, cache_, x, positions, sink);
  }

  void answer(const nn::Context& context, std::span<const SlotFeeds> slots,
              std::span<const std::size_t> chosen) {
    Rows rows;
    std::vector<std::int64_t> asked;
    std::vector<search::Query> queries;
    for (const std::size_t i : chosen) {
      const std::size_t slot = slots[i].slot.index;
      for (const search::Feed& feed : slots[i].feeds) {
        rows.add({slot, sequences_[slot][feed.sequence], feed.position}, feed.tokens);
        asked.push_back(std::ssize(rows.tokens) - 1);
        queries.push_back(feed.query);
      }
    }
    at::Tensor hidden = read(context, std::move(rows));
    if (std::ssize(asked) < hidden.size(0)) hidden = hidden.index_select(0, context.upload(asked));
    auto all = nn::answer(context, model_.network.head(context, hidden), queries);
    for (auto next = all.begin(); const std::size_t i : chosen) {
      while (answers_[i].size() < slots[i].feeds.size()) answers_[i].push_back(std::move(*next++));
    }
  }

  const AutoregressiveModel& model_;
  nn::PackedCache cache_;
  SlotPool sequence_slots_;
  std::vector<std::vector<std::size_t>> sequences_;  // [window's slot][beam index]
  std::vector<at::Tensor> frames_;                   // For each slot, if the model embeds them.
  std::vector<search::Fork> forks_;
  Answers answers_;
};

}  // namespace

std::unique_ptr<Stepper> make_packed_stepper(const AutoregressiveModel& model) {
  return std::make_unique<PackedStepper>(model);
}

}  // namespace pinna::runner
