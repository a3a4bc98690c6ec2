#include "hub/checkpoint.hpp"

#include <fcntl.h>
#include <zlib.h>

#include <algorithm>
#include <iomanip>
#include <set>

#include "base/json_file.hpp"
#include "hub/safetensors.hpp"
#include "hub/torch_file.hpp"

namespace pinna::hub {
namespace {

namespace fs = std::filesystem;

std::string weight_source(const fs::path& folder) {
  for (const char* name : kWeightSources) {
    if (exists(folder / name)) return name;
  }
  return kWeightsFile;
}

Tensors read_tensors(const std::shared_ptr<const File>& file) {
  if (file->size() >= 8 && file->bytes_at(0, 8) == "version ") {
    reject(*file, "this is a Git LFS pointer, not the weights; run `git lfs pull`");
  }
  return file->path().extension() == ".safetensors" ? read_safetensors(file).tensors
                                                    : read_torch_file(file);
}

}  // namespace

std::vector<std::string> weight_files(const fs::path& folder) {
  const std::string source = weight_source(folder);
  if (!source.ends_with(".json")) return {source};
  const std::string kind = source == kWeightsIndexFile ? "safetensors" : "bin";
  const JsonFile index(folder / source);
  std::set<std::string> files;
  for (const auto& [tensor, file] : index.get<std::map<std::string, std::string>>("weight_map")) {
    if (!file.ends_with('.' + kind) || file.find('/') != std::string::npos) {
      index.reject(tensor,
                   concat("is in ", file, ", which is not a ", kind, " file in this folder"));
    }
    files.insert(file);
  }
  return {files.begin(), files.end()};
}

bool has_weights(const fs::path& folder) {
  return std::ranges::all_of(weight_files(folder),
                             [&](const std::string& file) { return exists(folder / file); });
}

Checkpoint::Checkpoint(const ModelFolder& folder, std::span<const char* const> tied)
    : source_(folder.weights() / weight_source(folder.weights())) {
  for (const std::string& name : weight_files(folder.weights())) {
    tensors_.merge(add_file(folder.weights() / name));
  }
  if (!folder.has_adapter()) return;
  const auto stored = std::ranges::find_if(tied, [&](const char* name) { return contains(name); });
  if (stored != tied.end()) {
    for (const char* name : tied) tensors_.emplace(name, tensors_.at(*stored));
  }
  adapter_ = {folder.path(), add_file(adapter_weights(folder.path())), tensors_};
  for (const auto& [name, tensor] : adapter_.replacements) tensors_[name] = tensor;
}

Tensors Checkpoint::add_file(const fs::path& path) {
  if (!is_regular_file(path)) fail(ErrorCode::bad_model, path.string(), " is missing");
  return read_tensors(files_.emplace_back(std::make_shared<const File>(path, O_RDONLY)));
}

Checkpoint::Checkpoint(std::shared_ptr<const File> file)
    : source_(file->path()), files_{std::move(file)}, tensors_(read_tensors(files_.front())) {}

const StoredTensor& Checkpoint::find(const std::string& name) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) {
    fail(ErrorCode::bad_model, source_.string(), ": tensor ", name, " is missing");
  }
  return found->second;
}

std::int64_t Checkpoint::rows_of(const std::string& name) const {
  const Shape& shape = find(name).shape;
  return shape.empty() ? 1 : shape.front();
}

const StoredTensor& Checkpoint::get(const std::string& name, const Shape& shape) const {
  const StoredTensor& tensor = find(name);
  if (tensor.type == StoredType::other) {
    reject(*tensor.file, "tensor ", name, " is not stored as F32, F16 or BF16");
  }
  if (tensor.shape != shape) {
    reject(*tensor.file, "tensor ", name, " has the shape [", join(tensor.shape),
           "], but the config implies [", join(shape), ']');
  }
  return tensor;
}

const LowRankUpdate* Checkpoint::update_of(const std::string& name) const {
  const auto found = adapter_.updates.find(name);
  return found == adapter_.updates.end() ? nullptr : &found->second;
}

std::string Checkpoint::adapter_scales() const {
  std::string scales;
  for (const auto& [name, update] : adapter_.updates)
    scales += concat(' ', std::hexfloat, update.scale);
  return scales;
}

std::string Checkpoint::fingerprint(bool of_encoder) const {
  const auto whole = [](const StoredTensor& tensor) {
    return hub::fingerprint(tensor.file->bytes_at(tensor.offset, tensor.bytes));
  };
  std::string samples;
  for (const auto& [name, tensor] : tensors_) {
    const bool in_encoder = name.find("encoder.") != std::string::npos ||
                            name.starts_with("model.audio_tower.") ||
                            name.starts_with("model.multi_modal_projector.");
    if (in_encoder != of_encoder || tensor.type == StoredType::other) continue;
    const std::uint64_t middle = tensor.bytes / 2;
    samples += tensor.file->bytes_at(tensor.offset + middle, std::min<std::uint64_t>(middle, 256));
    if (adapter_.replacements.contains(name)) samples += whole(tensor);
    if (const LowRankUpdate* update = update_of(name)) {
      samples += concat(whole(update->a), whole(update->b), std::hexfloat, update->scale,
                        update->magnitudes ? whole(*update->magnitudes) : "");
    }
  }
  return samples.empty() ? "" : hub::fingerprint(samples);
}

std::string fingerprint(std::string_view bytes) {
  return concat(std::hex, std::setfill('0'), std::setw(8),
                crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace pinna::hub
