#pragma once

#include <CLI/CLI.hpp>
#include <pinna/pinna.hpp>

#include "cli/console.hpp"

namespace cli {

std::vector<CLI::Option*> add_subtitle_limits(CLI::App& app, pinna::SubtitleOptions& limits);

/// The formats of the results, and where they go.
struct OutputArguments {
  /// The first opens the group "Output". Without `names`, its help lists every format.
  void add_format_option(CLI::App& app, std::string names = {});
  void add_destination_options(CLI::App& app);
  void add_skip_option(CLI::App& app);
  void add_subtitle_options(CLI::App& app);

  /// Resolves -o, and refuses combinations that cannot be written for so many inputs.
  void settle_destination(const CLI::App& app, std::size_t inputs, Console& console);
  /// Refuses options that no format would show, and turns on those that a format needs.
  void settle_formats(const CLI::App& app, pinna::TranscribeOptions& transcription) const;

  [[nodiscard]] bool wants(pinna::Format format) const;

  std::vector<pinna::Format> formats{pinna::Format::txt};
  pinna::SubtitleOptions subtitles;
  std::filesystem::path name;  ///< The value of -o, until it becomes `folder` or `file`.
  std::filesystem::path folder;
  std::filesystem::path file;
  bool overwrites = false;
  bool skips_existing = false;
};

}  // namespace cli
