#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "base/memo.hpp"
#include "engine/encoded_file.hpp"
#include "pinna/audio.hpp"
#include "runner/family.hpp"

namespace pinna::api {

/// What an encoded file says of its model, its source and its options, and the checks of that.
class EncodedLabels {
 public:
  EncodedLabels(const runner::Family& family, const std::string& model_name);

  /// Throws if `file` exists and is not this model's encoding of this source.
  [[nodiscard]] std::unique_ptr<engine::EncodedWriter> writer(const Audio& audio,
                                                              const std::filesystem::path& file,
                                                              const EncodeOptions& options) const;
  /// Throws likewise.
  [[nodiscard]] bool is_current(const Audio& audio, const std::filesystem::path& file,
                                const EncodeOptions& options) const;

  /// Refuses a file of another model, or options at odds with the file's. Fills in those it fixes.
  [[nodiscard]] std::shared_ptr<const engine::EncodedFile> open(const std::filesystem::path& path,
                                                                TranscribeOptions& options) const;

  /// Fingerprints of the model's config and weights.
  [[nodiscard]] hub::Metadata identity() const;

 private:
  void check_model(const std::filesystem::path& path, hub::Metadata& labels) const;

  const runner::Family& family_;
  std::string model_name_;
  Memo<bool, hub::Metadata> identity_;  // By whether the weights are there.
};

TranscribeOptions as_transcription(EncodeOptions options);

}  // namespace pinna::api
