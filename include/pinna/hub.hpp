#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "pinna/export.hpp"

namespace pinna {

struct DownloadProgress {
  std::string file;
  std::uint64_t received = 0;
  std::uint64_t total = 0;
};

using DownloadCallback = std::function<void(const DownloadProgress&)>;

/// The Hugging Face name that a short one such as "turbo" stands for. Another name stays as it is.
/// Throws `bad_model` for what is no name.
PINNA_API std::string full_model_name(const std::string& model);

/// The folder of a model, given as `ModelOptions::model` is. A name is looked up in Hugging Face's
/// cache and downloaded only if it is not there. Throws `bad_model`, `download_failed` or `io`.
PINNA_API std::filesystem::path pull(const std::string& model,
                                     const DownloadCallback& on_download = {});

struct HubFile {
  std::string model;
  std::string revision;
  std::string name;
  std::filesystem::path cache;
};

/// Puts a file into that cache, as Hugging Face's own clients do, and gives the commit of its
/// snapshot. It gives nothing where there is no such file, model or revision.
using FileFetcher = std::function<std::optional<std::string>(const HubFile&)>;

/// Has the whole process download with `fetcher` in place of libcurl, or no longer if it is empty.
/// It runs on the thread that asked for the model, and `on_download` is not called.
PINNA_API void set_file_fetcher(FileFetcher fetcher);

}  // namespace pinna
