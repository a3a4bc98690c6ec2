#include "hub/resolve.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "hub/cache.hpp"
#include "hub/checkpoint.hpp"

namespace pinna::hub {
namespace {

namespace fs = std::filesystem;

// Another tool may have fetched only what it needs itself. The model runs without the rest, so a
// hub that is out of reach must cost little.
void complete(Address address, Settings settings, const fs::path& snapshot) {
  const auto files = CacheEntry(settings.cache, address.model).unasked_files(snapshot);
  if (files.empty()) return;
  address.revision = snapshot.filename();
  settings.attempts = 1;
  settings.reply_timeout = std::min(settings.reply_timeout, std::chrono::seconds(5));
  try {
    if (settings.offline) fail(ErrorCode::download_failed, "HF_HUB_OFFLINE forbids downloading");
    download_files(address, settings, files);
  } catch (...) {
    log(LogLevel::warning, "the cached ", address.model, " lacks ", join(files, " and "),
        ", which may change its text: ", current_error().what());
  }
}

void check_online(const std::string& name, const Settings& settings) {
  if (!settings.offline) return;
  fail(ErrorCode::download_failed, full_model_name(name), " is not a folder and not complete in ",
       settings.cache.string(), ", and HF_HUB_OFFLINE forbids downloading it");
}

fs::path resolve_name(const std::string& name, const Settings& settings, const Observer& observer) {
  const Address address(name);
  const auto cached =
      CacheEntry(settings.cache, address.model).described_snapshot(address.revision);
  if (cached) check_not_foreign(*cached, address.model);
  if (cached && (has_weights(*cached) || !observer.wants_weights(*cached))) {
    complete(address, settings, *cached);
    return *cached;
  }
  if (cached && observer.check_config) observer.check_config(*cached);
  check_online(name, settings);
  return download(address, settings, observer);
}

}  // namespace

fs::path resolve_file(const std::string& model, const std::vector<std::string>& files,
                      const Settings& settings, const DownloadCallback& on_download) {
  if (fs::is_regular_file(model)) return model;
  const bool is_folder = fs::is_directory(model);
  const auto folder =
      is_folder
          ? fs::path(model)
          : CacheEntry(settings.cache, Address(model).model).snapshot_of(Address(model).revision);
  for (const std::string& file : files) {
    if (folder && exists(*folder / file)) return *folder / file;
  }
  if (is_folder) fail(ErrorCode::bad_model, model, " holds none of ", join(files));
  check_online(model, settings);
  return download_first(Address(model), settings, files, on_download);
}

fs::path resolve(const std::string& model, const Settings& settings, const Observer& observer) {
  check_not_foreign(model, model);
  if (fs::is_directory(model)) return model;
  if (fs::exists(model)) {
    fail(ErrorCode::bad_model, model, " is a file; a model is the folder that holds config.json");
  }
  try {
    return resolve_name(model, settings, observer);
  } catch (const Error& error) {
    const bool was_found = exists(CacheEntry(settings.cache, model).snapshot(""));
    if (was_found) throw;
    fail(error.code(), error.what(), suggest_model(model, settings.cache));
  }
}

}  // namespace pinna::hub
