// A recording's encoder output, stored as safetensors. docs/stages.md describes the format.

#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assembly/listener.hpp"
#include "hub/safetensors.hpp"

namespace pinna::encoded {

/// An excerpt whose samples and encoding stay on disk.
struct StoredExcerpt {
  windowing::Excerpt excerpt;
  std::optional<hub::StoredTensor> output = {};  ///< Unset if the excerpt has no speech.
  std::optional<hub::StoredTensor> samples = {};
};

/// Spools excerpts, in any order, to an unlinked temporary file. `finish` writes the output.
class EncodedWriter final : public assembly::Listener {
 public:
  /// `labels` are added to the metadata, and `output_name` prefixes the encodings' tensor names.
  EncodedWriter(std::filesystem::path path, hub::Metadata labels, std::string output_name)
      : path_(std::move(path)), labels_(std::move(labels)), output_name_(std::move(output_name)) {}

  void take(const windowing::Excerpt& excerpt, const assembly::WindowTranscript& result,
            const assembly::Coverage& coverage) override;
  void finish(const assembly::Coverage& coverage, Transcript& transcript) override;

 private:
  hub::StoredTensor spool(hub::StoredType type, hub::Shape shape, std::span<const std::byte> bytes);

  std::filesystem::path path_;
  hub::Metadata labels_;
  std::string output_name_;
  std::shared_ptr<const File> spool_;
  std::map<std::pair<std::size_t, std::int64_t>, StoredExcerpt> excerpts_;  // By order and time.
};

/// The validated index of an encoded file.
struct EncodedFile {
  /// Throws `bad_audio` if the file is damaged or is not an encoded file.
  explicit EncodedFile(const std::filesystem::path& path);

  hub::Metadata labels;
  std::int64_t samples = 0;
  std::size_t tracks = 0;
  audio::ReadReport report;
  std::vector<StoredExcerpt> excerpts;
};

windowing::Excerpt read_excerpt(const StoredExcerpt& stored);

}  // namespace pinna::encoded
