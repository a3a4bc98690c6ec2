#include "hub/safetensors.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/json.hpp"

namespace pinna::hub {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors are little-endian");

constexpr std::array kTypeNames{"F32", "F16", "BF16"};

StoredType stored_type(const std::string& dtype) {
  return static_cast<StoredType>(std::ranges::find(kTypeNames, dtype) - kTypeNames.begin());
}

std::string read_header(const File& file) {
  std::array<std::byte, 8> prefix{};
  if (file.size() < prefix.size()) reject(file, "the file is cut short before its header");
  file.read_at(0, prefix);
  const auto length = std::bit_cast<std::uint64_t>(prefix);
  if (length > kMaxHeaderBytes) {
    reject(file, "not a safetensors file, or its header is over the limit of ",
           kMaxHeaderBytes >> 20, " MiB");
  }
  if (length > file.size() - prefix.size()) reject(file, "the file is cut short in its header");
  return file.bytes_at(prefix.size(), length);
}

StoredTensor locate(const std::shared_ptr<const File>& file, std::uint64_t data_start,
                    const std::string& name, const nlohmann::json& entry) {
  StoredTensor tensor{.file = file};
  std::array<std::uint64_t, 2> range{};
  try {
    tensor.type = stored_type(entry.at("dtype").get<std::string>());
    entry.at("shape").get_to(tensor.shape);
    entry.at("data_offsets").get_to(range);
  } catch (const nlohmann::json::exception&) {
    reject(*file, "the header entry of tensor ", name, " is malformed");
  }
  const auto [begin, end] = range;
  if (begin > end || end > file->size() - data_start) {
    reject(*file, "tensor ", name, " lies past the end of the file, which is cut short or damaged");
  }
  std::uint64_t bytes = tensor.element_bytes();
  bool sound = true;
  for (const std::int64_t extent : tensor.shape) {
    sound = sound && extent >= 0 && !__builtin_mul_overflow(bytes, extent, &bytes);
  }
  if (tensor.type != StoredType::other && (!sound || bytes != end - begin)) {
    reject(*file, "tensor ", name, " has ", end - begin, " bytes, which does not fit its shape [",
           join(tensor.shape), ']');
  }
  tensor.offset = data_start + begin;
  tensor.bytes = end - begin;
  return tensor;
}

}  // namespace

Safetensors read_safetensors(const std::shared_ptr<const File>& file) {
  const std::string text = read_header(*file);
  const auto header = nlohmann::json::parse(text, nullptr, false);
  if (!header.is_object()) reject(*file, "the header is not a JSON object");
  Safetensors content;
  for (const auto& [name, entry] : header.items()) {
    if (name != "__metadata__") {
      content.tensors[name] = locate(file, 8 + text.size(), name, entry);
      continue;
    }
    for (const auto& [key, value] : entry.items()) {
      if (value.is_string()) content.metadata[key] = value;
    }
  }
  return content;
}

std::string safetensors_header(const Safetensors& content) {
  nlohmann::json header{{"__metadata__", content.metadata}};
  std::uint64_t offset = 0;
  for (const auto& [name, tensor] : content.tensors) {
    header[name] = {{"dtype", kTypeNames.at(static_cast<std::size_t>(tensor.type))},
                    {"shape", tensor.shape},
                    {"data_offsets", {offset, offset + tensor.bytes}}};
    offset += tensor.bytes;
  }
  std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  if (text.size() > kMaxHeaderBytes) {
    fail(ErrorCode::io, "the header would be over the limit of ", kMaxHeaderBytes >> 20, " MiB");
  }
  const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{text.size()});
  return std::string(length.begin(), length.end()) + text;
}

}  // namespace pinna::hub
