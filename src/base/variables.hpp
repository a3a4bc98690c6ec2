// Environment variables. One that is empty counts as unset.

#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace pinna {

inline std::string variable(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

inline std::filesystem::path path_variable(const char* name,
                                           const std::filesystem::path& fallback) {
  const std::string value = variable(name, fallback.string());
  return value.starts_with("~/") ? variable("HOME") + value.substr(1) : value;
}

inline std::filesystem::path user_cache() {
  return path_variable("XDG_CACHE_HOME", "~/.cache");
}

}  // namespace pinna
