#include "hub/resolve.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "hub/cache.hpp"
#include "hub/checkpoint.hpp"

namespace pinna::hub {
namespace {

namespace fs = std::filesystem;

// Fetches the optional files that another tool may have skipped. The model runs without them, so an
// unreachable hub gets one short attempt and a warning.
void complete(RepoRef address, Settings settings, const fs::path& snapshot) {
  const auto files = CacheEntry(settings.cache, address.model).missing_optional_files(snapshot);
  if (files.empty()) return;
  address.revision = snapshot.filename();
  settings.attempts = 1;
  settings.reply_timeout = std::min(settings.reply_timeout, std::chrono::seconds(5));
  try {
    if (settings.offline) fail(ErrorCode::download_failed, "HF_HUB_OFFLINE forbids downloading");
    download_files(address, settings, files);
  } catch (...) {
    log(LogLevel::warning, "the cached ", address.model, " lacks ", join(files, " and "),
        ", which may change its transcripts: ", current_error().what());
  }
}

void check_online(const std::string& name, const Settings& settings) {
  if (!settings.offline) return;
  fail(ErrorCode::download_failed, full_model_name(name), " is not a folder and not complete in ",
       settings.cache.string(), ", and HF_HUB_OFFLINE forbids downloading it");
}

fs::path resolve_name(const std::string& name, const Settings& settings, const Observer& observer) {
  const RepoRef address(name);
  const auto cached =
      CacheEntry(settings.cache, address.model).snapshot_with_metadata(address.revision);
  if (cached) check_not_foreign(*cached, address.model);
  const bool adapts = cached && is_adapter(*cached);
  if (cached && (adapts ? exists(adapter_weights(*cached))
                        : has_weights(*cached) || !observer.wants_weights(*cached))) {
    complete(address, settings, *cached);
    return *cached;
  }
  if (cached && !adapts && observer.check_config) observer.check_config(*cached);
  check_online(name, settings);
  return download(address, settings, observer);
}

fs::path locate(const std::string& model, const Settings& settings, const Observer& observer) {
  check_not_foreign(model, model);
  if (means_folder(model)) return model;
  const bool is_folder = fs::is_directory(model);
  const bool is_short_name = is_repo_ref(model) && full_model_name(model) != model;
  if (!is_folder && !is_short_name && fs::exists(model)) {
    fail(ErrorCode::bad_model, model, " is a file; a model is the folder that holds config.json");
  }
  try {
    return resolve_name(model, settings, observer);
  } catch (const Error& error) {
    const bool was_found = exists(CacheEntry(settings.cache, model).snapshot(""));
    if (was_found) throw;
    if (is_folder) {
      fail(error.code(), "the folder ", model,
           " holds no config.json, and loading it as a hub name failed: ", error.what());
    }
    fail(error.code(), error.what(), suggest_model(model, settings.cache));
  }
}

// The observer is given the adapter together with its base, since either may hold the tokenizer.
ModelFolder with_base(const fs::path& adapter, const Settings& settings, const Observer& observer) {
  const auto adapted = [&]<class Function>(const Function& see) -> Function {
    if (!see) return {};
    return [&](const ModelFolder& base) { return see({adapter, base.path()}); };
  };
  const std::string name = base_model_of(adapter);
  try {
    const fs::path base =
        locate(name, settings,
               {observer.on_download, adapted(observer.check_config),
                adapted(observer.wants_weights), adapted(observer.check_description)});
    if (is_adapter(base)) fail(ErrorCode::bad_model, name, " is an adapter itself");
    return {adapter, base};
  } catch (const Error& error) {
    fail(error.code(), "the base model of ", adapter.string(), ": ", error.what());
  }
}

}  // namespace

fs::path resolve_file(const std::string& model, const std::vector<std::string>& files,
                      const Settings& settings, const DownloadCallback& on_download) {
  if (fs::is_regular_file(model)) return model;
  const auto is_here = [&](const std::string& file) { return exists(fs::path(model) / file); };
  const bool is_folder = means_folder(model) || std::ranges::any_of(files, is_here);
  const auto folder =
      is_folder
          ? fs::path(model)
          : CacheEntry(settings.cache, RepoRef(model).model).snapshot_of(RepoRef(model).revision);
  for (const std::string& file : files) {
    if (folder && exists(*folder / file)) return *folder / file;
  }
  if (is_folder) fail(ErrorCode::bad_model, model, " holds none of ", join(files));
  check_online(model, settings);
  return download_first(RepoRef(model), settings, files, on_download);
}

ModelFolder resolve(const std::string& model, const Settings& settings, const Observer& observer) {
  const fs::path folder = locate(model, settings, observer);
  if (!is_adapter(folder)) return folder;
  check_adapter(folder);
  // As in transformers, only a local folder can be its own base.
  const bool is_own_base = folder == model && exists(folder / "config.json") && has_weights(folder);
  return is_own_base ? ModelFolder(folder) : with_base(folder, settings, observer);
}

}  // namespace pinna::hub
