// Finding and downloading models by their Hugging Face names.

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "pinna/export.hpp"

namespace pinna {

/// The progress of one file's download, in bytes.
struct DownloadProgress {
  std::string file;
  std::uint64_t received = 0;
  std::uint64_t total = 0;
};

using DownloadCallback = std::function<void(const DownloadProgress&)>;

/// Expands a short name such as "turbo" to its Hugging Face name. A full name is returned as it is.
/// Throws `bad_model` if `model` is not a valid name.
PINNA_API std::string full_model_name(const std::string& model);

/// Returns a model's local folder. `model` has the form of `ModelOptions::model`. A name is
/// downloaded only if it is not in the Hugging Face cache. Throws `bad_model`, `download_failed` or
/// `io`.
PINNA_API std::filesystem::path pull(const std::string& model,
                                     const DownloadCallback& on_download = {});

/// A file to download: `name` from the repository `model`, into the cache folder `cache`.
struct HubFile {
  std::string model;
  std::string revision;
  std::string name;
  std::filesystem::path cache;
};

/// Downloads a file into the cache, in the layout of Hugging Face's own clients, and returns its
/// snapshot's commit hash. Returns nullopt if the file, model or revision does not exist.
using FileFetcher = std::function<std::optional<std::string>(const HubFile&)>;

/// Makes the whole process download with `fetcher` instead of libcurl; an empty one undoes that.
/// The fetcher runs on the thread that requested the model, and `on_download` is not called.
PINNA_API void set_file_fetcher(FileFetcher fetcher);

}  // namespace pinna
