// LoRA adapters, as PEFT saves them.

#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "hub/stored_tensor.hpp"

namespace pinna::hub {

inline constexpr const char* kAdapterConfig = "adapter_config.json";
/// An adapter's weight files, in order of preference.
inline constexpr std::array kAdapterWeights{"adapter_model.safetensors", "adapter_model.bin"};

inline bool is_adapter(const std::filesystem::path& folder) {
  return exists(folder / kAdapterConfig);
}

/// The path of an adapter's weight file, whether or not it exists.
std::filesystem::path adapter_weights(const std::filesystem::path& folder);

/// Throws `bad_model` if the config enables anything beyond LoRA or DoRA.
void check_adapter(const std::filesystem::path& folder);

/// The folder of an adapter's base model, or that model's name on the hub.
std::string base_model_of(const std::filesystem::path& folder);

/// A LoRA update: weight += scale * (b @ a).
struct LowRankUpdate {
  StoredTensor a;
  StoredTensor b;
  std::optional<StoredTensor> magnitudes;  ///< DoRA only: the norm of each updated row.
  float scale = 1;
};

/// An adapter's changes to its base model, keyed by tensor name.
struct Adapter {
  Adapter() = default;
  /// Throws `bad_model` if one of the adapter's `own` tensors does not fit `base`.
  Adapter(const std::filesystem::path& folder, const Tensors& own, const Tensors& base);

  Tensors replacements;
  std::map<std::string, LowRankUpdate> updates;
};

}  // namespace pinna::hub
