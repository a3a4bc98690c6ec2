// Turns a model's name or path into local files, downloading them if needed.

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
  /// Called once the config is present. May throw to avoid a useless download.
  std::function<void(const ModelFolder&)> check_config = {};
  std::function<bool(const ModelFolder&)> wants_weights = [](const auto&) { return true; };
  /// Like `check_config`, but called once every file except the weights is present.
  std::function<void(const ModelFolder&)> check_description = {};
};

/// Finds or downloads a model as `pull` does, including an adapter's base model.
ModelFolder resolve(const std::string& model, const Settings& settings,
                    const Observer& observer = {});

/// Resolves a single-file model: `model` itself if it is a file, or else the first of `files` in
/// that folder or hub repository.
std::filesystem::path resolve_file(const std::string& model, const std::vector<std::string>& files,
                                   const Settings& settings, const DownloadCallback& on_download);
std::filesystem::path download_first(const RepoRef& address, const Settings& settings,
                                     const std::vector<std::string>& files,
                                     const DownloadCallback& on_download);

/// Downloads the model's files that are not cached, and returns its snapshot folder.
std::filesystem::path download(const RepoRef& address, const Settings& settings,
                               const Observer& observer);

/// Downloads those of `files` that the model has. `address.revision` must be a commit.
void download_files(const RepoRef& address, const Settings& settings,
                    const std::vector<std::string>& files);

}  // namespace pinna::hub
