#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace server {

/// Nothing for text that is not base64.
inline std::optional<std::string> from_base64(std::string_view text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned held = 0;
  unsigned bits = 0;
  for (const char character : text.substr(0, text.find_last_not_of('=') + 1)) {
    const std::size_t digit = kDigits.find(character);
    if (digit == std::string_view::npos) return std::nullopt;
    held = (held << 6U) | digit;
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    bytes += static_cast<char>(held >> bits);
  }
  return bits < 6 ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace server
