#pragma once

#include <functional>

#include "audio/source.hpp"
#include "pinna/live.hpp"
#include "vad/detector.hpp"

namespace pinna::live {

/// Transcribes mono samples, with word times.
using TranscribeFunction = std::function<Transcript(std::span<const float> samples)>;
using Emit = std::function<void(LiveEvent)>;

/// A captioner's tuning. Times are in seconds.
struct Pace {
  double step = 0;
  double pause = 0;
  double context = 0;  ///< Each run gets from about half to all of this much audio.
  bool keeps_context_across_pauses = false;  ///< The context carries over between utterances.
  std::optional<double> sure{};              ///< A word this probable is final after one run.
  std::optional<double> vad_threshold{};     ///< If unset, all but digital silence is speech.
  double opening = 0;  ///< No sentence ends a segment before the segments add up to this.
};

/// Finds utterances, reruns the model on the current one at each step, and makes a word final once
/// two runs agree on it or one is confident. It has no thread and reads no clock.
class Captioner {
 public:
  Captioner(const Pace& pace, TranscribeFunction transcribe_run, Emit emit)
      : pace_(pace), transcribe_(std::move(transcribe_run)), emit_(std::move(emit)) {}

  /// `waiting` is the seconds of audio queued behind `samples`. Steps are skipped to catch up on
  /// it.
  void push(std::span<const float> samples, double waiting = 0);
  void flush();
  void discard();
  /// Keeps the open utterance and its context.
  void reconfigure(const Pace& pace, TranscribeFunction transcribe_run);
  void warn(std::string text) const;
  void report(const Gap& gap) const;

  /// The seconds of audio consumed so far.
  [[nodiscard]] double heard() const { return audio::seconds(first_ + std::ssize(context_)); }

 private:
  void take_block(double waiting);
  void detect(std::span<const float> block);
  void begin(double start);
  [[nodiscard]] bool is_due(double waiting);
  void finish_words();
  void run(bool is_whole);
  [[nodiscard]] std::optional<std::vector<Word>> transcribe_from(std::int64_t first);
  [[nodiscard]] std::size_t count_final(std::span<const Word> fresh) const;
  void finalize(std::span<const Word> words, std::vector<Word> pending);
  void end_segment(LiveEvent::Ending ending);
  void end_utterance(LiveEvent::Ending ending);
  void reset(LiveEvent::Ending ending);
  void pass_pause(double until);
  void shorten_context();
  void drop_before(double time);

  Pace pace_;
  TranscribeFunction transcribe_;
  Emit emit_;
  vad::Detector detector_{nullptr};
  std::vector<float> block_;
  std::vector<float> context_;
  std::int64_t first_ = 0;  // The stream position of the context's first sample.
  std::int64_t cut_ = 0;    // The sample where runs start. Earlier audio is kept for a retry.
  int likely_frames_ = 0;   // Consecutive frames that are probably speech.
  double speech_end_ = 0;
  double utterance_end_ = 0;  // When the previous utterance's speech ended.
  double last_run_ = 0;
  double next_warning_ = 0;
  bool is_open_ = false;
  Segment segment_;
  std::vector<Word> final_words_;  // The final words within the context.
  std::vector<Word> pending_;
  double final_end_ = 0;
  double in_segments_ = 0;  // The seconds of those that have ended.
};

}  // namespace pinna::live
