#include "engine/recording.hpp"

#include "assembly/time_shift.hpp"
#include "audio/source.hpp"

namespace pinna::engine {

Recording::Recording(const inference::Model& model, std::shared_ptr<JobState> job,
                     const search::WindowOptions& options, inference::Stage stage,
                     Priority priority, double origin, assembly::Listeners listeners)
    : model_(model),
      job_(std::move(job)),
      options_(options.asked),
      option_warnings_(options.warnings),
      speakers_(options.speakers),
      beam_size_(options.beam_size),
      stage_(stage),
      priority_(priority),
      gate_(options),
      listeners_(std::move(listeners)) {
  coverage_.origin = origin;
  if (speakers_) coverage_.diarized_samples = 0;
}

void Recording::change(const std::function<void()>& work) {
  job_->deliver([&] {
    work();
    for (const auto& listener : listeners_) listener->update(coverage_);
    if (!coverage_.is_complete()) return;
    Transcript transcript{.duration = audio::seconds(coverage_.samples.value_or(0)),
                          .language = gate_.language(),
                          .warnings = coverage_.report.warnings,
                          .complete = coverage_.report.gaps.empty(),
                          .gaps = coverage_.report.gaps};
    std::ranges::copy(option_warnings_, std::back_inserter(transcript.warnings));
    for (const auto& listener : listeners_) {
      if (!job_->ended()) listener->finish(coverage_, transcript);
    }
    assembly::shift_times(transcript, coverage_.origin);
    job_->succeed(std::move(transcript));
  });
}

void Recording::expect(std::optional<double> seconds, bool is_guess, std::size_t tracks) {
  change([&] {
    coverage_.expected_seconds = seconds;
    coverage_.duration_is_estimate = is_guess;
    coverage_.tracks = tracks;
  });
}

void Recording::finish_reading(std::int64_t samples, audio::ReadReport report) {
  change([&] {
    coverage_.samples = samples;
    coverage_.report = std::move(report);
  });
}

void Recording::pass_on(const windowing::Excerpt& excerpt,
                        const assembly::WindowTranscript& result) {
  coverage_.done_samples += excerpt.end - excerpt.begin;
  for (const auto& listener : listeners_) listener->take(excerpt, result, coverage_);
}

void Recording::add(const windowing::Excerpt& excerpt, const search::WindowResult& result) {
  change([&] {
    assembly::WindowTranscript window =
        assembly::make_window_transcript(model_, excerpt, result, *options_);
    window.settled_language = gate_.language();
    if (!window.settled_language.empty() && !window.language.empty() &&
        window.language != window.settled_language && options_->target_language.empty() &&
        excerpt.window.options.following != search::Following::none) {
      for (Segment& segment : window.segments) segment.language = window.language;
    }
    pass_on(excerpt, window);
  });
}

// No voice crosses a removed pause, since the margins kept around one are longer than a clip.
void Recording::add_voices(const windowing::Excerpt& excerpt, speakers::Voices voices) {
  for (speakers::Voice& voice : voices) {
    voice.track = excerpt.track;
    voice.move(std::bind_front(&windowing::Excerpt::word_on_recording, &excerpt),
               audio::seconds(excerpt.begin));
  }
  change([&] {
    const std::int64_t samples = excerpt.end - excerpt.begin;
    coverage_.diarized_samples = coverage_.diarized_samples.value_or(0) + samples;
    if (!transcribes()) coverage_.done_samples += samples;
    for (const auto& listener : listeners_) listener->take_voices(excerpt, voices);
  });
}

std::optional<assembly::WindowTranscript> Recording::recall(windowing::Excerpt& excerpt) const {
  for (const auto& listener : listeners_) {
    if (auto result = listener->recall(excerpt)) return result;
  }
  return std::nullopt;
}

// The saved language is restored only with a matching window, so a recording that was replaced
// detects its language again.
bool Recording::resume(windowing::Excerpt& excerpt, std::size_t number) {
  while (const auto result = recall(excerpt)) {
    if (!result->settled_language.empty()) gate_.settle(result->settled_language);
    if (!gate_.lets_pass(number)) break;
    const bool is_whole = result->length >= excerpt.length();
    windowing::Excerpt rest = is_whole ? windowing::Excerpt() : excerpt.split(result->length);
    change([&] { pass_on(excerpt, *result); });
    if (is_whole) {
      gate_.note_finished(number, result->language);
      return true;
    }
    excerpt = std::move(rest);
  }
  return false;
}

}  // namespace pinna::engine
