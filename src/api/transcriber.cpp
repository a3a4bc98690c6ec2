#include "pinna/transcriber.hpp"

#include <algorithm>
#include <mutex>

#include "api/families.hpp"
#include "api/settings.hpp"
#include "api/transcribe_options.hpp"
#include "base/error.hpp"
#include "device/memory.hpp"
#include "engine/scheduler.hpp"

namespace pinna {

// The options are checked before any download, so that a wrong one is refused at once.
struct Transcriber::State {
  explicit State(const ModelOptions& wanted)
      : options(wanted),
        replicas(api::plan_replicas(wanted)),
        model(open()),
        scheduler(*model, factories(), options.batch_size) {}

  [[nodiscard]] std::unique_ptr<runner::Family> open() const {
    api::log_options(api::in_effect(options, replicas));
    return api::open_model(pull(options.model, options.on_download));
  }

  [[nodiscard]] std::vector<engine::RunnerFactory> factories() const {
    std::vector<engine::RunnerFactory> all(replicas.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = [this, i] {
        auto runner = runner::make_runner(*model, replicas[i]);
        for (const Part part : options.preload) runner->load(part);
        return runner;
      };
    }
    return all;
  }

  ModelOptions options;
  std::mutex replicas_mutex;
  std::vector<runner::RunnerOptions> replicas;
  std::unique_ptr<runner::Family> model;
  engine::Scheduler scheduler;
};

Transcriber::Transcriber(const ModelOptions& options) {
  try {
    state_ = std::make_unique<State>(options);
  } catch (...) {
    throw current_error();
  }
}

Transcriber::~Transcriber() = default;
Transcriber::Transcriber(Transcriber&& other) noexcept = default;
Transcriber& Transcriber::operator=(Transcriber&& other) noexcept = default;

Transcript Transcriber::transcribe(Audio audio, TranscribeOptions options) {
  return submit(std::move(audio), std::move(options)).get();
}

Job Transcriber::submit(Audio audio, TranscribeOptions options) {
  api::check(options);
  auto open = audio::opener(std::move(audio), {options.channel, options.split_channels});
  return Job(state_->scheduler.submit(std::move(open), std::move(options)));
}

void Transcriber::load(Part part) {
  state_->scheduler.with_each_runner([part](engine::Runner& runner) { runner.load(part); });
}

void Transcriber::unload(Part part) {
  state_->scheduler.with_each_runner([part](engine::Runner& runner) { runner.unload(part); });
}

void Transcriber::move(Part part, const Device& device) {
  if (state_->replicas.size() > 1) {
    fail(ErrorCode::invalid_argument, "a part cannot be moved in a model with several replicas");
  }
  state_->scheduler.with_each_runner([&](engine::Runner& runner) {
    runner.move(part, device);
    const std::scoped_lock lock(state_->replicas_mutex);
    auto& replica = state_->replicas.front();
    (part == Part::encoder ? replica.encoder_device : replica.decoder_device) = device;
  });
}

ModelOptions Transcriber::options() const {
  const std::scoped_lock lock(state_->replicas_mutex);
  return api::in_effect(state_->options, state_->replicas);
}

Statistics Transcriber::statistics() const {
  Statistics statistics{.seconds = state_->scheduler.seconds()};
  for (const auto& [replica, devices] : state_->scheduler.reports()) {
    statistics.replicas.push_back(replica);
    for (const Device& device : devices) {
      if (std::ranges::count(statistics.memory, device, &DeviceMemory::device) == 0) {
        statistics.memory.push_back(device::usage(device));
      }
    }
  }
  return statistics;
}

}  // namespace pinna
