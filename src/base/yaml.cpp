#include "base/yaml.hpp"

#include <yaml-cpp/yaml.h>

#include "base/file.hpp"

namespace pinna {
namespace {

// Aliases can expand a small file without limit, so `levels` and `values` bound the result.
nlohmann::json converted(const YAML::Node& node, int levels, int& values) {
  if (levels == 0 || --values == 0) {
    throw YAML::Exception(node.Mark(), "it is too deep or too large");
  }
  nlohmann::json json;
  if (bool flag = false; node.IsScalar()) {
    if (YAML::convert<bool>::decode(node, flag)) return flag;
    json = nlohmann::json::parse(node.Scalar(), nullptr, false);
    return json.is_number() ? json : nlohmann::json(node.Scalar());
  }
  for (const auto& item : node) {
    if (node.IsMap()) json[item.first.Scalar()] = converted(item.second, levels - 1, values);
    if (node.IsSequence()) json.push_back(converted(item, levels - 1, values));
  }
  return json;
}

}  // namespace

JsonFile read_yaml(const std::filesystem::path& path) {
  if (!is_regular_file(path)) fail(ErrorCode::bad_model, path.string(), " is missing");
  if (file_size(path) > (1U << 20U)) {
    fail(ErrorCode::bad_model, path.string(), " is over the limit of 1 MiB");
  }
  try {
    int values = 1 << 16;
    return {path, converted(YAML::Load(read_file(path)), 32, values)};
  } catch (const YAML::Exception& error) {
    fail(ErrorCode::bad_model, path.string(), " is not valid YAML: ", error.what());
  }
}

}  // namespace pinna
