#pragma once

#include <functional>
#include <optional>
#include <pinna/pinna.hpp>

#include "cli/inputs.hpp"
#include "cli/status.hpp"

namespace cli {

/// What a subcommand does with each input, which is known by its index.
struct JobSteps {
  using OnProgress = std::function<void(const pinna::Progress&)>;

  std::function<pinna::Job(std::size_t, OnProgress)> submit;
  /// Gets an input's segments as they come. Either `finish` or `fail` follows.
  std::function<void(const pinna::Segment&)> show = [](auto&&...) {};
  std::function<void(std::size_t, const pinna::Transcript&)> finish = [](auto&&...) {};
  std::function<void(std::size_t, const pinna::Error&)> fail = [](auto&&...) {};
  /// None of the above is called for an input that is skipped.
  std::function<bool(std::size_t)> skips = [](auto&&...) { return false; };
};

struct JobLoopOptions {
  pinna::JobOrder order = pinna::JobOrder::submitted;  ///< In which the results are taken.
  InputRange range = {};                               ///< For the progress bar.
  bool shows_timings = false;
};

std::string describe_timings(const pinna::Statistics& statistics);

/// Keeps the transcriber busy, and reports progress and errors.
Status run_jobs(const std::vector<Input>& inputs, pinna::Transcriber& transcriber,
                const JobSteps& steps, const JobLoopOptions& options, Console& console);

}  // namespace cli
