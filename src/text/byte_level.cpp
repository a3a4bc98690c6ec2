#include "text/byte_level.hpp"

#include "text/unicode.hpp"

namespace pinna::text {
namespace {

// Byte-level BPE writes a printable byte as itself, and these bytes, in order, as U+0100 and up.
std::string unprintable_bytes() {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) {
    if (byte <= 0x20 || (byte >= 0x7F && byte <= 0xA0) || byte == 0xAD) {
      bytes += static_cast<char>(byte);
    }
  }
  return bytes;
}

}  // namespace

std::string byte_level_bytes(std::string_view token) {
  static const std::string unprintable = unprintable_bytes();
  std::string bytes;
  for (const char32_t character : decode_utf8(token)) {
    if (character < 0x100) {
      bytes += static_cast<char>(character);
    } else if (character - 0x100 < unprintable.size()) {
      bytes += unprintable[character - 0x100];
    } else {
      bytes += encode_utf8({&character, 1});
    }
  }
  return bytes;
}

std::vector<std::string> byte_level_spellings(std::span<const std::string> tokens) {
  std::vector<std::string> spellings;
  spellings.reserve(tokens.size());
  for (const std::string& token : tokens) spellings.push_back(byte_level_bytes(token));
  return spellings;
}

}  // namespace pinna::text
