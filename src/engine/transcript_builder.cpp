#include "engine/transcript_builder.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "audio/source.hpp"
#include "base/strings.hpp"

namespace pinna::engine {

void TranscriptBuilder::take(const windowing::Excerpt& excerpt,
                             const assembly::WindowTranscript& result,
                             const assembly::Coverage& coverage) {
  nbest_.insert(nbest_.end(), result.nbest.begin(), result.nbest.end());
  if (!result.segments.empty()) {
    Share& share = languages_[result.language];
    share.samples += result.length;
    share.detected += result.language_probability > 0 ? result.length : 0;
    share.likely += std::llround(result.language_probability * static_cast<double>(result.length));
  }
  if (!result.other_language.empty() && !result.segments.empty()) {
    double& first = other_languages_.try_emplace(result.other_language, HUGE_VAL).first->second;
    first = std::min(first, result.segments.front().start);
  }
  for (const auto& [start, end] : result.missed) missed_.emplace(start, end, excerpt.track);
  assembler_.set_tracks(coverage.tracks);
  std::vector<Segment> segments = result.segments;
  for (Segment& segment : segments) {
    if (marks_tracks_) segment.channel = static_cast<int>(excerpt.track) + 1;
  }
  announce_(assembler_.add(excerpt.track, excerpt.begin, excerpt.end, std::move(segments),
                           result.opens_with_common_word));
}

void TranscriptBuilder::update(const assembly::Coverage& coverage) {
  if (!on_progress_ || job_.ended()) return;
  Progress progress{
      audio::seconds(coverage.done_samples) / static_cast<double>(coverage.tracks),
      coverage.samples ? audio::seconds(*coverage.samples) : coverage.expected_seconds,
      !coverage.samples && coverage.duration_is_estimate};
  if (progress.duration) progress.duration = std::max(*progress.duration, progress.transcribed);
  on_progress_(progress);
}

void TranscriptBuilder::finish(const assembly::Coverage& coverage, Transcript& transcript) {
  announce_(assembler_.finish());
  Transcript assembled = assembler_.take();
  transcript.text = std::move(assembled.text);
  transcript.segments = std::move(assembled.segments);
  if (!languages_.empty()) {
    const auto& [language, share] = *std::ranges::max_element(
        languages_, {}, [](const auto& entry) { return entry.second.samples; });
    if (detects_language_ || transcript.language.empty()) transcript.language = language;
    if (share.detected > 0) {
      transcript.language_probability =
          static_cast<double>(share.likely) / static_cast<double>(share.detected);
      // With this much speech, a language that the model knows is seldom in doubt.
      const bool is_ample = audio::seconds(share.detected) >= 20;
      if (transcript.language_probability < (is_ample ? 0.7 : 0.5)) {
        transcript.warnings.push_back(
            concat("the language was taken for ", language, " with a probability of only ",
                   100 * share.likely / share.detected,
                   "%, so words may be wrong or missing; give the language if you know it"));
      }
    }
  }
  for (const auto& [language, start] : other_languages_) {
    transcript.warnings.push_back(
        concat(std::fixed, std::setprecision(1), "the language spoken at ", coverage.origin + start,
               " s seems to be ", language,
               ", but was taken for another, so the text there may be wrong or translated"));
  }
  for (const auto& [start, end, track] : missed_) {
    const int channel = splits_channels_ ? static_cast<int>(track) + 1 : 0;
    transcript.gaps.push_back({start, end, Gap::Reason::no_words, channel});
    transcript.warnings.push_back(
        concat(std::fixed, std::setprecision(1), "speech from ", coverage.origin + start, " s to ",
               coverage.origin + end, " s",
               splits_channels_ && coverage.tracks > 1 ? concat(" in channel ", channel) : "",
               " got no words"));
  }
  std::ranges::stable_sort(transcript.gaps, {}, &Gap::start);
  std::ranges::sort(nbest_, {},
                    [](const NbestList& list) { return std::pair(list.start, list.channel); });
  transcript.nbest = std::move(nbest_);
}

}  // namespace pinna::engine
