#include "base/error.hpp"
#include "hub/remote.hpp"

namespace pinna::hub {

std::unique_ptr<Remote> open_over_http(const RepoRef& address, const Settings& settings,
                                       const DownloadCallback& /*on_download*/) {
  fail(ErrorCode::download_failed, address.model, " is not a folder and not complete in ",
       settings.cache.string(), ", and this build has no libcurl to download it");
}

}  // namespace pinna::hub
