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
  std::chrono::seconds reply_timeout{20};   ///< For a connection, and for a file's description.
  std::chrono::seconds stall_timeout{120};  ///< For a transfer.
  std::string certificate_folder = {};
  bool makes_links = true;

  /// Reads the variables that Hugging Face's own client reads.
  static Settings from_environment();
};

}  // namespace pinna::hub
