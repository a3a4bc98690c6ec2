#include "base/error.hpp"
#include "hub/resolve.hpp"

namespace pinna::hub {

std::filesystem::path download(const Address& address, const Settings& settings,
                               const Observer& /*observer*/) {
  fail(ErrorCode::download_failed, address.model, " is not a folder and not complete in ",
       settings.cache.string(), ", and this build has no libcurl to download it");
}

std::filesystem::path download_first(const Address& address, const Settings& settings,
                                     const std::vector<std::string>& /*files*/,
                                     const DownloadCallback& /*on_download*/) {
  return download(address, settings, {});
}

void download_files(const Address& /*address*/, const Settings& /*settings*/,
                    const std::vector<std::string>& /*files*/) {
  fail(ErrorCode::download_failed, "this build has no libcurl");
}

}  // namespace pinna::hub
