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

constexpr int kMaxRedirects = 5;
constexpr std::chrono::minutes kLongestPause{10};

// Fetched where the model has them, and before the weights: a snapshot counts as complete once
// it has those.
constexpr std::array kOptionalFiles{"generation_config.json", "preprocessor_config.json",
                                    "processor_config.json",  "tokenizer_config.json",
                                    "tokenizer.json",         "vocab.json",
                                    "added_tokens.json",      "special_tokens_map.json"};

struct RemoteFile {
  std::string name;
  std::string hash;
  std::uint64_t size = 0;
};

class Download {
 public:
  Download(const Address& address, const Settings& settings, const Observer& observer)
      : model_(address.model),
        revision_(address.revision),
        settings_(settings),
        observer_(observer),
        entry_(settings.cache, model_),
        http_(settings) {}

  fs::path run() {
    if (!fetch("config.json") && !fetch(kFunasrConfig)) refuse_without_config();
    fs::path snapshot = entry_.snapshot(commit_);
    check_not_foreign(snapshot, model_);
    if (observer_.check_config) observer_.check_config(snapshot);
    if (is_funasr(snapshot)) {
      fetch(kFunasrIndex);
      const FunasrFiles files(snapshot);
      fetch_needed(files.tokenizer);
      fetch_needed(files.feature_statistics);
    } else {
      for (const char* file : kOptionalFiles) fetch(file);
    }
    if (observer_.check_description) observer_.check_description(snapshot);
    if (observer_.wants_weights(snapshot)) fetch_weights(snapshot);
    entry_.set_commit(revision_, commit_);
    return snapshot;
  }

  fs::path first_of(const std::vector<std::string>& files) {
    for (const std::string& file : files) {
      if (!fetch(file)) continue;
      entry_.set_commit(revision_, commit_);
      return entry_.snapshot(commit_) / file;
    }
    fail(ErrorCode::bad_model, model_, " is not a folder, and ", settings_.endpoint,
         " has no such model with one of ", join(files));
  }

  void add(const std::vector<std::string>& files) {
    commit_ = revision_;
    for (const std::string& file : files) fetch(file);
  }

 private:
  [[noreturn]] void refuse_without_config() {
    const std::string own = model_.substr(model_.find('/') + 1);
    if (head(own + ".nemo").ok()) refuse_foreign(model_, "NeMo");
    for (const char* sign : {"ggml", "gguf", "GGUF", "whisper.cpp"}) {
      if (own.find(sign) != std::string::npos) refuse_foreign(model_, "GGML");
    }
    fail(ErrorCode::bad_model, model_, " is not a folder, and ", settings_.endpoint,
         " has no such model with a config.json", revision_ == "main" ? "" : " at " + revision_);
  }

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
    std::string revision;
    for (const char c : commit_.empty() ? revision_ : commit_)
      revision += c == '/' ? "%2F" : concat(c);
    return concat(settings_.endpoint, '/', model_, "/resolve/", revision, '/', file);
  }

  [[noreturn]] void give_up(const std::string& file, const std::string& cause) const {
    fail(ErrorCode::download_failed, "cannot download ", file, " of ", model_, " from ",
         settings_.endpoint, ": ", cause);
  }

  // Returns after a pause if another attempt is due.
  void retry_or_give_up(const std::string& file, const Reply& reply, int& failures) const {
    if (reply.status == 401 || reply.status == 403) {
      give_up(file, concat(reply.problem(),
                           ". Check the name; a private or gated model needs a valid HF_TOKEN. "
                           "Accept its terms at ",
                           settings_.endpoint, '/', model_, ", make a token at ",
                           settings_.endpoint, "/settings/tokens, and set that variable to it"));
    }
    if (!reply.worth_retrying || ++failures == settings_.attempts) give_up(file, reply.problem());
    const std::string wait =
        reply.retry_after.count() > 0 ? concat(" in ", reply.retry_after.count(), " s") : "";
    if (reply.retry_after > kLongestPause) give_up(file, reply.problem() + "; try again" + wait);
    log(LogLevel::warning, "downloading ", file, ": ", reply.problem(), "; trying again", wait);
    std::this_thread::sleep_for(std::max(reply.retry_after, std::chrono::seconds(0)) +
                                (settings_.first_retry_delay * (1 << (failures - 1))));
  }

  // A redirect that describes the file leads to its content. Any other is to a renamed model, to
  // the hub's cache, or from a mirror to the hub.
  Reply head(const std::string& file) {
    Reply reply = http_.head(url(file));
    for (int hop = 0;; ++hop) {
      if (commit_.empty() && reply.ok()) commit_ = http_.header("x-repo-commit");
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
    if (!has_size || !is_hash(commit_, 40) ||
        !(is_hash(remote.hash, 40) || is_hash(remote.hash, 64))) {
      give_up(file, "the reply lacks the commit, hash or size that a model hub gives");
    }
    return remote;
  }

  // False where the model has no such file.
  bool fetch(const std::string& file) {
    const auto remote = describe(file);
    if (!remote) {
      if (is_hash(commit_, 40)) entry_.note_absent(commit_, file);
      return false;
    }
    const fs::path blob = entry_.blob(remote->hash);
    const fs::path place = entry_.snapshot(commit_) / file;
    for (const fs::path& path : {blob, place, entry_.lock(remote->hash)}) {
      create_directories(path.parent_path());
    }
    const File lock(entry_.lock(remote->hash), O_RDWR | O_CREAT);
    const bool is_alone = wait_for_turn(lock, file);
    if (exists(place)) return true;
    const bool is_new = !exists(blob);
    if (is_new) store(*remote, blob, is_alone);
    if (settings_.makes_links && entry_.link(commit_, file, remote->hash)) return true;
    // Another snapshot may have a link to a blob that was there before.
    const fs::path own = is_new && is_alone ? blob : temporary_beside(blob);
    if (own != blob) copy_file(blob, own);
    rename(own, place);
    return true;
  }

  // False where the file system has no locks.
  static bool wait_for_turn(const File& lock, const std::string& file) try {
    if (lock.lock(false)) return true;
    log(LogLevel::info, "waiting for another process that is downloading ", file);
    return lock.lock(true);
  } catch (const Error& error) {
    log(LogLevel::debug, error.what());
    return false;
  }

  // Without a lock, a partial file cannot be shared, and so cannot be resumed by a later run.
  void store(const RemoteFile& remote, const fs::path& blob, bool is_alone) {
    const File partial(is_alone ? fs::path(blob) += ".incomplete" : temporary_beside(blob),
                       O_RDWR | O_CREAT | O_APPEND);
    try {
      fill(remote, partial);
    } catch (...) {
      if (!is_alone) remove(partial.path());
      throw;
    }
    rename(partial.path(), blob);  // Only a checked file gets that name.
  }

  void fill(const RemoteFile& remote, const File& partial) {
    // The second round starts afresh, in case what was resumed was at fault.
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
  std::string revision_;
  const Settings& settings_;
  const Observer& observer_;
  CacheEntry entry_;
  Http http_;
  std::string commit_;
};

}  // namespace

fs::path download(const Address& address, const Settings& settings, const Observer& observer) {
  log(LogLevel::info, "downloading ", address.model, " into ", settings.cache.string());
  return Download(address, settings, observer).run();
}

fs::path download_first(const Address& address, const Settings& settings,
                        const std::vector<std::string>& files,
                        const DownloadCallback& on_download) {
  log(LogLevel::info, "downloading ", address.model, " into ", settings.cache.string());
  return Download(address, settings, {on_download}).first_of(files);
}

void download_files(const Address& address, const Settings& settings,
                    const std::vector<std::string>& files) {
  Download(address, settings, {}).add(files);
}

}  // namespace pinna::hub
