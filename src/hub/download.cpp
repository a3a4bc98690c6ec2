#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "hub/cache.hpp"
#include "hub/checkpoint.hpp"
#include "hub/funasr_files.hpp"
#include "hub/remote.hpp"
#include "hub/resolve.hpp"

namespace pinna::hub {
namespace {

namespace fs = std::filesystem;

class Download {
 public:
  Download(const RepoRef& address, const Settings& settings, const Observer& observer)
      : model_(address.model),
        revision_(address.revision),
        settings_(settings),
        observer_(observer),
        entry_(settings.cache, model_),
        remote_(open_remote(address, settings, observer.on_download)) {}

  fs::path run() {
    announce();
    const bool has_config = fetch("config.json");
    if (fetch(kAdapterConfig)) return fetch_adapter();
    if (!has_config && !fetch(kFunasrConfig)) refuse_without_config();
    fs::path snapshot = entry_.snapshot(remote_->commit);
    check_not_foreign(snapshot, model_);
    if (observer_.check_config) observer_.check_config(snapshot);
    if (is_funasr(snapshot)) {
      fetch(kFunasrIndex);
      const FunasrFiles files(snapshot);
      fetch_needed(files.tokenizer);
      fetch_needed(files.feature_statistics);
    } else {
      fetch_optional_files(snapshot);
    }
    if (observer_.check_description) observer_.check_description(snapshot);
    if (observer_.wants_weights(snapshot)) fetch_weights(snapshot);
    entry_.set_commit(revision_, remote_->commit);
    return snapshot;
  }

  fs::path first_of(const std::vector<std::string>& files) {
    announce();
    for (const std::string& file : files) {
      if (!fetch(file)) continue;
      entry_.set_commit(revision_, remote_->commit);
      return entry_.snapshot(remote_->commit) / file;
    }
    fail(ErrorCode::bad_model, model_, " is not a folder, and ", settings_.endpoint,
         " has no such model with one of ", join(files));
  }

  void add(const std::vector<std::string>& files) {
    remote_->commit = revision_;
    for (const std::string& file : files) fetch(file);
  }

 private:
  void announce() const {
    log(LogLevel::info, "downloading ", model_, " into ", settings_.cache.string());
  }

  bool fetch(const std::string& file) { return remote_->fetch(file); }

  [[noreturn]] void refuse_without_config() {
    const std::string own = model_.substr(model_.find('/') + 1);
    if (remote_->has(own + ".nemo")) refuse_foreign(model_, "NeMo");
    for (const char* sign : {"ggml", "gguf", "GGUF", "whisper.cpp"}) {
      if (own.find(sign) != std::string::npos) refuse_foreign(model_, "GGML");
    }
    fail(ErrorCode::bad_model, model_, " is not a folder, and ", settings_.endpoint,
         " has no such model with a config.json", revision_ == "main" ? "" : " at " + revision_);
  }

  void fetch_optional_files(const fs::path& snapshot) {
    for (const char* file : kOptionalFiles) fetch(file);
    if (!exists(snapshot / "tokenizer.json")) fetch("merges.txt");
  }

  void fetch_needed(const std::string& file) {
    if (!fetch(file)) fail(ErrorCode::bad_model, model_, " lacks its file ", file);
  }

  // The observer's checks run later, once the adapter's base model is known.
  fs::path fetch_adapter() {
    fs::path snapshot = entry_.snapshot(remote_->commit);
    check_adapter(snapshot);
    fetch_optional_files(snapshot);
    if (std::ranges::none_of(kAdapterWeights, [&](const char* file) { return fetch(file); })) {
      fail(ErrorCode::bad_model, model_, " lacks its file ", kAdapterWeights.front());
    }
    entry_.set_commit(revision_, remote_->commit);
    return snapshot;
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

  std::string model_;
  std::string revision_;
  const Settings& settings_;
  const Observer& observer_;
  CacheEntry entry_;
  std::unique_ptr<Remote> remote_;
};

}  // namespace

fs::path download(const RepoRef& address, const Settings& settings, const Observer& observer) {
  return Download(address, settings, observer).run();
}

fs::path download_first(const RepoRef& address, const Settings& settings,
                        const std::vector<std::string>& files,
                        const DownloadCallback& on_download) {
  return Download(address, settings, {on_download}).first_of(files);
}

void download_files(const RepoRef& address, const Settings& settings,
                    const std::vector<std::string>& files) {
  Download(address, settings, {}).add(files);
}

}  // namespace pinna::hub
