#include "manifest/key.hpp"

#include <charconv>
#include <cmath>
#include <iomanip>

#include "base/strings.hpp"

namespace pinna::manifest {
namespace {

// FNV-1a, with a final mixing step so that the low bits are uniform enough for sharding.
std::uint64_t hash(std::initializer_list<std::string_view> parts) {
  constexpr std::uint64_t kPrime = 0x100000001b3;
  std::uint64_t state = 0xcbf29ce484222325;
  for (const std::string_view part : parts) {
    for (const char byte : part) state = (state ^ static_cast<unsigned char>(byte)) * kPrime;
    state *= kPrime;
  }
  state = (state ^ (state >> 32U)) * 0x9e3779b97f4a7c15;
  return state ^ (state >> 32U);
}

}  // namespace

std::string in_milliseconds(std::optional<double> seconds) {
  return seconds ? std::to_string(std::llround(*seconds * 1000)) : "";
}

std::uint64_t key_of(const ManifestRow& row) {
  const std::string rest = row.channel == 0 ? row.language : concat(row.language, '#', row.channel);
  return hash({row.id, row.file, in_milliseconds(row.offset), in_milliseconds(row.duration), rest});
}

std::uint64_t key_of_line(std::string_view text) {
  return hash({text});
}

std::string key_text(std::uint64_t key) {
  return concat(std::hex, std::setfill('0'), std::setw(kKeyDigits), key);
}

std::optional<std::uint64_t> parse_key(std::string_view text) {
  std::uint64_t key = 0;
  const char* end = std::to_address(text.end());
  const bool whole = std::from_chars(std::to_address(text.begin()), end, key, 16).ptr == end;
  return whole && text.size() == kKeyDigits ? std::optional(key) : std::nullopt;
}

}  // namespace pinna::manifest
