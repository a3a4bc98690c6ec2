#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "hub/adapter.hpp"
#include "hub/model_folder.hpp"
#include "hub/stored_tensor.hpp"

namespace pinna::hub {

inline constexpr const char* kWeightsFile = "model.safetensors";
inline constexpr const char* kWeightsIndexFile = "model.safetensors.index.json";
/// The files that hold weights or list their shards, in order of preference.
inline constexpr std::array kWeightSources{kWeightsFile, kWeightsIndexFile, "pytorch_model.bin",
                                           "pytorch_model.bin.index.json", "model.pt"};

/// The names of the files that hold a folder's weights, whether or not they exist.
std::vector<std::string> weight_files(const std::filesystem::path& folder);
bool has_weights(const std::filesystem::path& folder);

/// A validated index of a folder's tensors, in one file or sharded, with any adapter.
class Checkpoint {
 public:
  /// `tied` lists the names of one tensor that several layers share. An adapter may change each
  /// separately.
  explicit Checkpoint(const ModelFolder& folder, std::span<const char* const> tied = {});
  /// Indexes one file, which is in PyTorch's format unless its extension is .safetensors.
  explicit Checkpoint(std::shared_ptr<const File> file);

  [[nodiscard]] bool contains(const std::string& name) const { return tensors_.contains(name); }
  [[nodiscard]] std::span<const std::shared_ptr<const File>> files() const { return files_; }
  /// The first dimension of a tensor, for a model that has no config.
  [[nodiscard]] std::int64_t rows_of(const std::string& name) const;

  /// A floating-point tensor of the shape that the config implies, or a `bad_model` error.
  [[nodiscard]] const StoredTensor& get(const std::string& name, const Shape& shape) const;
  /// The adapter's update to a tensor, or null.
  [[nodiscard]] const LowRankUpdate* update_of(const std::string& name) const;
  /// The adapter's scales as text. They affect the weights but are in no weight file. Empty without
  /// an adapter.
  [[nodiscard]] std::string adapter_scales() const;

  /// A checksum of a sample of each tensor and the whole of each adapter tensor. It covers either
  /// the tensors with "encoder." in their names or all the others. Empty if there are none.
  [[nodiscard]] std::string fingerprint(bool of_encoder) const;

 private:
  Tensors add_file(const std::filesystem::path& path);
  [[nodiscard]] const StoredTensor& find(const std::string& name) const;

  std::filesystem::path source_;
  std::vector<std::shared_ptr<const File>> files_;
  Tensors tensors_;
  Adapter adapter_;
};

/// A CRC-32 in hexadecimal. It detects mix-ups, not tampering.
std::string fingerprint(std::string_view bytes);

}  // namespace pinna::hub
