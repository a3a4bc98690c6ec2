#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "engine/job_state.hpp"
#include "engine/language_gate.hpp"
#include "engine/listener.hpp"

namespace pinna::engine {

/// Where the readers and the workers bring what they learn of one recording. It passes that on to
/// its listeners, and ends the job once every sample is accounted for. Thread-safe.
class Recording {
 public:
  /// `stage` and `origin` are the request's.
  Recording(const Model& model, std::shared_ptr<JobState> job, const search::WindowOptions& options,
            Stage stage, double origin, Listeners listeners);

  [[nodiscard]] JobState& job() const { return *job_; }
  [[nodiscard]] LanguageGate& gate() { return gate_; }
  [[nodiscard]] const TranscribeOptions& options() const { return *options_; }
  [[nodiscard]] std::size_t beam_size() const { return beam_size_; }
  [[nodiscard]] bool only_encodes() const { return stage_ == Stage::encode; }
  [[nodiscard]] bool seeks_words() const { return stage_ != Stage::speakers; }
  /// Null unless it seeks voices.
  [[nodiscard]] const speakers::Wishes* speakers() const { return speakers_.get(); }

  void expect(std::optional<double> seconds, bool is_guess, std::size_t tracks);
  void add(const Excerpt& excerpt, const search::Hypothesis& heard);
  /// Their times are those of the window.
  void add_voices(const Excerpt& excerpt, speakers::Voices voices);
  /// Takes the part of a planned window that an earlier run has heard. False if any of it is left.
  bool resume(Excerpt& excerpt, std::size_t number);
  void finish_reading(std::int64_t samples, audio::ReadReport report);

 private:
  void change(const std::function<void()>& work);
  void pass_on(const Excerpt& excerpt, const HeardWindow& heard);
  std::optional<HeardWindow> recall(Excerpt& excerpt) const;

  const Model& model_;
  std::shared_ptr<JobState> job_;
  std::shared_ptr<const TranscribeOptions> options_;
  std::vector<std::string> option_warnings_;
  std::shared_ptr<const speakers::Wishes> speakers_;
  std::size_t beam_size_;
  Stage stage_;
  LanguageGate gate_;
  Listeners listeners_;
  Coverage coverage_;  // Only within `change`.
};

}  // namespace pinna::engine
