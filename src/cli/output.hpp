#pragma once

#include <filesystem>
#include <optional>
#include <pinna/pinna.hpp>
#include <set>
#include <vector>

#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/output_arguments.hpp"
#include "cli/output_file.hpp"
#include "cli/status.hpp"

namespace cli {

/// Prints the warnings that a transcript has gained by being aligned or corrected.
void warn_of_news(const pinna::Transcript& before, const pinna::Transcript& after,
                  Console& console);

/// Where results go: to standard output, in the order of the inputs, or to files.
class Output {
 public:
  /// Creates and tries the output folder, and refuses files that are in the way, so that a
  /// fault shows before any work is done.
  Output(const OutputArguments& arguments, const std::vector<Input>& inputs, Console& console,
         const InputRange& range = {});

  /// Throws if an output would replace this file.
  void check_keeps(const std::filesystem::path& file) const;
  /// Whether --skip-existing leaves nothing to write for it.
  [[nodiscard]] bool is_done(std::size_t input) const;
  /// Tells of the files that it keeps although they hold only a part of their recording.
  [[nodiscard]] Status report_edited_parts() const;

  /// Where txt is printed, prints the next segment of the input that is to be written next.
  /// `write` prints the whole text if no segment was shown.
  void show(const pinna::Segment& segment);

  /// One of these for each input.
  void write(std::size_t input, const pinna::Transcript& transcript);
  void write(std::size_t input, const pinna::Error& error);

 private:
  [[nodiscard]] OutputFile file_of(std::size_t input, pinna::Format format) const;
  [[nodiscard]] std::vector<OutputFile> all_files() const;
  /// False if --skip-existing keeps it. Throws if it is in the way.
  [[nodiscard]] bool may_write(const OutputFile& file) const;
  void check_is_not_input(std::size_t input, const std::filesystem::path& file) const;
  [[nodiscard]] bool saves() const;
  [[nodiscard]] bool streams() const;
  [[nodiscard]] std::string rendered(std::size_t input, pinna::Format format,
                                     const pinna::Transcript& transcript) const;
  void save(std::size_t input, const pinna::Transcript& transcript);
  void finish(std::size_t input, std::string text);
  void print(std::string_view text, const char* closing);

  const OutputArguments& arguments_;
  const std::vector<Input>& inputs_;
  Console& console_;
  bool is_of_ranges_;
  std::vector<std::filesystem::path> names_;
  std::vector<std::string> labels_;  // For rows that name their recording by its stem alone.
  std::set<std::filesystem::path> written_;  // An input may be given twice.
  std::optional<pinna::Segment> previous_;   // Of the current input.
};

}  // namespace cli
