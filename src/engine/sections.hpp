#pragma once

#include <atomic>
#include <deque>
#include <memory>

#include "base/task_pool.hpp"
#include "engine/scanner.hpp"

namespace pinna::engine {

/// What the readers of a transcriber share.
struct ReadingHelp {
  StageClock& clock;
  TaskPool* helpers = nullptr;
  /// How many more sections of up to two lanes may be scanned ahead. A recording may always have
  /// one section. Null if recordings are not divided.
  std::shared_ptr<std::atomic<std::int64_t>> spare_sections = {};
};

/// Scans a recording, and has helpers scan its later sections meanwhile, each from a source of its
/// own. A section takes over only if its first block is the one that arrives from the section
/// before, to the bit, and it has met no damage. Otherwise the earlier scanner simply goes on.
class SectionedScanner {
 public:
  SectionedScanner(std::unique_ptr<audio::Source> source, const ScanOptions& options,
                   ReadingHelp help);
  ~SectionedScanner();
  SectionedScanner(const SectionedScanner&) = delete;
  SectionedScanner& operator=(const SectionedScanner&) = delete;

  /// Sets `out` to the next block of each lane, or leaves it empty.
  audio::Flow read(Blocks& out);

  [[nodiscard]] const audio::Source& source() const { return scanned_.scanner->source(); }
  [[nodiscard]] audio::ReadReport report() const;
  [[nodiscard]] std::size_t tracks() const { return scanned_.scanner->tracks(); }
  [[nodiscard]] const std::vector<Lane>& lanes() const { return scanned_.scanner->lanes(); }

 private:
  struct Scanned {
    std::unique_ptr<Scanner> scanner;
    std::deque<Blocks> blocks = {};
    audio::Flow flow = audio::Flow::more;
  };
  class Section;

  void start_sections();
  void cross_into_section();
  void abandon_sections();

  ScanOptions options_;
  ReadingHelp help_;
  audio::Reopener reopen_;  // Unset if the recording is not divided.
  Scanned scanned_;
  audio::ReadReport earlier_;  // Of the scanners that have been replaced.
  std::int64_t position_ = 0;  // The number of the next block.
  std::int64_t started_ = 0;   // The first block of the last section that was started.
  std::deque<std::shared_ptr<Section>> ahead_;
  int mismatches_ = 0;  // In a row.
};

}  // namespace pinna::engine
