#include "engine/recording.hpp"

#include "audio/source.hpp"
#include "engine/later.hpp"

namespace pinna::engine {

Recording::Recording(const Model& model, std::shared_ptr<JobState> job,
                     const search::WindowOptions& options, Stage stage, double origin,
                     Listeners listeners)
    : model_(model),
      job_(std::move(job)),
      options_(options.asked),
      option_warnings_(options.warnings),
      speakers_(options.speakers),
      beam_size_(options.beam_size),
      stage_(stage),
      gate_(options),
      listeners_(std::move(listeners)) {
  coverage_.origin = origin;
  if (speakers_) coverage_.voiced_samples = 0;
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
    make_later(transcript, coverage_.origin);
    job_->succeed(std::move(transcript));
  });
}

void Recording::expect(std::optional<double> seconds, bool is_guess, std::size_t tracks) {
  change([&] {
    coverage_.expected_seconds = seconds;
    coverage_.expectation_is_guess = is_guess;
    coverage_.tracks = tracks;
  });
}

void Recording::finish_reading(std::int64_t samples, audio::ReadReport report) {
  change([&] {
    coverage_.samples = samples;
    coverage_.report = std::move(report);
  });
}

void Recording::pass_on(const Excerpt& excerpt, const HeardWindow& heard) {
  coverage_.done_samples += excerpt.end - excerpt.begin;
  for (const auto& listener : listeners_) listener->take(excerpt, heard, coverage_);
}

void Recording::add(const Excerpt& excerpt, const search::Hypothesis& heard) {
  change([&] {
    HeardWindow window = make_heard_window(model_, excerpt, heard, *options_);
    window.settled_language = gate_.language();
    if (!window.settled_language.empty() && !window.language.empty() &&
        window.language != window.settled_language &&
        excerpt.window.options.following != search::Following::none) {
      for (Segment& segment : window.segments) segment.language = window.language;
    }
    pass_on(excerpt, window);
  });
}

// No voice reaches across a pause that was cut out, since its margins are longer than a clip spans.
void Recording::add_voices(const Excerpt& excerpt, speakers::Voices voices) {
  for (speakers::Voice& voice : voices) {
    for (search::Interval& time : voice.times) time = excerpt.word_on_recording(time);
    if (const auto chunk = voice.chunk) voice.chunk = *chunk + audio::seconds(excerpt.begin);
  }
  change([&] {
    // Voices are sought in all tracks at once, unless those are labelled.
    const auto tracks = static_cast<std::int64_t>(options_->split_channels ? 1 : coverage_.tracks);
    const std::int64_t samples = tracks * (excerpt.end - excerpt.begin);
    coverage_.voiced_samples = coverage_.voiced_samples.value_or(0) + samples;
    if (!seeks_words()) coverage_.done_samples += samples;
    for (const auto& listener : listeners_) listener->take_voices(excerpt, voices);
  });
}

std::optional<HeardWindow> Recording::recall(Excerpt& excerpt) const {
  for (const auto& listener : listeners_) {
    if (auto heard = listener->recall(excerpt)) return heard;
  }
  return std::nullopt;
}

// The language is taken over only with a window, so a recording that was replaced finds its own.
bool Recording::resume(Excerpt& excerpt, std::size_t number) {
  while (const auto heard = recall(excerpt)) {
    if (!heard->settled_language.empty()) gate_.settle(heard->settled_language);
    if (!gate_.lets_pass(number)) break;
    const bool is_whole = heard->length >= excerpt.length();
    Excerpt rest = is_whole ? Excerpt() : excerpt.split(heard->length);
    change([&] { pass_on(excerpt, *heard); });
    if (is_whole) {
      gate_.note_finished(number, heard->language);
      return true;
    }
    excerpt = std::move(rest);
  }
  return false;
}

}  // namespace pinna::engine
