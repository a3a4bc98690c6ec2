#include "pinna/transcriber.hpp"

#include <algorithm>
#include <mutex>

#include "api/sweep.hpp"
#include "api/transcribe_options.hpp"
#include "api/transcriber_state.hpp"
#include "device/memory.hpp"

namespace pinna {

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
  state_->models.fetch_weights();
  auto open = audio::opener(std::move(audio), {options.channel, options.split_channels});
  return Job(state_->scheduler.submit(std::move(open), std::move(options)));
}

void Transcriber::check(const TranscribeOptions& options) const {
  api::check(options);
  std::ignore = state_->models.window_options(options);
}

Job Transcriber::submit_encode(Audio audio, const std::filesystem::path& file,
                               const EncodeOptions& options) {
  TranscribeOptions cutting = api::as_transcription(options);
  api::check(cutting);
  state_->models.fetch_weights();
  auto writer = state_->labels.writer(audio, file, options);
  auto open = audio::opener(std::move(audio), {options.channel, options.split_channels});
  return Job(
      state_->scheduler.submit(std::move(open), std::move(cutting), {.writer = std::move(writer)}));
}

void Transcriber::encode(Audio audio, const std::filesystem::path& file,
                         const EncodeOptions& options) {
  std::ignore = submit_encode(std::move(audio), file, options).get();
}

bool Transcriber::is_encoded(const Audio& audio, const std::filesystem::path& file,
                             const EncodeOptions& options) const {
  return state_->labels.is_current(audio, file, options);
}

Job Transcriber::submit_decode(const std::filesystem::path& file, TranscribeOptions options) {
  api::check(options);
  auto encoded = state_->labels.open(file, options);
  return Job(state_->scheduler.submit(std::move(encoded), std::move(options)));
}

Transcript Transcriber::decode(const std::filesystem::path& file, TranscribeOptions options) {
  return submit_decode(file, std::move(options)).get();
}

std::vector<SweepPoint> Transcriber::sweep(std::span<const KnownText> recordings,
                                           const SweepGrid& grid,
                                           const TranscribeOptions& options) {
  if (state_->options.lm.empty()) {
    fail(ErrorCode::invalid_argument, "a sweep needs a language model");
  }
  api::check(options);
  return api::sweep(*this, recordings, grid, options, state_->models.window_options(options));
}

void Transcriber::load(Part part) {
  if (part == Part::encoder) state_->models.fetch_weights();
  state_->scheduler.with_each_runner([part](engine::Runner& runner) { runner.load(part); });
}

void Transcriber::unload(Part part) {
  state_->scheduler.with_each_runner([part](engine::Runner& runner) { runner.unload(part); });
}

void Transcriber::move(Part part, const Device& device) {
  if (state_->replicas.size() > 1) {
    fail(ErrorCode::invalid_argument, "a part cannot be moved in a model with several replicas");
  }
  if (part == Part::language_model && state_->models.neural() == nullptr) {
    fail(ErrorCode::invalid_argument, "there is no neural language model to move");
  }
  if (part == Part::encoder) state_->models.fetch_weights();
  state_->scheduler.with_each_runner([&](engine::Runner& runner) {
    runner.move(part, device);
    const std::scoped_lock lock(state_->replicas_mutex);
    state_->replicas.front().device_of(part) = device;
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
