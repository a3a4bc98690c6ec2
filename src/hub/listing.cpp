#include <map>

#include "base/error.hpp"
#include "hub/cache.hpp"
#include "hub/names.hpp"
#include "hub/settings.hpp"
#include "pinna/models.hpp"

namespace pinna {

std::vector<ListedModel> list_models() {
  return with_errors([] {
    const std::filesystem::path cache = hub::Settings::from_environment().cache;
    std::map<std::string, ListedModel> by_name;
    for (const auto& [name, model] : hub::short_names())
      by_name[std::string(model)].short_names.emplace_back(name);
    for (const std::string& model : hub::cached_models(cache)) {
      for (const auto& entry :
           std::filesystem::recursive_directory_iterator(hub::CacheEntry(cache, model).folder()))
        by_name[model].cached_bytes +=
            is_regular_file(entry.symlink_status()) ? entry.file_size() : 0;
    }
    std::vector<ListedModel> models;
    models.reserve(by_name.size());
    for (auto& [name, model] : by_name) models.emplace_back(std::move(model)).name = name;
    return models;
  });
}

std::string full_model_name(std::string_view name) {
  for (const auto& [short_name, model] : hub::short_names()) {
    if (short_name == name) return std::string(model);
  }
  return std::string(name);
}

void remove_model(const std::string& model) {
  with_errors([&] {
    if (model.find('@') != std::string::npos)
      fail(ErrorCode::invalid_argument, "omit the @revision: all revisions of a model are removed");
    const std::string name = hub::RepoRef(model).model;
    if (remove_all(hub::CacheEntry(hub::Settings::from_environment().cache, name).folder()) == 0)
      fail(ErrorCode::bad_model, name, " is not in the cache");
  });
}

}  // namespace pinna
