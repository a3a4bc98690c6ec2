#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "hub/model_folder.hpp"
#include "hub/names.hpp"
#include "hub/settings.hpp"
#include "pinna/hub.hpp"

namespace pinna::hub {

struct Observer {
  DownloadCallback on_download = {};
  /// Sees the folder once its config is there, and may throw to spare a useless download.
  std::function<void(const ModelFolder&)> check_config = {};
  std::function<bool(const ModelFolder&)> wants_weights = [](const auto&) { return true; };
  /// Like `check_config`, once all but the weights is there.
  std::function<void(const ModelFolder&)> check_description = {};
};

/// See `pull`. It brings an adapter's base model too.
ModelFolder resolve(const std::string& model, const Settings& settings,
                    const Observer& observer = {});

/// For a model that is one file: `model` itself, or the first of `files` that its folder or its
/// place on the hub has.
std::filesystem::path resolve_file(const std::string& model, const std::vector<std::string>& files,
                                   const Settings& settings, const DownloadCallback& on_download);
std::filesystem::path download_first(const Address& address, const Settings& settings,
                                     const std::vector<std::string>& files,
                                     const DownloadCallback& on_download);

/// Fetches what the cache lacks of the model, and returns its snapshot.
std::filesystem::path download(const Address& address, const Settings& settings,
                               const Observer& observer);

/// Adds these files to a snapshot, whose commit is the revision, if the model has them.
void download_files(const Address& address, const Settings& settings,
                    const std::vector<std::string>& files);

}  // namespace pinna::hub
