// What can be known about a model without loading its weights.

#include "base/error.hpp"
#include "loader/families.hpp"
#include "loader/placement.hpp"
#include "pinna/models.hpp"
#include "runner/budget.hpp"

namespace pinna {

struct MemoryNeeds::Estimate {
  std::vector<runner::Demand> parts;  // Of all replicas.
  std::size_t limit = 0;
  std::size_t batch_size = 0;
  std::size_t window_bytes = 0;
};

bool model_takes(const std::string& model, const OptionInfo& option) {
  return option.only_for.empty() || with_errors([&] {
           const auto family = loader::open_model(loader::pull_speech_model(model, {}, true));
           return family->capabilities().options.contains(option.name);
         });
}

MemoryNeeds::MemoryNeeds(const ModelOptions& options) {
  estimate_ = with_errors([&] {
    const DownloadCallback& on_download = options.on_download;
    const auto family =
        loader::open_model(loader::pull_speech_model(options.model, on_download, false));
    std::ignore = family->checkpoint();
    std::vector<std::pair<Part, runner::Footprint>> footprints{
        {Part::encoder, family->footprint(Part::encoder)},
        {Part::decoder, family->footprint(Part::decoder)},
        {Part::speaker_model,
         loader::open_speaker_model(options.speaker_model, on_download).footprint}};
    if (const auto model = loader::open_segmentation_model(options.segmentation_model, on_download))
      footprints.emplace_back(Part::segmentation_model, model->footprint);
    if (!options.lm.empty() && !loader::is_ngram_file(options.lm)) {
      footprints.emplace_back(Part::language_model,
                              loader::open_language_model(options.lm, on_download)->footprint());
    }

    if (const auto aligner = loader::open_aligner(options, *family))
      footprints.emplace_back(Part::aligner, aligner->footprint());
    const inference::Capabilities& model = family->capabilities();
    const std::size_t beam_size =
        std::max(model.search.checkpoint_beam, model.search.adaptive_beam);
    Estimate estimate{.limit = options.memory_limit,
                      .batch_size = static_cast<std::size_t>(options.batch_size),
                      .window_bytes = model.windows.longest * sizeof(float)};
    for (const runner::RunnerOptions& replica : loader::plan_replicas(options)) {
      for (const auto& [part, footprint] : footprints) {
        const Device& device = replica.devices[part];
        estimate.parts.push_back(
            {device, runner::resolve_precision(replica.precision, device), footprint, beam_size});
      }
    }
    return std::make_shared<const Estimate>(std::move(estimate));
  });
}

// The budget says whether a second row fits, so each of two rows stands for half of what is needed.
// A model alone shrinks its batch to the memory that is left. So does one on an accelerator, where
// too large a batch fails harmlessly. Beside others on a CPU, each must have room for a full batch.
bool MemoryNeeds::fit(std::span<const MemoryNeeds> loaded, std::span<const MemoryNeeds> unloaded) {
  constexpr std::int64_t kHalves = 2;
  const bool is_alone = loaded.size() + unloaded.size() == 1;
  std::vector<runner::Demand> halves;
  std::optional<std::size_t> limit;
  std::size_t window_bytes = 0;
  const auto add = [&](const Estimate& model, bool needs_weights) {
    const std::int64_t half_batch = is_alone ? 1 : (model.batch_size + 1) / kHalves;
    bool is_on_cpu = false;
    for (runner::Demand part : model.parts) {
      runner::Footprint& size = part.footprint;
      if (part.device.is_cpu()) {
        is_on_cpu = true;
        size.cache_per_row *= half_batch;
        size.cache_per_beam *= half_batch;
      }
      if (needs_weights) size.cache_per_row += size.weights / kHalves;
      halves.push_back(std::move(part));
    }
    if (is_on_cpu) window_bytes += model.window_bytes * half_batch;
    if (!limit) limit = model.limit;
  };
  for (const MemoryNeeds& model : loaded) add(*model.estimate_, false);
  for (const MemoryNeeds& model : unloaded) add(*model.estimate_, true);
  try {
    const runner::Budget budget(limit.value_or(0), window_bytes);
    return with_errors([&] { return budget.windows_that_fit(halves, 1, kHalves); }) == kHalves;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    return false;
  }
}

}  // namespace pinna
