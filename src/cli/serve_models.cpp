#include "cli/serve_models.hpp"

#include <ranges>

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

// The rest of the tone takes the memory that a server gains with its first requests: the pages of
// FFmpeg's and the model's code, and the network's buffers.
void run_one_window(pinna::Transcriber& model) {
  constexpr std::size_t kGrowth = 48 << 20;
  constexpr int kSecond = 16000;
  std::vector<float> tone(kGrowth / sizeof(float));
  for (std::size_t i = 0; i < tone.size(); ++i) tone[i] = static_cast<float>(i % 64) / 640;
  pinna::TranscribeOptions options;
  options.vad = false;
  std::ignore = model.transcribe(pinna::Samples{{tone.begin(), tone.begin() + kSecond}}, options);
}

// A limit under which a model cannot run one window must stop the start, and not fail each request.
// Each model is tried alone, and the first one last, since it stays.
void try_within_limit(server::OpenModels& models) {
  std::vector<pinna::Transcriber>& all = models.transcribers;
  if (all.front().options().memory_limit == 0) return;
  pinna::Transcriber* loaded = &all.front();
  for (pinna::Transcriber& model : std::views::reverse(all)) {
    if (loaded != &model) {
      for (const pinna::Part part : pinna::kAllParts) loaded->unload(part);
    }
    loaded = &model;
    try {
      for (const pinna::Part part : models.loading.parts) model.load(part);
      run_one_window(model);
    } catch (const pinna::Error& error) {
      throw pinna::Error(error.code(), model.options().model + " cannot run: " + error.what());
    }
  }
}

}  // namespace

server::OpenModels open_models(const std::vector<std::string>& names, pinna::ModelOptions options,
                               Console& console) {
  server::OpenModels models;
  models.loading.parts = options.staged ? std::vector<pinna::Part>() : options.preload;
  if (names.size() < 2) {
    if (!names.empty()) options.model = names.front();
    models.transcribers.push_back(load_model(options, console));
    try_within_limit(models);
    return models;
  }
  std::vector<pinna::MemoryNeeds> needs;
  for (pinna::ModelOptions& each : options_for_each(names, options, console)) {
    // "auto" is decided once, so that a model that leaves makes room where it is needed.
    if (!needs.empty()) each.device = models.transcribers.front().options().device;
    needs.emplace_back(models.transcribers.emplace_back(load_model(each, console)).options());
  }
  try_within_limit(models);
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
