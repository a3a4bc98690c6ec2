#pragma once

#include <functional>

#include "audio/source.hpp"
#include "pinna/live.hpp"
#include "vad/detector.hpp"

namespace pinna::live {

/// Transcribes mono samples, with word times.
using Hear = std::function<Transcript(std::span<const float> samples)>;
using Emit = std::function<void(LiveEvent)>;

/// Times are in seconds.
struct Pace {
  double step = 0;
  double pause = 0;
  double context = 0;                     ///< The model hears about half of this to all of it.
  bool hears_across_pauses = false;       ///< The context goes on from one utterance to the next.
  std::optional<double> sure{};           ///< A word with this probability needs no second run.
  std::optional<double> vad_threshold{};  ///< Without it, all but digital silence is speech.
};

/// Finds utterances, runs the model again and again on the open one, and makes a word final once
/// the runs agree on it or are sure of it. It has no thread and no clock.
class Captioner {
 public:
  Captioner(const Pace& pace, Hear hear, Emit emit)
      : pace_(pace), hear_(std::move(hear)), emit_(std::move(emit)) {}

  /// `waiting` is how many more seconds it may take in before it runs the model, to catch up.
  void push(std::span<const float> samples, double waiting = 0);
  void flush();
  void discard();
  void warn(std::string text) const;
  void report(const Gap& gap) const;

  [[nodiscard]] double heard() const { return audio::seconds(first_ + std::ssize(context_)); }

 private:
  void take_block(double waiting);
  void detect(std::span<const float> block);
  void begin(double start);
  [[nodiscard]] bool is_due(double waiting);
  void finish_words();
  void run(bool is_whole);
  [[nodiscard]] std::optional<std::vector<Word>> hear_from(std::int64_t first);
  [[nodiscard]] std::size_t count_final(std::span<const Word> fresh) const;
  void settle(std::span<const Word> words, std::vector<Word> pending);
  void end_segment();
  void end_utterance();
  void pass_pause(double until);
  void shorten_context();
  void drop_before(double time);

  Pace pace_;
  Hear hear_;
  Emit emit_;
  vad::Detector detector_{nullptr};
  std::vector<float> block_;
  std::vector<float> context_;
  std::int64_t first_ = 0;  // Of the context, among all samples.
  std::int64_t cut_ = 0;    // Where runs start. What is before it is kept for a run that fails.
  int likely_frames_ = 0;   // Of speech, in a row.
  double speech_end_ = 0;
  double utterance_end_ = 0;  // Of the speech before the open utterance.
  double last_run_ = 0;
  double next_warning_ = 0;
  bool is_open_ = false;
  Segment segment_;
  std::vector<Word> settled_;  // The final words of the context.
  std::vector<Word> pending_;
  double settled_end_ = 0;
};

}  // namespace pinna::live
