#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "api/backend.hpp"
#include "encoded/encoded_file.hpp"
#include "pinna/audio.hpp"

namespace pinna::api {

/// Writes and checks an encoded file's labels: the metadata that names its model, source and
/// options.
class EncodedLabels {
 public:
  explicit EncodedLabels(const Backend& backend);

  /// Returns a writer for `file`. Throws if it exists and is not this model's encoding of `audio`.
  [[nodiscard]] std::unique_ptr<encoded::EncodedWriter> writer(
      const Audio& audio, const std::filesystem::path& file,
      const TranscribeOptions& options) const;
  /// Whether `file` is a complete, up-to-date encoding with these options. Throws as `writer` does.
  [[nodiscard]] bool is_current(const Audio& audio, const std::filesystem::path& file,
                                const TranscribeOptions& options) const;

  /// Opens a file for decoding, and copies into `options` those that the file fixes. Throws for
  /// another model's file, or for options that conflict with the file's.
  [[nodiscard]] std::shared_ptr<const encoded::EncodedFile> open(const std::filesystem::path& path,
                                                                 TranscribeOptions& options) const;

 private:
  void check_model(const std::filesystem::path& path, hub::Metadata& labels) const;

  const Backend& backend_;
  std::string model_name_;
};

}  // namespace pinna::api
