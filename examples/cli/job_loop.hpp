#pragma once

#include <functional>
#include <optional>
#include <pinna/pinna.hpp>

#include "arguments.hpp"
#include "console.hpp"

namespace cli {

/// What a command does with each input, by its number.
struct JobSteps {
  using OnProgress = std::function<void(const pinna::Progress&)>;

  /// Nothing, where there is no work to do.
  std::function<std::optional<pinna::Job>(std::size_t, OnProgress)> submit;
  /// One of these follows, in the order of the inputs.
  std::function<void(std::size_t, const pinna::Transcript&)> finish = [](auto&&...) {};
  std::function<void(std::size_t, const pinna::Error&)> fail = [](auto&&...) {};
};

std::string describe_timings(const pinna::Statistics& statistics);

/// Keeps the transcriber busy, and reports progress and errors. False if an input failed.
bool run_jobs(const Arguments& arguments, Console& console, const pinna::Transcriber& transcriber,
              const JobSteps& steps);

}  // namespace cli
