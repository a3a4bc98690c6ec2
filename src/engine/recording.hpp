#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "assembly/listener.hpp"
#include "engine/job_state.hpp"
#include "engine/language_gate.hpp"

namespace pinna::engine {

/// Of two waiting windows, the one with the higher priority goes to the model first.
using Priority = std::size_t;
inline constexpr Priority kDefaultPriority = 0;
inline constexpr Priority kLivePriority = 1;

/// Collects the readers' and workers' results for one recording, forwards them to its listeners,
/// and ends the job once every sample is accounted for. Thread-safe.
class Recording {
 public:
  /// `stage`, `priority` and `origin` are as in `Request`.
  Recording(const inference::Model& model, std::shared_ptr<JobState> job,
            const search::WindowOptions& options, inference::Stage stage, Priority priority,
            double origin, assembly::Listeners listeners);

  [[nodiscard]] JobState& job() const { return *job_; }
  [[nodiscard]] LanguageGate& gate() { return gate_; }
  [[nodiscard]] const TranscribeOptions& options() const { return *options_; }
  [[nodiscard]] std::size_t beam_size() const { return beam_size_; }
  [[nodiscard]] Priority priority() const { return priority_; }
  [[nodiscard]] bool only_encodes() const { return stage_ == inference::Stage::encode; }
  [[nodiscard]] bool transcribes() const { return stage_ != inference::Stage::speakers; }
  /// Null unless the recording is diarized.
  [[nodiscard]] const speakers::DiarizationOptions* speakers() const { return speakers_.get(); }

  void expect(std::optional<double> seconds, bool is_guess, std::size_t tracks);
  void add(const windowing::Excerpt& excerpt, const search::WindowResult& result);
  /// The times in `voices` are relative to the window.
  void add_voices(const windowing::Excerpt& excerpt, speakers::Voices voices);
  /// Reuses an earlier run's results for a planned window. Returns false if audio remains to be
  /// transcribed, and leaves that audio in `excerpt`.
  bool resume(windowing::Excerpt& excerpt, std::size_t number);
  void finish_reading(std::int64_t samples, audio::ReadReport report);

 private:
  void change(const std::function<void()>& work);
  void pass_on(const windowing::Excerpt& excerpt, const assembly::WindowTranscript& result);
  std::optional<assembly::WindowTranscript> recall(windowing::Excerpt& excerpt) const;

  const inference::Model& model_;
  std::shared_ptr<JobState> job_;
  std::shared_ptr<const TranscribeOptions> options_;
  std::vector<std::string> option_warnings_;
  std::shared_ptr<const speakers::DiarizationOptions> speakers_;
  std::size_t beam_size_;
  inference::Stage stage_;
  Priority priority_;
  LanguageGate gate_;
  assembly::Listeners listeners_;
  assembly::Coverage coverage_;  // Accessed only within `change`.
};

}  // namespace pinna::engine
