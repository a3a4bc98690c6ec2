#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "hub/settings.hpp"
#include "pinna/hub.hpp"

namespace pinna::hub {

struct Observer {
  DownloadCallback on_download = {};
  /// Sees the folder once its config is there, and may throw to spare a useless download.
  std::function<void(const std::filesystem::path&)> check_config = {};
  std::function<bool(const std::filesystem::path&)> wants_weights = [](const auto&) {
    return true;
  };
};

/// See `pull`.
std::filesystem::path resolve(const std::string& model, const Settings& settings,
                              const Observer& observer = {});

/// Fetches what the cache lacks of the model's main branch, and returns its snapshot.
std::filesystem::path download(const std::string& model, const Settings& settings,
                               const Observer& observer);

}  // namespace pinna::hub
