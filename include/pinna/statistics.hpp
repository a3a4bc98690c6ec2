#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pinna/device.hpp"

namespace pinna {

/// What this process holds on a device. On the CPU all three count its resident memory.
struct DeviceMemory {
  Device device;
  std::size_t allocated_bytes = 0;
  std::size_t reserved_bytes = 0;  ///< With the allocator's cache.
  std::size_t peak_bytes = 0;      ///< The most that has been allocated.
};

/// One copy of the model.
struct ReplicaStatistics {
  std::optional<Device> encoder;  ///< Where it is loaded, if it is.
  std::optional<Device> decoder;
  std::optional<Device> language_model;
  std::size_t windows = 0;  ///< Transcribed here.
  /// For each size of batch, how many steps ran with it.
  std::map<std::size_t, std::size_t> batch_sizes;
  std::size_t failed_batches = 0;
  /// The error of a device that no longer works at all, which on CUDA lasts until the process ends.
  std::string fault = {};
  std::optional<Device> speaker_model = {};
  std::optional<Device> segmentation_model = {};
};

/// The time spent in each stage, summed over threads. Reading and detecting run beside the others.
/// An accelerator's encoding is timed on the device.
struct StageSeconds {
  double loading = 0;
  double reading = 0;    ///< Decoding and resampling audio, other than a pipe's.
  double detecting = 0;  ///< Finding speech and planning windows.
  double encoding = 0;
  double decoding = 0;  ///< With search, rescoring and word times.
};

struct Statistics {
  std::vector<DeviceMemory> memory;  ///< Of each device that a part has been loaded on.
  std::vector<ReplicaStatistics> replicas;
  StageSeconds seconds;
  double speaker_seconds = 0;  ///< Spent in the speaker models, beside those.
};

}  // namespace pinna
