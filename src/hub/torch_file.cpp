#include "hub/torch_file.hpp"

#include <algorithm>

#include "hub/pickle.hpp"
#include "hub/safetensors.hpp"
#include "hub/zip_index.hpp"

namespace pinna::hub {
namespace {

using Object = Unpickler::Object;
using Kind = Unpickler::Kind;

struct StorageType {
  std::string_view name;
  std::uint64_t bytes;
  StoredType type = StoredType::other;
};

constexpr std::array<StorageType, 10> kStorageTypes{{{"torch.FloatStorage", 4, StoredType::f32},
                                                     {"torch.HalfStorage", 2, StoredType::f16},
                                                     {"torch.BFloat16Storage", 2, StoredType::bf16},
                                                     {"torch.DoubleStorage", 8},
                                                     {"torch.LongStorage", 8},
                                                     {"torch.IntStorage", 4},
                                                     {"torch.ShortStorage", 2},
                                                     {"torch.CharStorage", 1},
                                                     {"torch.ByteStorage", 1},
                                                     {"torch.BoolStorage", 1}}};

class TorchFile {
 public:
  explicit TorchFile(std::shared_ptr<const File> file) : file_(std::move(file)) {}

  Tensors read() {
    const bool is_archive = file_->size() >= 2 && file_->bytes_at(0, 2) == "PK";
    const Object* dictionary = is_archive ? &read_archive() : &read_legacy_format();
    for (const char* wrapper : {"state_dict", "model_state_dict", "model"}) {
      if (dictionary->entries.contains(wrapper)) dictionary = dictionary->entries.at(wrapper);
    }
    Tensors tensors;
    for (auto [name, value] : dictionary->entries) {
      if (value->text.starts_with("torch._utils._rebuild_parameter")) value = &item(*value, 0);
      if (value->kind != Kind::call || !value->text.starts_with("torch._utils._rebuild_tensor")) {
        continue;
      }
      // Training on several GPUs adds this prefix.
      tensors[name.starts_with("module.") ? name.substr(7) : name] = locate(name, *value);
    }
    if (tensors.empty()) {
      reject(*file_, "it holds no dictionary of tensors, and pickled code is never run");
    }
    return tensors;
  }

 private:
  [[nodiscard]] const Object& item(const Object& parent, std::size_t index) const {
    if (index >= parent.items.size()) reject(*file_, "a tensor's entry is malformed");
    return *parent.items[index];
  }

  // A storage is ("storage", its class, its key, ...).
  [[nodiscard]] StorageType type_of(const Object& storage) const {
    const std::string& name = item(storage, 1).text;
    const auto* type = std::ranges::find(kStorageTypes, name, &StorageType::name);
    if (type == kStorageTypes.end()) reject(*file_, "it holds data of the unknown type ", name);
    return *type;
  }

  const Object& read_archive() {
    const auto members = index_zip(*file_);
    const auto list = std::ranges::find_if(
        members, [](const auto& member) { return member.first.ends_with("/data.pkl"); });
    if (list == members.end() || list->second.bytes > kMaxHeaderBytes) {
      reject(*file_, "it is not a torch.save archive, or was compressed afterwards");
    }
    const std::string folder = list->first.substr(0, list->first.rfind('.')) + '/';
    for (const auto& [name, extent] : members) {
      if (name.starts_with(folder)) storages_[name.substr(folder.size())] = extent;
    }
    const std::string bytes = file_->bytes_at(list->second.offset, list->second.bytes);
    ByteReader in(*file_, bytes);
    return unpickler_.read(in);
  }

  // The legacy format: three header pickles, the content, the storage keys, and then each storage's
  // element count and data.
  const Object& read_legacy_format() {
    const std::uint64_t size = file_->size();
    const std::string bytes = file_->bytes_at(0, std::min(size, kMaxHeaderBytes));
    ByteReader in(*file_, bytes);
    for (int i = 0; i < 3; ++i) unpickler_.read(in);
    const Object& content = unpickler_.read(in);
    std::map<std::string, std::uint64_t> element_bytes;
    for (const Object& object : unpickler_.objects()) {
      if (object.kind == Kind::persistent && item(object, 0).text == "storage") {
        element_bytes[item(object, 2).text] = type_of(object).bytes;
      }
    }
    const Object& keys = unpickler_.read(in);
    std::uint64_t offset = bytes.size() - in.left();
    for (const Object* key : keys.items) {
      const std::uint64_t each = element_bytes[key->text];
      const std::string prefix = file_->bytes_at(offset, std::min<std::uint64_t>(8, size - offset));
      const std::uint64_t count = ByteReader(*file_, prefix).number(8);
      offset += 8;
      if (each == 0 || count > (size - offset) / each) {
        reject(*file_, "the file is cut short or damaged");
      }
      storages_[key->text] = {offset, count * each};
      offset += count * each;
    }
    return content;
  }

  // The arguments are the storage, the first element, the shape and the strides.
  [[nodiscard]] StoredTensor locate(const std::string& name, const Object& call) const {
    constexpr std::size_t kMaxDimensions = 16;
    const StorageType type = type_of(item(call, 0));
    const auto storage = storages_.find(item(item(call, 0), 2).text);
    const std::int64_t first = item(call, 1).integer;
    StoredTensor tensor{.file = file_, .type = type.type};
    const std::size_t dimensions = item(call, 2).items.size();
    bool sound = storage != storages_.end() && first >= 0 && dimensions <= kMaxDimensions;
    double count = 1;  // A double cannot overflow here, and is exact for any real file.
    double reach = 1;
    bool is_contiguous = true;
    for (std::size_t d = dimensions; sound && d-- > 0;) {
      const std::int64_t extent = item(item(call, 2), d).integer;
      const std::int64_t stride = item(item(call, 3), d).integer;
      tensor.shape.insert(tensor.shape.begin(), extent);
      tensor.strides.insert(tensor.strides.begin(), stride);
      sound = extent >= 0 && stride >= 0;
      is_contiguous = is_contiguous && (extent == 1 || static_cast<double>(stride) == count);
      count *= static_cast<double>(extent);
      reach += (static_cast<double>(extent) - 1) * static_cast<double>(stride);
    }
    const auto each = static_cast<double>(type.bytes);
    if (count == 0) reach = 0;
    if (!sound ||
        (static_cast<double>(first) + reach) * each > static_cast<double>(storage->second.bytes)) {
      reject(*file_, "tensor ", name, " lies outside its data");
    }
    if (is_contiguous) tensor.strides.clear();
    tensor.offset = storage->second.offset + (first * type.bytes);
    tensor.bytes = static_cast<std::uint64_t>(reach * each);
    return tensor;
  }

  std::shared_ptr<const File> file_;
  Unpickler unpickler_;
  std::map<std::string, Extent> storages_;
};

}  // namespace

Tensors read_torch_file(const std::shared_ptr<const File>& file) {
  return TorchFile(file).read();
}

}  // namespace pinna::hub
