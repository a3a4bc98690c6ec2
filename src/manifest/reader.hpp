#pragma once

#include "manifest/lines.hpp"

namespace pinna::manifest {

/// The implementation of the public `ManifestReader`.
class Reader {
 public:
  Reader(const std::filesystem::path& manifest, const ManifestOptions& options,
         std::vector<std::string> extensions = {});
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() = default;

  std::optional<ManifestRow> next() { return take(Detail::fields); }
  /// Skips a row without parsing its fields. Returns false at the end.
  bool skip() { return take(Detail::place).has_value(); }

  /// The base folder of the rows' relative paths. Row keys do not include it.
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  bool open_folder(const std::filesystem::path& folder, std::vector<std::string> extensions);
  void open_lines(const std::filesystem::path& file, const ManifestOptions& options,
                  RowSource (*rows)(Lines&));
  void find_root();
  std::optional<ManifestRow> take(Detail detail);

  std::unique_ptr<Lines> lines_;  // Null for a folder of recordings.
  std::filesystem::path root_;
  std::vector<std::string> warnings_;
  RowSource rows_;
  std::deque<ManifestRow> ahead_;
};

}  // namespace pinna::manifest
