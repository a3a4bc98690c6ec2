#include "gpu/traffic.hpp"

#include <algorithm>

#include "audio/source.hpp"
#include "device/scoped.hpp"
#include "loader/families.hpp"
#include "models/parakeet/label_loop.hpp"
#include "models/whisper/decoder.hpp"
#include "null_cuda/null_cuda.hpp"
#include "runner/autoregressive/stepper.hpp"

namespace pinna::test {
namespace {

// An operator is limited by either memory or arithmetic. The rates are what an H100 SXM sustains.
double estimated_seconds(const null_cuda::Operator& call) {
  constexpr double kLaunch = 3e-6;
  constexpr double kBytes = 2.8e12;
  const bool is_attention = call.name.find("attention") != std::string::npos;
  const double flops = call.is_f32 ? 45e12 : is_attention ? 300e12 : 600e12;
  return (kLaunch * static_cast<double>(call.launches)) +
         std::max(static_cast<double>(call.bytes) / kBytes, call.flops / flops);
}

Traffic traffic_of(const std::function<void()>& work, double repeats = 1) {
  Traffic traffic;
  for (const null_cuda::Operator& call : null_cuda::trace(work)) {
    for (Cost* cost : {&traffic.total, &traffic.operators[call.name]}) {
      cost->launches += static_cast<double>(call.launches) / repeats;
      cost->bytes += static_cast<double>(call.bytes) / repeats;
      cost->seconds += estimated_seconds(call) / repeats;
    }
  }
  return traffic;
}

struct Model {
  const nn::Context& context;
  const runner::Family& family;

  [[nodiscard]] nn::Weights weights() const { return {context, family.checkpoint()}; }
};

Traffic with_model(const std::string& name, const std::function<Traffic(const Model&)>& measure) {
  const auto family = loader::open_model(loader::pull_speech_model(name, {}, false));
  const Device device = Device::parse("cuda:0");
  Traffic traffic;
  null_cuda::trace([&] {
    device::within(device, Stream::own, [&](const DeviceScope& scope) {
      traffic = measure({{scope, at::kHalf, nullptr}, *family});
    });
  });
  device::release_memory(device);
  return traffic;
}

// Turbo's decoder, with a window in each slot.
class WhisperRows {
 public:
  WhisperRows(const Model& model, const WhisperStep& step)
      : config_(model.family.folder()), decoder_(whisper::load_decoder(config_, model.weights())) {
    const auto shape = model.family.output_shape(std::lround(step.seconds * audio::kSampleRate));
    for (std::size_t i = 0; i < step.windows; ++i) slots_.push_back({i, step.beam_size});
    stepper_->assign(model.context, slots_,
                     {model.context.empty({std::ssize(slots_), shape[0], shape[1]}),
                      std::vector(slots_.size(), shape[0])},
                     slots_.size());
  }

  // One window is at its first token, as is usual with continuous batching.
  void step(const nn::Context& context, const WhisperStep& step) {
    const search::WhisperRules& rules = config_.rules;
    const std::array first{search::Feed{
        .tokens = {rules.start}, .query = {.watched = rules.languages, .wants_total = true}}};
    const search::Query query{
        .ranges = {search::TokenRange{0, rules.end() + 1},
                   step.has_timestamps ? rules.timestamps : search::TokenRange()},
        .banned = rules.suppressed,
        .count = step.beam_size > 1 ? step.beam_size + 1 : 1};
    std::vector<search::Feed> beam(step.beam_size);
    for (std::size_t i = 0; i < beam.size(); ++i) beam[i] = {i, step.position, {0}, query};
    std::vector<runner::SlotFeeds> feeds(slots_.size());
    for (std::size_t i = 0; i < feeds.size(); ++i) feeds[i] = {slots_[i], beam};
    feeds.front().feeds = first;
    stepper_->launch(context, feeds);
    stepper_->wait();
  }

  void align(const nn::Context& context, std::size_t tokens) {
    stepper_->align(context, 0, std::vector<std::int32_t>(tokens), config_.frames);
  }

 private:
  whisper::Config config_;
  runner::AutoregressiveModel decoder_;
  nn::GraphState graphs_;  // Off: a graph replays the same launches.
  std::unique_ptr<runner::Stepper> stepper_ = runner::make_tensor_stepper(decoder_, graphs_);
  std::vector<runner::Slot> slots_;
};

}  // namespace

Traffic encoder_traffic(const std::string& model, std::size_t windows, double seconds,
                        bool full_frames) {
  std::vector<inference::Window> batch(windows);
  std::vector<const inference::Window*> pointers(windows);
  for (std::size_t i = 0; i < windows; ++i) {
    const double shortfall = 0.05 * static_cast<double>(i) / static_cast<double>(windows);
    batch[i].samples.resize(std::lround(seconds * (1 - shortfall) * audio::kSampleRate));
    pointers[i] = &batch[i];
  }
  return with_model(model, [&](const Model& loaded) {
    const auto encoder = loaded.family.load_encoder(loaded.context, {full_frames});
    return traffic_of([&] { std::ignore = encoder->encode(loaded.context, pointers); });
  });
}

Traffic tdt_step_traffic(std::size_t rows, bool has_language) {
  return with_model(kParakeetTdt, [&](const Model& model) {
    const parakeet::Config config(model.family.folder());
    const parakeet::DecoderNetwork network(config, model.weights());
    const parakeet::LabelLoop loop(model.context, config, network, static_cast<std::int64_t>(rows));
    return traffic_of([&] { loop.run(model.context, has_language); }, parakeet::LabelLoop::kSteps);
  });
}

Traffic turbo_step_traffic(const WhisperStep& step) {
  return with_model(kTurbo, [&](const Model& model) {
    WhisperRows rows(model, step);
    rows.step(model.context, step);  // The first also makes the buffers.
    return traffic_of([&] { rows.step(model.context, step); });
  });
}

Traffic turbo_alignment_traffic(std::size_t tokens) {
  return with_model(kTurbo, [&](const Model& model) {
    WhisperRows rows(model, {});
    rows.align(model.context, tokens);
    return traffic_of([&] { rows.align(model.context, tokens); });
  });
}

}  // namespace pinna::test
