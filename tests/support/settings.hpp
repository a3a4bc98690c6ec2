// The environment variables of the simulator and the null CUDA runtime.

#pragma once

#include <cctype>
#include <cmath>
#include <cstdlib>
#include <string>

namespace pinna::test {

inline std::string setting(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

/// Reads "600M" and the like. Throws if it is no number.
inline std::size_t size_in_bytes(const std::string& size) {
  const double number = std::stod(size);
  const auto unit = std::string_view("KMG").find(static_cast<char>(std::toupper(size.back())));
  const int shift = unit == std::string_view::npos ? 0 : 10 * static_cast<int>(unit + 1);
  return static_cast<std::size_t>(std::ldexp(number, shift));
}

}  // namespace pinna::test
