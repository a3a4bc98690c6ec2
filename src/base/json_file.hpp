#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "base/error.hpp"
#include "base/json.hpp"

namespace pinna {

/// A JSON object in a model folder. Every failure is a `bad_model` error naming the file and key.
class JsonFile {
 public:
  static constexpr std::uintmax_t kMaxBytes = 64 << 20;

  explicit JsonFile(std::filesystem::path path);

  /// Wraps content that was parsed from another format, such as YAML.
  JsonFile(std::filesystem::path path, nlohmann::json root);
  /// Returns an empty object if the file does not exist.
  static JsonFile optional(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const nlohmann::json& root() const { return root_; }

  /// The object under `key`, or an empty one.
  [[nodiscard]] JsonFile section(const std::string& key) const;

  /// A null value counts as missing.
  [[nodiscard]] bool has(const std::string& key) const;

  template <class T>
  [[nodiscard]] T get(const std::string& key) const {
    if (!has(key)) reject(key, "is missing");
    try {
      return root_.at(key).get<T>();
    } catch (const nlohmann::json::exception&) {
      reject(key, "has the wrong type");
    }
  }

  template <class T>
  [[nodiscard]] T get(const std::string& key, const T& fallback) const {
    return has(key) ? get<T>(key) : fallback;
  }

  /// An integer from 1 to `limit`.
  [[nodiscard]] std::int64_t size(const std::string& key, std::int64_t limit) const;

  /// Throws if `key` is present with any value other than `supported`.
  void require(const std::string& key, const nlohmann::json& supported) const;

  [[noreturn]] void reject(std::string_view key, std::string_view reason) const;

 private:
  JsonFile() = default;

  std::filesystem::path path_;
  nlohmann::json root_ = nlohmann::json::object();
};

}  // namespace pinna
