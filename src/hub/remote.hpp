#pragma once

#include <memory>
#include <string>

#include "hub/names.hpp"
#include "hub/settings.hpp"
#include "pinna/hub.hpp"

namespace pinna::hub {

/// One model's files on the hub.
class Remote {
 public:
  virtual ~Remote() = default;

  /// Brings a file into the cache's snapshot of `commit`. False where the model has no such file.
  virtual bool fetch(const std::string& file) = 0;
  /// Whether the model is known to have it, without fetching it.
  virtual bool has(const std::string& /*file*/) { return false; }

  /// The first reply fixes it, so that all files are of one version.
  std::string commit;
};

/// With the program's own `FileFetcher`, or else with libcurl. The last two must outlive it.
std::unique_ptr<Remote> open_remote(const Address& address, const Settings& settings,
                                    const DownloadCallback& on_download);
std::unique_ptr<Remote> open_over_http(const Address& address, const Settings& settings,
                                       const DownloadCallback& on_download);

}  // namespace pinna::hub
