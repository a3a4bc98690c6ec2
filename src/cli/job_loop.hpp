#pragma once

#include <functional>
#include <optional>
#include <pinna/pinna.hpp>

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace cli {

/// What a command does with each input, by its number.
struct JobSteps {
  using OnProgress = std::function<void(const pinna::Progress&)>;

  std::function<pinna::Job(std::size_t, OnProgress)> submit;
  /// Each input's segments as they come, and then one of the other two.
  std::function<void(const pinna::Segment&)> hear = [](auto&&...) {};
  std::function<void(std::size_t, const pinna::Transcript&)> finish = [](auto&&...) {};
  std::function<void(std::size_t, const pinna::Error&)> fail = [](auto&&...) {};
  /// An input that is skipped sees none of the above.
  std::function<bool(std::size_t)> skips = [](auto&&...) { return false; };
};

std::string describe_timings(const pinna::Statistics& statistics);

/// Keeps the transcriber busy, and reports progress and errors.
/// Inputs take their turns in order, unless each has a file of its own in the output folder.
Status run_jobs(const Arguments& arguments, Console& console, pinna::Transcriber& transcriber,
                const JobSteps& steps);

}  // namespace cli
