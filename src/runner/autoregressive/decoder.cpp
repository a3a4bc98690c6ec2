#include "runner/autoregressive/decoder.hpp"

#include <algorithm>
#include <deque>

#include "runner/autoregressive/micro_batch.hpp"

namespace pinna::runner {
namespace {

// From this batch size on, an accelerator runs one half while the host processes the other's
// results. Each half reads all the weights, which would cost too much in a smaller batch.
constexpr std::size_t kMinBatchToSplit = 32;
constexpr std::size_t kMaxUnsplitRows = 8;

// Encoded windows wait in a backlog, and join a micro-batch as its rows leave.
class AutoregressiveDecoder final : public Decoder {
 public:
  AutoregressiveDecoder(AutoregressiveModel model, nn::GraphState& graphs)
      : model_(std::move(model)), graphs_(graphs) {}

  void set_batch_size(std::size_t size) override { batch_size_ = size; }

  void admit(const nn::Context& context, Windows windows, const Encoded& encoded) override {
    const bool splits = context.is_accelerated() && batch_size_ >= kMinBatchToSplit;
    while (micro_batches_.size() < (splits ? 2U : 1U)) {
      micro_batches_.emplace_back(model_, context.cpu() != nullptr
                                              ? make_packed_stepper(model_)
                                              : make_tensor_stepper(model_, graphs_));
    }
    const auto shared = std::make_shared<const Encoded>(encoded);
    for (std::int64_t i = 0; i < std::ssize(windows); ++i) {
      backlog_.push_back({windows[i], shared, i});
    }
    for (std::size_t i = 0; i < micro_batches_.size(); ++i) fill(context, i);
  }

  inference::StepReport step(const nn::Context& context) override {
    for (std::size_t i = 0; i < micro_batches_.size(); ++i) start(context, i);
    const std::size_t oldest = running_.front();
    running_.pop_front();
    inference::StepReport report = micro_batches_[oldest].collect(context);
    if (context.is_accelerated()) start(context, oldest);
    return report;
  }

  void drop(const inference::Window* window) override {
    std::erase_if(backlog_, [&](const Waiting& each) { return each.window == window; });
    for (MicroBatch& batch : micro_batches_) batch.drop(window);
  }

  void clear() override {
    backlog_.clear();
    running_.clear();
    micro_batches_.clear();
  }

 private:
  struct Waiting {
    const inference::Window* window;
    std::shared_ptr<const Encoded> encoded;  // The encoder's output, and the window's place in it.
    std::int64_t index;
  };

  [[nodiscard]] std::size_t limit_of(std::size_t batch) const {
    return micro_batches_.size() == 1 ? batch_size_ : (batch_size_ + 1 - batch) / 2;
  }

  [[nodiscard]] std::size_t capacity_of(std::size_t batch) const {
    std::size_t share = backlog_.size();
    for (const MicroBatch& each : micro_batches_) share += each.size();
    const std::size_t elsewhere = share - backlog_.size() - micro_batches_[batch].size();
    if (micro_batches_.size() > 1)
      share = share > kMaxUnsplitRows ? (share + 1) / 2 : share * (1 - batch);
    // A micro-batch may exceed its limit if it was filled before the batch grew and was split.
    share = std::min({share, limit_of(batch), batch_size_ - std::min(batch_size_, elsewhere)});
    return share - std::min(share, micro_batches_[batch].size());
  }

  void fill(const nn::Context& context, std::size_t batch) {
    if (micro_batches_[batch].is_running()) return;
    for (std::size_t capacity = capacity_of(batch); capacity > 0 && !backlog_.empty();) {
      const Waiting first = backlog_.front();
      std::vector<const inference::Window*> windows;
      for (; capacity > 0 && !backlog_.empty() && backlog_.front().encoded == first.encoded &&
             backlog_.front().index == first.index + std::ssize(windows);
           --capacity, backlog_.pop_front()) {
        windows.push_back(backlog_.front().window);
      }
      micro_batches_[batch].join(context, windows,
                                 first.encoded->slice(first.index, std::ssize(windows)),
                                 limit_of(batch));
    }
  }

  void start(const nn::Context& context, std::size_t batch) {
    if (micro_batches_[batch].is_running()) return;
    fill(context, batch);
    micro_batches_[batch].launch(context);
    if (micro_batches_[batch].is_running()) running_.push_back(batch);
  }

  AutoregressiveModel model_;
  nn::GraphState& graphs_;
  std::size_t batch_size_ = 1;
  std::deque<Waiting> backlog_;
  std::deque<MicroBatch> micro_batches_;
  std::deque<std::size_t> running_;  // The micro-batches, in the order of their launches.
};

}  // namespace

std::unique_ptr<Decoder> make_autoregressive_decoder(AutoregressiveModel model,
                                                     nn::GraphState& graphs) {
  return std::make_unique<AutoregressiveDecoder>(std::move(model), graphs);
}

}  // namespace pinna::runner
