// The environment variables of the simulator and the null CUDA runtime.

#pragma once

#include <cctype>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace pinna::test {

inline std::string setting(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

/// Reads "600M" and the like. Throws for anything else.
inline std::size_t size_in_bytes(const std::string& size) {
  std::size_t end = 0;
  const double number = std::stod(size, &end);
  const auto unit = std::string_view("KMG").find(static_cast<char>(std::toupper(size[end])));
  const bool has_unit = unit != std::string_view::npos;
  if (number < 0 || size.size() != end + (has_unit ? 1 : 0)) throw std::invalid_argument(size);
  return static_cast<std::size_t>(
      std::ldexp(number, has_unit ? 10 * static_cast<int>(unit + 1) : 0));
}

}  // namespace pinna::test
