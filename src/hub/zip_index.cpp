#include "hub/zip_index.hpp"

#include <algorithm>

#include "hub/byte_reader.hpp"
#include "hub/safetensors.hpp"

namespace pinna::hub {
namespace {

Extent within(const File& file, Extent extent) {
  if (extent.offset > file.size() || extent.bytes > file.size() - extent.offset) {
    reject(file, "the archive is cut short or damaged");
  }
  return extent;
}

std::string read_extent(const File& file, Extent extent) {
  if (extent.bytes > kMaxHeaderBytes) reject(file, "the archive's directory is too large");
  return file.bytes_at(within(file, extent).offset, extent.bytes);
}

Extent find_directory(const File& file) {
  constexpr std::size_t kLocatorBytes = 20;
  const std::uint64_t length = std::min<std::uint64_t>(file.size(), 1 << 17);
  const std::string tail = file.bytes_at(file.size() - length, length);
  const std::size_t end = tail.rfind("PK\5\6");
  if (end == std::string::npos) reject(file, "the archive is cut short");
  ByteReader in(file, tail);
  if (end < kLocatorBytes || tail.compare(end - kLocatorBytes, 4, "PK\6\7") != 0) {
    in.take(end + 12);
    const std::uint64_t bytes = in.number(4);
    return {in.number(4), bytes};
  }
  in.take(end - kLocatorBytes + 8);  // ZIP64.
  const std::string record = read_extent(file, {in.number(8), 56});
  ByteReader wide(file, std::string_view(record).substr(40));
  const std::uint64_t bytes = wide.number(8);
  return {wide.number(8), bytes};
}

// Reads the values that overflow 32 bits from the ZIP64 extra field (tag 1), in the order given.
void read_zip64_extra(ByteReader extras, std::initializer_list<std::uint64_t*> values) {
  while (extras.left() >= 4) {
    const std::uint64_t tag = extras.number(2);
    ByteReader field(extras.file(), extras.take(extras.number(2)));
    for (std::uint64_t* value : values) {
      if (tag == 1 && *value == 0xFFFFFFFF) *value = field.number(8);
    }
  }
}

}  // namespace

std::map<std::string, Extent> index_zip(const File& file) {
  constexpr std::uint64_t kLocalHeaderBytes = 30;
  std::map<std::string, Extent> members;
  const std::string directory = read_extent(file, find_directory(file));
  for (ByteReader in(file, directory); in.left() > 0;) {
    if (in.take(4) != "PK\1\2") reject(file, "the archive's directory is damaged");
    in.take(6);
    const bool compressed = in.number(2) != 0;
    in.take(8);
    std::uint64_t packed_bytes = in.number(4);
    std::uint64_t bytes = in.number(4);
    const std::uint64_t name_bytes = in.number(2);
    const std::uint64_t extra_bytes = in.number(2);
    const std::uint64_t comment_bytes = in.number(2);
    in.take(8);
    std::uint64_t offset = in.number(4);
    const std::string name(in.take(name_bytes));
    read_zip64_extra({file, in.take(extra_bytes)}, {&bytes, &packed_bytes, &offset});
    in.take(comment_bytes);
    if (compressed) continue;

    const std::string header = read_extent(file, {offset, kLocalHeaderBytes});
    ByteReader lengths(file, std::string_view(header).substr(26));
    members[name] =
        within(file, {offset + kLocalHeaderBytes + lengths.number(2) + lengths.number(2), bytes});
  }
  return members;
}

}  // namespace pinna::hub
