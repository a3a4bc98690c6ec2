#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pinna/error.hpp"
#include "pinna/export.hpp"

namespace pinna {

/// One entry of a manifest: a recording, or a part of one.
struct ManifestRow {
  std::size_t line = 0;  ///< The row's first line, counted from 1; 0 for a file in a folder.
  /// A hash of the id, file, offset, duration, language and channel. Editing other fields does not
  /// change it.
  std::uint64_t key = 0;
  std::string id = {};
  std::string file = {};            ///< The audio path as written in the manifest.
  std::filesystem::path path = {};  ///< `file`, resolved against the audio root.
  /// The part of the file to transcribe, in seconds.
  std::optional<double> offset = {};
  std::optional<double> duration = {};
  std::string language = {};             ///< The code, without a region or script.
  std::optional<std::string> text = {};  ///< The reference text.
  std::string fields = "{}";             ///< All of the row's fields, as a JSON object.
  std::optional<Error> fault = {};       ///< Why the row is invalid, with its line number.
  /// The language with any region or script, in lower case. Common Voice's `locale` field sets only
  /// this member, and is not part of the key.
  std::string locale = {};
  /// `offset` and `duration` came from start and end fields, so the file may already be cut to
  /// them.
  bool may_be_cut = false;
  int channel = 0;  ///< The channel to transcribe, counted from 1; 0 if the row names none.
};

struct ManifestOptions {
  /// The base of relative audio paths. The default is the manifest's folder or, if that has none of
  /// the first rows' files, its clips/ subfolder or the working directory.
  std::filesystem::path audio_root = {};
  /// Whether the fields `start` and `end` select the part of the file to transcribe. By default
  /// they do, unless the file's length shows that it is already cut. If false, they are only copied
  /// to the output, as are time fields with a unit in their names.
  std::optional<bool> use_start_end = {};
};

/// Returns the audio and video extensions, such as ".wav", that a folder is searched for by
/// default.
PINNA_API std::vector<std::string> media_extensions();

/// Reads NeMo's JSON Lines, Kaldi's wav.scp or data folder, CSV, TSV, a list of paths or a folder
/// of recordings, a row at a time.
class PINNA_API ManifestReader {
 public:
  /// Opens a manifest. From a folder it takes the files with `extensions`, by default
  /// `media_extensions()`. This and `next` throw `io`, or `invalid_argument` for a file that is not
  /// a manifest.
  explicit ManifestReader(const std::filesystem::path& manifest,
                          std::vector<std::string> extensions = {},
                          const ManifestOptions& options = {});
  /// Returns the next row, or nullopt at the end. An invalid row is returned with `fault` set.
  std::optional<ManifestRow> next();
  /// Warnings about skipped or unused input. The list is complete once `next` has returned nullopt.
  [[nodiscard]] std::vector<std::string> warnings() const;

  ~ManifestReader();
  ManifestReader(ManifestReader&& other) noexcept;
  ManifestReader& operator=(ManifestReader&& other) noexcept;
  ManifestReader(const ManifestReader&) = delete;
  ManifestReader& operator=(const ManifestReader&) = delete;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pinna
