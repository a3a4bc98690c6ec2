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

/// A recording of a corpus, or a part of one.
struct ManifestRow {
  std::size_t line = 0;  ///< Where it starts, from 1; 0 in a folder.
  /// Made of the id, file, offset, duration and language, so it survives other edits.
  std::uint64_t key = 0;
  std::string id = {};
  std::string file = {};            ///< As it was written.
  std::filesystem::path path = {};  ///< Where that is.
  std::optional<double> offset = {};
  std::optional<double> duration = {};
  std::string language = {};             ///< Without a region or a script.
  std::optional<std::string> text = {};  ///< What is said in it.
  std::string fields = "{}";             ///< All that the row holds, as a JSON object.
  std::optional<Error> fault = {};       ///< Why it cannot be transcribed, with its line.
  /// The language with any region or script, in lower case. Common Voice's `locale` gives only
  /// this, and is no part of the key.
  std::string locale = {};
  /// The offset and the duration are from its start and end, so its file may hold just that part.
  bool may_be_cut = false;
};

struct ManifestOptions {
  /// Where relative paths start. By default it is the manifest's folder; or, if none of the first
  /// rows' files is there, clips/ within it or the working folder.
  std::filesystem::path audio_root = {};
  /// Whether the fields `start` and `end` are the part of the file to transcribe. By default they
  /// are, unless the file's length shows that it is already cut. With false they are only copied,
  /// as are times with a unit in their names.
  std::optional<bool> use_start_end = {};
};

/// Those of the audio and video files that are taken from a folder, such as ".wav".
PINNA_API std::vector<std::string> media_extensions();

/// Reads NeMo's JSON Lines, Kaldi's wav.scp or data folder, CSV, TSV, a list of paths or a folder
/// of recordings, a row at a time.
class PINNA_API ManifestReader {
 public:
  /// In a folder it takes the files with these extensions, by default those of audio and video.
  /// These members throw `io`, or `invalid_argument` for a file that is no manifest. A bad row is
  /// returned, with its `fault`.
  explicit ManifestReader(const std::filesystem::path& manifest,
                          std::vector<std::string> extensions = {},
                          const ManifestOptions& options = {});
  std::optional<ManifestRow> next();
  /// Of what was passed over or left unused. They are complete once `next` has given nothing.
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
