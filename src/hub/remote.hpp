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

  /// Downloads a file into the cache's snapshot of `commit`. Returns false if the model lacks it.
  virtual bool fetch(const std::string& file) = 0;
  /// Whether the model is known to have the file. Does not download it.
  virtual bool has(const std::string& /*file*/) { return false; }

  /// Pinned by the first response, so that all files come from one commit.
  std::string commit;
};

/// Uses the program's `FileFetcher` if one is set, and otherwise libcurl. `settings` and
/// `on_download` must outlive the result.
std::unique_ptr<Remote> open_remote(const RepoRef& address, const Settings& settings,
                                    const DownloadCallback& on_download);
std::unique_ptr<Remote> open_over_http(const RepoRef& address, const Settings& settings,
                                       const DownloadCallback& on_download);

}  // namespace pinna::hub
