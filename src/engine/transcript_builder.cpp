#include "engine/transcript_builder.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "audio/source.hpp"
#include "base/strings.hpp"

namespace pinna::engine {

void TranscriptBuilder::take(const Excerpt& excerpt, const HeardWindow& heard,
                             const Coverage& coverage) {
  nbest_.insert(nbest_.end(), heard.nbest.begin(), heard.nbest.end());
  if (!heard.segments.empty()) {
    Share& share = languages_[heard.language];
    share.samples += heard.length;
    share.detected += heard.language_probability > 0 ? heard.length : 0;
    share.likely += std::llround(heard.language_probability * static_cast<double>(heard.length));
  }
  if (!heard.other_language.empty() && !heard.segments.empty()) {
    double& first = other_languages_.try_emplace(heard.other_language, HUGE_VAL).first->second;
    first = std::min(first, heard.segments.front().start);
  }
  for (const auto& [start, end] : heard.unheard) unheard_.emplace(start, end, excerpt.track);
  assembler_.set_tracks(coverage.tracks);
  announce_(assembler_.add(excerpt.track, excerpt.begin, excerpt.end, heard.segments,
                           heard.opens_with_common_word));
}

void TranscriptBuilder::update(const Coverage& coverage) {
  if (!on_progress_ || job_.ended()) return;
  Progress progress{
      audio::seconds(coverage.done_samples) / static_cast<double>(coverage.tracks),
      coverage.samples ? audio::seconds(*coverage.samples) : coverage.expected_seconds,
      !coverage.samples && coverage.expectation_is_guess};
  if (progress.duration) progress.duration = std::max(*progress.duration, progress.transcribed);
  on_progress_(progress);
}

void TranscriptBuilder::finish(const Coverage& coverage, Transcript& transcript) {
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
      if (2 * share.likely < share.detected) {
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
  for (const auto& [start, end, track] : unheard_) {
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
