#include "api/core.hpp"

#include <algorithm>

#include "base/recovery.hpp"
#include "speakers/options.hpp"

namespace pinna::api {

engine::QueueOptions queue_options(const ModelOptions& in_effect) {
  constexpr std::size_t kMaxStagedBytes = 1U << 30U;
  // Each reader holds a few windows of samples, which the memory budget does not count per reader.
  constexpr std::size_t kLimitPerReader = 256U << 20U;
  const std::size_t limit = in_effect.memory_limit > 0 ? in_effect.memory_limit : SIZE_MAX;
  const std::size_t readers = std::min<std::size_t>(in_effect.threads, limit / kLimitPerReader);
  // Only an accelerator can outrun one reader.
  const bool divides = !in_effect.device.starts_with("cpu");
  constexpr std::size_t kMaxSectionThreads = 32;
  // At least two readers, so that one slow disk or callback does not stop all reading.
  return {
      .readers = std::clamp<std::size_t>(readers, 2, 16),
      // Without sections, three helpers leave a reader only the work that cannot be offloaded.
      .helpers = std::clamp<std::size_t>(readers, 1, divides ? kMaxSectionThreads : 4) - 1,
      .sections = divides ? std::min(readers, kMaxSectionThreads) + 2 : 0,
      .interleave = static_cast<std::size_t>(in_effect.interleave),
      .staged_bytes = in_effect.staged ? std::clamp<std::size_t>(limit / 8, 1, kMaxStagedBytes) : 0,
      .keep_warm = std::chrono::ceil<std::chrono::milliseconds>(
          std::chrono::duration<double>(in_effect.keep_warm)),
      .first_pause = Recovery::kFirstPause};
}

Core::Core(std::unique_ptr<Backend> models, engine::QueueOptions queue)
    : backend(std::move(models)),
      labels(*backend),
      scheduler_(backend->model(), backend->runners(), backend->options().batch_size, queue) {}

std::shared_ptr<Core> make_core(std::unique_ptr<Backend> backend, engine::QueueOptions queue) {
  return {new Core(std::move(backend), queue), [](const Core* core) {
            if (!core->process.is_forked_child()) delete core;
          }};
}

search::WindowOptions Core::plan(const TranscribeOptions& options) const {
  auto planned = inference::window_options(backend->model(), backend->language_models(), options);
  if (const inference::Capabilities& model = backend->model().capabilities(); !model.times_words) {
    if (planned.written(planned.language) != planned.language) {
      planned.why_untimed = model.name + " cannot time the words of a translation";
    } else if (backend->options().aligner.empty()) {
      planned.why_untimed = model.name + " times its words only with the option aligner";
    }
  }
  if (!planned.why_untimed.empty() && planned.asked->word_timestamps) {
    planned.warnings.push_back(planned.why_untimed + ", so their times are estimated");
  }
  planned.speakers = speakers::diarization_options(options, backend->speaker_traits());
  return planned;
}

Job Core::submit(engine::Request request) {
  const bool has_samples = std::holds_alternative<audio::Opener>(request.input);
  if (request.options.speakers && !has_samples) {
    fail(ErrorCode::invalid_argument, "speakers cannot be found in an encoded file");
  }
  if (has_samples && request.stage != inference::Stage::speakers) backend->fetch(Part::encoder);
  return Access::job(scheduler_.submit(std::move(request)));
}

void Core::with_each_runner(const std::function<void(inference::Runner&)>& command) {
  auto results = scheduler_.post_to_runners(command);
  for (const auto& result : results) result.wait();
  for (auto& result : results) result.get();
}

Statistics Core::statistics() const {
  const engine::StageClock::Totals totals = scheduler_.seconds();
  Statistics statistics{.seconds = static_cast<const StageSeconds&>(totals),
                        .speaker_seconds = totals.speakers};
  for (const auto& [replica, devices] : scheduler_.reports()) {
    statistics.replicas.push_back(replica);
    for (const Device& device : devices) {
      if (std::ranges::count(statistics.memory, device, &DeviceMemory::device) == 0) {
        statistics.memory.push_back(backend->memory(device));
      }
    }
  }
  return statistics;
}

}  // namespace pinna::api
