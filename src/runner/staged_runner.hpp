#pragma once

#include <c10/core/ScalarType.h>

#include <memory>

#include "inference/model.hpp"
#include "packing/cache_folder.hpp"
#include "pinna/device.hpp"
#include "pinna/options.hpp"

namespace pinna::runner {

class Family;
class LanguageModel;
struct SpeakerModel;

enum class Graphs { never, where_possible, required };

struct RunnerOptions {
  inference::PerPart<Device> devices = {};
  Precision precision = Precision::automatic;
  int threads = 1;
  std::size_t memory_limit = 0;
  std::size_t batch_size = SIZE_MAX;
  Graphs graphs = Graphs::where_possible;
  bool staged = false;
  std::optional<packing::CacheFolder> weight_cache = {};
};

/// What `precision` means on a device. Throws `invalid_argument` where it cannot run there.
Precision resolve_precision(Precision precision, const Device& device);

/// Of the tensors that pass between layers.
c10::ScalarType scalar_type(Precision precision);

/// The batch size that suits these devices, as they are now.
std::size_t automatic_batch(const Family& family, const RunnerOptions& options,
                            const LanguageModel* language_model);

/// The models beside the speech model. Any may be null, and they must outlive a runner.
struct SideModels {
  const LanguageModel* language_model = nullptr;
  const SpeakerModel* speaker_model = nullptr;
  const SpeakerModel* segmentation_model = nullptr;
};

/// Runs a family's encoder and decoder, and the other parts, each within a scope on its own device.
/// None is loaded yet.
std::unique_ptr<inference::Runner> make_runner(const Family& family, const RunnerOptions& options,
                                               const SideModels& others = {});

}  // namespace pinna::runner
