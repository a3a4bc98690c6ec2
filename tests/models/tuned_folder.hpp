#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>
#include <gmock/gmock.h>

#include <map>

#include "base/json_file.hpp"
#include "hub/safetensors.hpp"
#include "loader/families.hpp"
#include "pinna/pinna.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/speech.hpp"

namespace pinna::test {

using TensorsByName = std::map<std::string, at::Tensor>;

/// A folder of links to a model's files, which a test then changes as fine-tuning would.
class TunedFolder : public testing::Test {
 protected:
  void link(const fs::path& model) {
    remove_all(folder_);
    create_directories(folder_);
    for (const auto& file : fs::directory_iterator(absolute(model))) {
      create_symlink(file.path(), folder_ / file.path().filename());
    }
  }

  void set(const std::string& file, const nlohmann::json& settings) const {
    nlohmann::json all = JsonFile::optional(folder_ / file).root();
    all.update(settings);
    scratch_.write(folder_ / file, all.dump());
  }

  static fs::path small(const char* family) { return fs::path(kSmallCtc).parent_path() / family; }

  static at::Tensor stored(const fs::path& model, const std::string& name,
                           const hub::Shape& shape) {
    auto values = nn::read_all(nn::stored_matrix(hub::Checkpoint(model).get(name, shape)));
    return at::from_blob(values.data(), shape).clone();
  }

  void save(const fs::path& file, const TensorsByName& tensors) const {
    hub::Safetensors content;
    std::string data;
    for (const auto& [name, tensor] : tensors) {
      content.tensors[name] = {
          .type = hub::StoredType::f32, .shape = tensor.sizes().vec(), .bytes = tensor.nbytes()};
      data.append(static_cast<const char*>(tensor.contiguous().const_data_ptr()), tensor.nbytes());
    }
    scratch_.write(file, hub::safetensors_header(content) + data);
  }

  /// As a first shard, whose tensors count before those of the model's own file.
  void replace_tensors(const TensorsByName& tensors) const {
    if (exists(folder_ / "model.safetensors"))
      rename(folder_ / "model.safetensors", folder_ / "b.safetensors");
    save(folder_ / "a.safetensors", tensors);
    set(hub::kWeightsIndexFile, {{"weight_map", {{"a", "a.safetensors"}, {"b", "b.safetensors"}}}});
  }

  [[nodiscard]] std::unique_ptr<runner::Family> open() const {
    return loader::open_model(loader::pull_speech_model(folder_, {}, false));
  }

  /// Whether the folder's model takes what `other` has encoded for its own.
  [[nodiscard]] bool passes_for(const fs::path& other) const {
    const fs::path file = scratch_ / "encoded";
    remove(file);
    Transcriber({.model = other}).encode(kSample, file);
    try {
      Transcriber({.model = folder_}).encode(kSample, file);
      return true;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("encoded by another model"));
      return false;
    }
  }

  Scratch scratch_;
  fs::path folder_ = scratch_ / "run/checkpoint-5";
};

}  // namespace pinna::test
