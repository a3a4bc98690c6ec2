#pragma once

#include <c10/core/ScalarType.h>

#include <memory>

#include "inference/model.hpp"
#include "packing/cache_folder.hpp"
#include "pinna/device.hpp"
#include "pinna/options.hpp"

namespace pinna::runner {

class Aligner;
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
  bool full_frames = false;
};

/// Resolves `automatic` for a device. Throws `invalid_argument` if it cannot run `precision`.
Precision resolve_precision(Precision precision, const Device& device);

/// The type of the activations that pass between layers.
c10::ScalarType scalar_type(Precision precision);

/// The auxiliary models. Any may be null, and they must outlive the runner.
struct SideModels {
  const LanguageModel* language_model = nullptr;
  const SpeakerModel* speaker_model = nullptr;
  const SpeakerModel* segmentation_model = nullptr;
  const Aligner* aligner = nullptr;
};

/// The batch size that suits the memory that is now free on the devices.
std::size_t automatic_batch(const Family& family, const RunnerOptions& options,
                            const SideModels& others);

/// Makes a runner for a family's encoder and decoder and the other parts, each of which runs within
/// a scope on its own device. No part is loaded yet.
std::unique_ptr<inference::Runner> make_runner(const Family& family, const RunnerOptions& options,
                                               const SideModels& others = {});

}  // namespace pinna::runner
