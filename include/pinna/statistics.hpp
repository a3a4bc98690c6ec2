#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pinna/device.hpp"

namespace pinna {

/// This process's memory on one device. On the CPU, all three count resident memory.
struct DeviceMemory {
  Device device;
  std::size_t allocated_bytes = 0;
  std::size_t reserved_bytes = 0;  ///< Includes the allocator's cache.
  std::size_t peak_bytes = 0;      ///< The peak of allocated memory.
};

/// The statistics of one copy of the model. A part's device is nullopt while it is not loaded.
struct ReplicaStatistics {
  std::optional<Device> encoder;
  std::optional<Device> decoder;
  std::optional<Device> language_model;
  std::size_t windows = 0;  ///< Windows transcribed by this replica.
  /// The number of steps that ran at each batch size.
  std::map<std::size_t, std::size_t> batch_sizes;
  std::size_t failed_batches = 0;
  /// The error that made the device unusable, or empty. On CUDA it lasts until the process ends.
  std::string fault = {};
  std::optional<Device> speaker_model = {};
  std::optional<Device> segmentation_model = {};
  std::optional<Device> aligner = {};
};

/// The seconds spent in each stage, summed over threads. Reading and detecting run concurrently
/// with the other stages. Encoding on an accelerator is timed on the device.
struct StageSeconds {
  double loading = 0;
  double reading = 0;    ///< Decoding and resampling audio, except from pipes.
  double detecting = 0;  ///< Voice activity detection and planning windows.
  double encoding = 0;
  double decoding = 0;  ///< Includes search, rescoring and word alignment.
};

struct Statistics {
  std::vector<DeviceMemory> memory;  ///< One for each device that a part has been loaded on.
  std::vector<ReplicaStatistics> replicas;
  StageSeconds seconds;
  double speaker_seconds = 0;  ///< Time in the speaker models, not included in `seconds`.
};

}  // namespace pinna
