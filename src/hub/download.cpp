#include <fcntl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/log.hpp"
#include "hub/cache.hpp"
#include "hub/checkpoint.hpp"
#include "hub/checksum.hpp"
#include "hub/funasr_files.hpp"
#include "hub/http.hpp"
#include "hub/resolve.hpp"

namespace pinna::hub {
namespace {

namespace fs = std::filesystem;

constexpr int kAttempts = 5;
constexpr int kMaxRedirects = 5;

// Fetched where the model has them, and before the weights: a snapshot counts as complete once
// it has those.
constexpr std::array kOptionalFiles{"generation_config.json", "preprocessor_config.json",
                                    "processor_config.json",  "tokenizer_config.json",
                                    "tokenizer.json",         "vocab.json",
                                    "added_tokens.json"};

struct RemoteFile {
  std::string name;
  std::string hash;
  std::uint64_t size = 0;
};

class Download {
 public:
  Download(std::string model, const Settings& settings, const Observer& observer)
      : model_(std::move(model)),
        settings_(settings),
        observer_(observer),
        entry_(settings.cache, model_),
        http_(settings) {}

  fs::path run() {
    if (!fetch("config.json") && !fetch(kFunasrConfig)) {
      fail(ErrorCode::bad_model, model_, " is not a folder, and ", settings_.endpoint,
           " has no such model with a config.json");
    }
    fs::path snapshot = entry_.snapshot(commit_);
    if (observer_.check_config) observer_.check_config(snapshot);
    if (is_funasr(snapshot)) {
      fetch(kFunasrIndex);
      const FunasrFiles files(snapshot);
      fetch_needed(files.tokenizer);
      fetch_needed(files.feature_statistics);
    } else {
      for (const char* file : kOptionalFiles) fetch(file);
    }
    if (observer_.wants_weights(snapshot)) fetch_weights(snapshot);
    entry_.set_current(commit_);
    return snapshot;
  }

 private:
  void fetch_needed(const std::string& file) {
    if (!fetch(file)) fail(ErrorCode::bad_model, model_, " lacks its file ", file);
  }

  void fetch_weights(const fs::path& snapshot) {
    const auto* source =
        std::ranges::find_if(kWeightSources, [&](const char* file) { return fetch(file); });
    if (source == kWeightSources.end()) {
      fail(ErrorCode::bad_model, model_, " has no weights in safetensors or PyTorch's format");
    }
    for (const auto& shard : weight_files(snapshot)) {
      if (shard != *source) fetch_needed(shard);
    }
  }

  // The first reply fixes the commit, so that all files are of one version.
  [[nodiscard]] std::string url(const std::string& file) const {
    return concat(settings_.endpoint, '/', model_, "/resolve/", commit_.empty() ? "main" : commit_,
                  '/', file);
  }

  [[noreturn]] void give_up(const std::string& file, const std::string& cause) const {
    fail(ErrorCode::download_failed, "cannot download ", file, " of ", model_, " from ",
         settings_.endpoint, ": ", cause);
  }

  // Returns after a pause if another attempt is due.
  void retry_or_give_up(const std::string& file, const Reply& reply, int& failures) const {
    if (reply.status == 401 || reply.status == 403) {
      give_up(file, reply.problem() +
                        ". Check the name; a private or gated model needs a valid HF_TOKEN");
    }
    if (!reply.worth_retrying || ++failures == kAttempts) give_up(file, reply.problem());
    log(LogLevel::warning, "downloading ", file, ": ", reply.problem(), "; trying again");
    std::this_thread::sleep_for(settings_.first_retry_delay * (1 << (failures - 1)));
  }

  // A redirect within the hub is a renamed model or its cache; one to another host leads to the
  // content, and the hub's own reply then describes the file.
  Reply head(const std::string& file) {
    Reply reply = http_.head(url(file));
    for (int hop = 0; hop < kMaxRedirects && reply.status / 100 == 3; ++hop) {
      const std::string location = http_.header("location");
      if (!location.starts_with('/') || !http_.header("x-linked-size").empty()) break;
      const auto host_end = settings_.endpoint.find('/', settings_.endpoint.find("//") + 2);
      reply = http_.head(settings_.endpoint.substr(0, host_end) + location);
    }
    return reply;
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
    if (commit_.empty()) commit_ = http_.header("x-repo-commit");
    if (!has_size || !is_hash(commit_, 40) ||
        !(is_hash(remote.hash, 40) || is_hash(remote.hash, 64))) {
      give_up(file, "the reply lacks the commit, hash or size that a model hub gives");
    }
    return remote;
  }

  // False where the model has no such file.
  bool fetch(const std::string& file) {
    const auto remote = describe(file);
    if (!remote) return false;
    const fs::path blob = entry_.blob(remote->hash);
    create_directories(blob.parent_path());
    create_directories(entry_.lock(remote->hash).parent_path());
    const File lock(entry_.lock(remote->hash), O_RDWR | O_CREAT);
    if (!lock.lock(false)) {
      log(LogLevel::info, "waiting for another process that is downloading ", file);
      std::ignore = lock.lock(true);
    }
    if (!exists(blob)) store(*remote, blob);
    entry_.link(commit_, file, remote->hash);
    return true;
  }

  // Only a checked file gets the blob's name.
  void store(const RemoteFile& remote, const fs::path& blob) {
    const File partial(blob.string() + ".incomplete", O_RDWR | O_CREAT | O_APPEND);
    // The second round starts afresh, in case what was resumed was at fault.
    for (int round = 0; round < 2; ++round) {
      transfer(remote, partial);
      if (partial.size() == remote.size && has_hash(partial, remote.hash)) {
        partial.sync();
        rename(partial.path(), blob);
        return;
      }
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
        if (observer_.on_download) observer_.on_download({remote.name, received, remote.size});
      });
      if (received == remote.size) break;
      if (reply.ok()) reply = {.fault = "it ended early", .worth_retrying = true};
      if (received > furthest) failures = 0;
      furthest = std::max(furthest, received);
      retry_or_give_up(remote.name, reply, failures);
    }
  }

  std::string model_;
  const Settings& settings_;
  const Observer& observer_;
  CacheEntry entry_;
  Http http_;
  std::string commit_;
};

}  // namespace

fs::path download(const std::string& model, const Settings& settings, const Observer& observer) {
  log(LogLevel::info, "downloading ", model, " into ", settings.cache.string());
  return Download(model, settings, observer).run();
}

}  // namespace pinna::hub
