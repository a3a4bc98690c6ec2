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
      index.reject(tensor, concat("is in ", file, ", which is no ", kind, " file of this folder"));
    }
    files.insert(file);
  }
  return {files.begin(), files.end()};
}

bool has_weights(const fs::path& folder) {
  return std::ranges::all_of(weight_files(folder),
                             [&](const std::string& file) { return exists(folder / file); });
}

Checkpoint::Checkpoint(const fs::path& folder) : source_(folder / weight_source(folder)) {
  for (const std::string& name : weight_files(folder)) {
    const fs::path path = folder / name;
    if (!is_regular_file(path)) fail(ErrorCode::bad_model, path.string(), " is missing");
    tensors_.merge(read_tensors(files_.emplace_back(std::make_shared<const File>(path, O_RDONLY))));
  }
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

std::string Checkpoint::fingerprint(bool of_encoder) const {
  std::string samples;
  for (const auto& [name, tensor] : tensors_) {
    const bool in_encoder = name.find("encoder.") != std::string::npos;
    if (in_encoder != of_encoder || tensor.type == StoredType::other) continue;
    const std::uint64_t middle = tensor.bytes / 2;
    samples += tensor.file->bytes_at(tensor.offset + middle, std::min<std::uint64_t>(middle, 256));
  }
  return samples.empty() ? "" : hub::fingerprint(samples);
}

std::string fingerprint(std::string_view bytes) {
  return concat(std::hex, std::setfill('0'), std::setw(8),
                crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace pinna::hub
