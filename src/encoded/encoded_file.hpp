// A recording after the encoder, as safetensors. docs/stages.md describes the format.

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

/// An excerpt, without the samples and the encoding of its window.
struct StoredExcerpt {
  windowing::Excerpt excerpt;
  std::optional<hub::StoredTensor> output = {};  ///< None where there is no speech.
  std::optional<hub::StoredTensor> samples = {};
};

/// Gathers excerpts, in any order, in a file that has no name until `finish`.
class EncodedWriter final : public assembly::Listener {
 public:
  /// `labels` join the metadata, and `output_name` starts the names of the encodings' tensors.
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

/// The checked index of such a file.
struct EncodedFile {
  /// Throws `bad_audio` for any other file, or a damaged one.
  explicit EncodedFile(const std::filesystem::path& path);

  hub::Metadata labels;
  std::int64_t samples = 0;
  std::size_t tracks = 0;
  audio::ReadReport report;
  std::vector<StoredExcerpt> excerpts;
};

windowing::Excerpt read_excerpt(const StoredExcerpt& stored);

}  // namespace pinna::encoded
