#include "cli/serve_models.hpp"

#include "cli/options.hpp"
#include "cli/run_progress.hpp"

namespace cli {
namespace {

std::vector<pinna::ModelOptions> options_for_each(const std::vector<std::string>& names,
                                                  const pinna::ModelOptions& shared,
                                                  Console& console) {
  std::vector all(names.size(), shared);
  for (std::size_t i = 0; i < names.size(); ++i) {
    all[i].model = names[i];
    if (i > 0) all[i].preload.clear();
    pinna::pull(names[i], download_bar(console));  // Finds a misspelling before any model loads.
  }
  for (const auto& option : pinna::model_option_table()) {
    if (option.only_for.empty() || option.is_default(shared)) continue;
    std::vector<std::string> without;
    for (pinna::ModelOptions& each : all) {
      if (pinna::model_takes(each.model, option)) continue;
      option.set(each, option.get({}));
      without.push_back(each.model);
    }
    const std::string what =
        std::string(option.name) + ", which is for " + std::string(option.only_for);
    if (without.size() == all.size()) refuse("no model takes " + what);
    for (std::string& model : without) console.warn(model.append(" runs without ").append(what));
  }
  return all;
}

}  // namespace

server::OpenModels open_models(const std::vector<std::string>& names, pinna::ModelOptions options,
                               Console& console) {
  server::OpenModels models;
  models.loading.parts = options.staged ? std::vector<pinna::Part>() : options.preload;
  if (names.size() < 2) {
    if (!names.empty()) options.model = names.front();
    models.transcribers.push_back(load_model(options, console));
    return models;
  }
  std::vector<pinna::MemoryNeeds> needs;
  for (pinna::ModelOptions& each : options_for_each(names, options, console)) {
    // "auto" is decided once, so that a model that leaves makes room where it is needed.
    if (!needs.empty()) each.device = models.transcribers.front().options().device;
    needs.emplace_back(models.transcribers.emplace_back(load_model(each, console)).options());
  }
  using Indices = server::ModelLoading::Indices;
  models.loading.has_room = [needs](const Indices& loaded, const Indices& unloaded) {
    const auto needs_of = [&](const Indices& indices) {
      std::vector<pinna::MemoryNeeds> picked;
      picked.reserve(indices.size());
      for (const std::size_t index : indices) picked.push_back(needs[index]);
      return picked;
    };
    return pinna::MemoryNeeds::fit(needs_of(loaded), needs_of(unloaded));
  };
  return models;
}

}  // namespace cli
