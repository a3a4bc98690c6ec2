#include "models/whisper/decoder.hpp"

#include <algorithm>
#include <deque>

#include "models/whisper/cohort.hpp"

namespace pinna::whisper {
namespace {

// From this batch on, an accelerator runs one half while the host digests the other. Each half
// reads all the weights, which a smaller batch would feel.
constexpr std::size_t kLeastToSplit = 32;
constexpr std::size_t kMostKeptTogether = 8;

// Encoded windows wait in a backlog, and join a cohort as its rows leave.
class Decoder final : public runner::Decoder {
 public:
  Decoder(const Config& config, const nn::Weights& weights, nn::GraphUse& graphs)
      : config_(config), network_(config, weights), graphs_(graphs) {}

  void set_batch_size(std::size_t size) override { batch_size_ = size; }

  void admit(const nn::Context& context, runner::Windows windows,
             const runner::Encoded& encoded) override {
    const bool splits = context.is_accelerated() && batch_size_ >= kLeastToSplit;
    while (cohorts_.size() < (splits ? 2U : 1U)) {
      cohorts_.emplace_back(config_, context.cpu() != nullptr
                                         ? make_packed_stepper(config_, network_)
                                         : make_tensor_stepper(config_, network_, graphs_));
    }
    for (std::int64_t i = 0; i < std::ssize(windows); ++i) {
      backlog_.push_back({windows[i], encoded.states, i});
    }
    for (std::size_t i = 0; i < cohorts_.size(); ++i) fill(context, i);
  }

  inference::StepReport step(const nn::Context& context) override {
    for (std::size_t i = 0; i < cohorts_.size(); ++i) start(context, i);
    const std::size_t oldest = running_.front();
    running_.pop_front();
    inference::StepReport report = cohorts_[oldest].digest(context);
    if (context.is_accelerated()) start(context, oldest);
    return report;
  }

  void drop(const inference::Window* window) override {
    std::erase_if(backlog_, [&](const Waiting& each) { return each.window == window; });
    for (Cohort& cohort : cohorts_) cohort.drop(window);
  }

  void clear() override {
    backlog_.clear();
    running_.clear();
    cohorts_.clear();
  }

 private:
  struct Waiting {
    const inference::Window* window;
    at::Tensor batch;  // The encoder's output, and the window's place in it.
    std::int64_t index;
  };

  [[nodiscard]] std::size_t limit_of(std::size_t cohort) const {
    return cohorts_.size() == 1 ? batch_size_ : (batch_size_ + 1 - cohort) / 2;
  }

  [[nodiscard]] std::size_t room_in(std::size_t cohort) const {
    std::size_t share = backlog_.size();
    for (const Cohort& each : cohorts_) share += each.size();
    const std::size_t elsewhere = share - backlog_.size() - cohorts_[cohort].size();
    if (cohorts_.size() > 1)
      share = share > kMostKeptTogether ? (share + 1) / 2 : share * (1 - cohort);
    // A cohort may be past its limit, from before the batch grew and was split.
    share = std::min({share, limit_of(cohort), batch_size_ - std::min(batch_size_, elsewhere)});
    return share - std::min(share, cohorts_[cohort].size());
  }

  void fill(const nn::Context& context, std::size_t cohort) {
    if (cohorts_[cohort].is_running()) return;
    for (std::size_t room = room_in(cohort); room > 0 && !backlog_.empty();) {
      const Waiting first = backlog_.front();
      std::vector<const inference::Window*> windows;
      for (; room > 0 && !backlog_.empty() && backlog_.front().batch.is_same(first.batch) &&
             backlog_.front().index == first.index + std::ssize(windows);
           --room, backlog_.pop_front()) {
        windows.push_back(backlog_.front().window);
      }
      cohorts_[cohort].join(context, windows,
                            first.batch.narrow(0, first.index, std::ssize(windows)),
                            limit_of(cohort));
    }
  }

  void start(const nn::Context& context, std::size_t cohort) {
    if (cohorts_[cohort].is_running()) return;
    fill(context, cohort);
    cohorts_[cohort].launch(context);
    if (cohorts_[cohort].is_running()) running_.push_back(cohort);
  }

  const Config& config_;
  DecoderNetwork network_;
  nn::GraphUse& graphs_;
  std::size_t batch_size_ = 1;
  std::deque<Waiting> backlog_;
  std::deque<Cohort> cohorts_;
  std::deque<std::size_t> running_;  // The cohorts, in the order of their launches.
};

}  // namespace

std::unique_ptr<runner::Decoder> make_decoder(const Config& config, const nn::Weights& weights,
                                              nn::GraphUse& graphs) {
  return std::make_unique<Decoder>(config, weights, graphs);
}

}  // namespace pinna::whisper
