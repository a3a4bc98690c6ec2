#include "hub/remote.hpp"

#include <mutex>

#include "base/error.hpp"
#include "hub/cache.hpp"

namespace pinna::hub {
namespace {

std::mutex fetcher_mutex;
FileFetcher own_fetcher;

class FetchedRemote final : public Remote {
 public:
  FetchedRemote(FileFetcher fetcher, RepoRef address, std::filesystem::path cache)
      : fetcher_(std::move(fetcher)), address_(std::move(address)), cache_(std::move(cache)) {}

  bool fetch(const std::string& file) override {
    const auto found =
        fetcher_({address_.model, commit.empty() ? address_.revision : commit, file, cache_});
    const CacheEntry entry(cache_, address_.model);
    if (!found) {
      if (!commit.empty()) entry.note_absent(commit, file);
      return false;
    }
    if (commit.empty()) commit = *found;
    if (!exists(entry.snapshot(commit) / file)) {
      fail(ErrorCode::download_failed, "the fetcher did not put ", file, " of ", address_.model,
           " into ", cache_.string());
    }
    return true;
  }

 private:
  FileFetcher fetcher_;
  RepoRef address_;
  std::filesystem::path cache_;
};

}  // namespace

std::unique_ptr<Remote> open_remote(const RepoRef& address, const Settings& settings,
                                    const DownloadCallback& on_download) {
  const std::scoped_lock lock(fetcher_mutex);
  if (!own_fetcher) return open_over_http(address, settings, on_download);
  return std::make_unique<FetchedRemote>(own_fetcher, address, settings.cache);
}

}  // namespace pinna::hub

void pinna::set_file_fetcher(FileFetcher fetcher) {
  const std::scoped_lock lock(hub::fetcher_mutex);
  hub::own_fetcher = std::move(fetcher);
}
