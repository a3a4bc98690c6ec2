#pragma once

#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "assembly/assembler.hpp"
#include "assembly/listener.hpp"
#include "engine/job_state.hpp"

namespace pinna::engine {

/// Reports finished segments to the caller.
using Announce = std::function<void(std::span<const Segment>)>;

/// Builds the transcript, and reports segments and progress to the caller as they arrive.
class TranscriptBuilder final : public assembly::Listener {
 public:
  TranscriptBuilder(JobState& job, const search::WindowOptions& options, Announce announce,
                    std::function<void(const Progress&)> on_progress)
      : job_(job),
        announce_(std::move(announce)),
        on_progress_(std::move(on_progress)),
        assembler_(options.asked->safeguards, !options.asked->split_channels,
                   options.asked->safeguards && options.asked->timestamps),
        detects_language_(options.detect_language),
        splits_channels_(options.asked->split_channels),
        marks_tracks_(options.speakers != nullptr) {}

  void take(const windowing::Excerpt& excerpt, const assembly::WindowTranscript& result,
            const assembly::Coverage& coverage) override;
  void update(const assembly::Coverage& coverage) override;
  void finish(const assembly::Coverage& coverage, Transcript& transcript) override;

 private:
  // Sample counts for one language. Integer sums do not depend on the order of the windows.
  struct Share {
    std::int64_t samples = 0;
    std::int64_t detected = 0;
    std::int64_t likely = 0;  // `detected`, weighted by the language's probability.
  };

  JobState& job_;
  Announce announce_;
  std::function<void(const Progress&)> on_progress_;
  assembly::Assembler assembler_;
  bool detects_language_;
  bool splits_channels_;
  bool marks_tracks_;  // As channels, for the `SpeakerLabeller`.
  std::vector<NbestList> nbest_;
  std::map<std::string, Share> languages_;
  std::map<std::string, double> other_languages_;             // Each one's first time, in seconds.
  std::set<std::tuple<double, double, std::size_t>> missed_;  // Start, end and track.
};

}  // namespace pinna::engine
