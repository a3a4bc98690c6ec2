// LoRA adapters, as PEFT saves them.

#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "hub/stored_tensor.hpp"

namespace pinna::hub {

inline constexpr const char* kAdapterConfig = "adapter_config.json";
/// The first that a folder has counts.
inline constexpr std::array kAdapterWeights{"adapter_model.safetensors", "adapter_model.bin"};

inline bool is_adapter(const std::filesystem::path& folder) {
  return exists(folder / kAdapterConfig);
}

/// The file of its tensors, whether or not it exists.
std::filesystem::path adapter_weights(const std::filesystem::path& folder);

/// Throws `bad_model` for any setting that makes it more than LoRA or DoRA.
void check_adapter(const std::filesystem::path& folder);

/// The folder of its base model, or that model's name on the hub.
std::string base_model_of(const std::filesystem::path& folder);

/// A weight becomes itself plus `scale` times the product of `b` and `a`.
struct LowRankUpdate {
  StoredTensor a;
  StoredTensor b;
  std::optional<StoredTensor> magnitudes;  ///< DoRA's: the length that each row then gets.
  float scale = 1;
};

/// What an adapter does to its base model's tensors, by their names.
struct Adapter {
  Adapter() = default;
  /// Throws `bad_model` for any of `own` that does not fit `base`.
  Adapter(const std::filesystem::path& folder, const Tensors& own, const Tensors& base);

  Tensors replacements;
  std::map<std::string, LowRankUpdate> updates;
};

}  // namespace pinna::hub
