#pragma once

#include <chrono>
#include <filesystem>
#include <string>

namespace pinna::hub {

struct Settings {
  std::filesystem::path cache;
  std::string endpoint;
  std::string token = {};
  std::string certificates = {};
  bool offline = false;
  std::chrono::milliseconds first_retry_delay{500};
  int attempts = 5;
  std::chrono::seconds reply_timeout{20};   ///< For connecting, and for HEAD requests.
  std::chrono::seconds stall_timeout{120};  ///< For a download that makes no progress.
  std::string certificate_folder = {};
  bool makes_links = true;

  /// Reads the same environment variables as huggingface_hub.
  static Settings from_environment();
};

}  // namespace pinna::hub
