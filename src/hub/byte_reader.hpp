#pragma once

#include <cstring>
#include <string_view>

#include "hub/stored_tensor.hpp"

namespace pinna::hub {

/// Reads little-endian values from a buffer, with bounds checks. `file` is for error messages.
class ByteReader {
 public:
  ByteReader(const File& file, std::string_view bytes) : file_(file), bytes_(bytes) {}

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] std::size_t left() const { return bytes_.size(); }

  std::string_view take(std::uint64_t count) {
    if (count > bytes_.size()) reject(file_, "the file is cut short or damaged");
    const std::string_view part = bytes_.substr(0, count);
    bytes_.remove_prefix(count);
    return part;
  }

  /// Reads an unsigned integer of up to 8 bytes.
  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(bytes).data(), bytes);
    return value;
  }

  std::string_view line() {
    const std::string_view text = take(bytes_.find('\n'));
    take(1);
    return text;
  }

 private:
  const File& file_;
  std::string_view bytes_;
};

}  // namespace pinna::hub
