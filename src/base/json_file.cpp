#include "base/json_file.hpp"

#include <algorithm>

#include "base/file.hpp"

namespace pinna {
namespace {

// Copying or printing a value recurses, so one nested deeply enough would overflow the stack.
constexpr int kMaxDepth = 32;

bool is_deeper_than(const nlohmann::json& value, int levels) {
  return value.is_structured() &&
         (levels == 0 || std::any_of(value.begin(), value.end(), [&](const auto& inner) {
            return is_deeper_than(inner, levels - 1);
          }));
}

}  // namespace

JsonFile::JsonFile(std::filesystem::path path) : path_(std::move(path)) {
  const std::string name = path_.string();
  if (!is_regular_file(path_)) fail(ErrorCode::bad_model, name, " is missing");
  if (file_size(path_) > kMaxBytes) {
    fail(ErrorCode::bad_model, name, " is over the limit of ", kMaxBytes >> 20, " MiB");
  }
  try {
    root_ = nlohmann::json::parse(read_file(path_));
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorCode::bad_model, name, " is not valid JSON: ", error.what());
  }
  if (!root_.is_object()) fail(ErrorCode::bad_model, name, " is not a JSON object");
  if (is_deeper_than(root_, kMaxDepth)) {
    fail(ErrorCode::bad_model, name, " is nested past the limit of ", kMaxDepth, " levels");
  }
}

JsonFile::JsonFile(std::filesystem::path path, nlohmann::json root)
    : path_(std::move(path)), root_(std::move(root)) {
  if (!root_.is_object()) fail(ErrorCode::bad_model, path_.string(), " holds no settings");
}

JsonFile JsonFile::optional(std::filesystem::path path) {
  if (exists(path)) return JsonFile(std::move(path));
  JsonFile empty;
  empty.path_ = std::move(path);
  return empty;
}

JsonFile JsonFile::section(const std::string& key) const {
  JsonFile inner;
  inner.path_ = path_;
  inner.root_ = get<nlohmann::json::object_t>(key, {});
  return inner;
}

bool JsonFile::has(const std::string& key) const {
  const auto found = root_.find(key);
  return found != root_.end() && !found->is_null();
}

std::int64_t JsonFile::size(const std::string& key, std::int64_t limit) const {
  const auto value = get<double>(key);
  if (value < 1 || value > static_cast<double>(limit) || value != std::floor(value)) {
    reject(key, concat("must be a whole number from 1 to ", limit));
  }
  return static_cast<std::int64_t>(value);
}

void JsonFile::require(const std::string& key, const nlohmann::json& supported) const {
  if (has(key) && root_.at(key) != supported) {
    constexpr std::size_t kMaxShown = 60;
    const std::string found = root_.at(key).dump(-1, ' ', /*ensure_ascii=*/true);
    reject(key, concat("is supported only as ", supported.dump(), ", not as ",
                       found.substr(0, kMaxShown)));
  }
}

void JsonFile::reject(std::string_view key, std::string_view reason) const {
  fail(ErrorCode::bad_model, path_.string(), ": \"", key, "\" ", reason);
}

}  // namespace pinna
