#include <fcntl.h>

#include <algorithm>
#include <charconv>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/log.hpp"
#include "hub/cache.hpp"
#include "hub/checksum.hpp"
#include "hub/http.hpp"
#include "hub/remote.hpp"

namespace pinna::hub {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxRedirects = 5;
constexpr std::chrono::minutes kMaxRetryAfter{10};

struct RemoteFile {
  std::string name;
  std::string hash;
  std::uint64_t size = 0;
};

class HttpRemote final : public Remote {
 public:
  HttpRemote(const RepoRef& address, const Settings& settings, const DownloadCallback& on_download)
      : model_(address.model),
        revision_(address.revision),
        settings_(settings),
        on_download_(on_download),
        entry_(settings.cache, model_),
        http_(settings) {}

  bool fetch(const std::string& file) override {
    const auto remote = describe(file);
    if (!remote) {
      if (is_hash(commit, 40)) entry_.note_absent(commit, file);
      return false;
    }
    const fs::path blob = entry_.blob(remote->hash);
    const fs::path place = entry_.snapshot(commit) / file;
    for (const fs::path& path : {blob, place, entry_.lock(remote->hash)}) {
      create_directories(path.parent_path());
    }
    const File lock(entry_.lock(remote->hash), O_RDWR | O_CREAT);
    const bool has_lock = acquire_lock(lock, file);
    if (exists(place)) return true;
    const bool is_new = !exists(blob);
    if (is_new) store(*remote, blob, has_lock);
    if (settings_.makes_links && entry_.link(commit, file, remote->hash)) return true;
    // Without symlinks, move a new blob but copy an old one, which other snapshots may link to.
    const fs::path own = is_new && has_lock ? blob : temporary_beside(blob);
    if (own != blob) copy_file(blob, own);
    rename(own, place);
    return true;
  }

  bool has(const std::string& file) override { return head(file).ok(); }

 private:
  [[nodiscard]] std::string url(const std::string& file) const {
    std::string revision;
    for (const char c : commit.empty() ? revision_ : commit)
      revision += c == '/' ? "%2F" : concat(c);
    return concat(settings_.endpoint, '/', model_, "/resolve/", revision, '/', file);
  }

  [[noreturn]] void give_up(const std::string& file, const std::string& cause) const {
    fail(ErrorCode::download_failed, "cannot download ", file, " of ", model_, " from ",
         settings_.endpoint, ": ", cause);
  }

  // Sleeps and returns if the request should be retried, and otherwise throws.
  void retry_or_give_up(const std::string& file, const Reply& reply, int& failures) const {
    if (reply.status == 401 || reply.status == 403) {
      give_up(file, concat(reply.problem(),
                           ". Check the name; a private or gated model needs a valid HF_TOKEN. "
                           "Accept its terms at ",
                           settings_.endpoint, '/', model_, ", make a token at ",
                           settings_.endpoint, "/settings/tokens, and set that variable to it"));
    }
    if (!reply.is_retryable || ++failures == settings_.attempts) give_up(file, reply.problem());
    const std::string wait =
        reply.retry_after.count() > 0 ? concat(" in ", reply.retry_after.count(), " s") : "";
    if (reply.retry_after > kMaxRetryAfter) give_up(file, reply.problem() + "; try again" + wait);
    log(LogLevel::warning, "downloading ", file, ": ", reply.problem(), "; trying again", wait);
    std::this_thread::sleep_for(std::max(reply.retry_after, std::chrono::seconds(0)) +
                                (settings_.first_retry_delay * (1 << (failures - 1))));
  }

  // A redirect with x-linked-size points to the content and carries its metadata, so stop there.
  // Follow the others: to a renamed model, to the hub's cache, or from a mirror to the hub.
  Reply head(const std::string& file) {
    Reply reply = http_.head(url(file));
    for (int hop = 0;; ++hop) {
      if (commit.empty() && reply.ok()) commit = http_.header("x-repo-commit");
      if (reply.redirect.empty() || !http_.header("x-linked-size").empty()) return reply;
      if (hop == kMaxRedirects) give_up(file, "it is redirected too often");
      reply = http_.head(reply.redirect);
    }
  }

  std::optional<RemoteFile> describe(const std::string& file) {
    for (int failures = 0;;) {
      const Reply reply = head(file);
      if (reply.ok()) break;
      if (reply.status == 404) return std::nullopt;
      retry_or_give_up(file, reply, failures);
    }
    const auto either = [&](const char* preferred, const char* other) {
      const std::string value = http_.header(preferred);
      return value.empty() ? http_.header(other) : value;
    };
    RemoteFile remote{.name = file, .hash = either("x-linked-etag", "etag")};
    if (remote.hash.starts_with("W/")) remote.hash.erase(0, 2);
    std::erase(remote.hash, '"');
    const std::string size = either("x-linked-size", "content-length");
    const bool has_size =
        std::from_chars(size.data(), size.data() + size.size(), remote.size).ec == std::errc{};
    if (!has_size || !is_hash(commit, 40) ||
        !(is_hash(remote.hash, 40) || is_hash(remote.hash, 64))) {
      give_up(file, "the reply lacks the commit, hash or size that a model hub gives");
    }
    return remote;
  }

  // Blocks until the lock is held. Returns false if the file system has no locks.
  static bool acquire_lock(const File& lock, const std::string& file) try {
    if (lock.lock(false)) return true;
    log(LogLevel::info, "waiting for another process that is downloading ", file);
    return lock.lock(true);
  } catch (const Error& error) {
    log(LogLevel::debug, error.what());
    return false;
  }

  // Without a lock, a partial file cannot be shared, and so cannot be resumed by a later run.
  void store(const RemoteFile& remote, const fs::path& blob, bool has_lock) {
    const File partial(has_lock ? fs::path(blob) += ".incomplete" : temporary_beside(blob),
                       O_RDWR | O_CREAT | O_APPEND);
    try {
      fill(remote, partial);
    } catch (...) {
      if (!has_lock) remove(partial.path());
      throw;
    }
    rename(partial.path(), blob);  // Only a verified file gets the blob's name.
  }

  void fill(const RemoteFile& remote, const File& partial) {
    // The second round starts from scratch, in case the resumed data was corrupt.
    for (int round = 0; round < 2; ++round) {
      transfer(remote, partial);
      if (partial.size() == remote.size && has_hash(partial, remote.hash)) return partial.sync();
      partial.truncate();
    }
    remove(partial.path());
    give_up(remote.name, "the content does not match its hash");
  }

  void transfer(const RemoteFile& remote, const File& partial) {
    std::uint64_t received = partial.size();
    std::uint64_t furthest = received;
    for (int failures = 0; received < remote.size;) {
      bool started = false;
      Reply reply = http_.get(url(remote.name), received, [&](long status, std::string_view bytes) {
        if (!std::exchange(started, true) && status != 206) {  // The range was not honoured.
          partial.truncate();
          received = 0;
        }
        if (bytes.size() > remote.size - received) give_up(remote.name, "it is longer than stated");
        partial.write(bytes);
        received += bytes.size();
        if (on_download_) on_download_({remote.name, received, remote.size});
      });
      if (received == remote.size) break;
      if (reply.ok()) reply = {.transport_error = "it ended early", .is_retryable = true};
      if (received > furthest) failures = 0;
      furthest = std::max(furthest, received);
      retry_or_give_up(remote.name, reply, failures);
    }
  }

  std::string model_;
  std::string revision_;
  const Settings& settings_;
  const DownloadCallback& on_download_;
  CacheEntry entry_;
  Http http_;
};

}  // namespace

std::unique_ptr<Remote> open_over_http(const RepoRef& address, const Settings& settings,
                                       const DownloadCallback& on_download) {
  return std::make_unique<HttpRemote>(address, settings, on_download);
}

}  // namespace pinna::hub
