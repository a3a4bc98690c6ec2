#pragma once

#include <span>
#include <vector>

#include "engine/model.hpp"

namespace pinna::engine {

/// Accounts for all the speech of a decoded window, by having parts of it transcribed on their own.
///
/// First come whole utterances, whose new text replaces the old: those that a model which mixes
/// languages up was in doubt of, or those around speech that an attention decoder left out. Then
/// comes each stretch that still has no words, and a long one that gets none is tried in halves.
/// What is left after that is noted in `Hypothesis::unheard`.
class Review {
 public:
  /// `whole` must outlive it. Without its samples, nothing is transcribed again.
  Review(const Model& model, const Window& whole, search::Hypothesis heard);

  [[nodiscard]] bool finished() const { return utterances_.empty() && gaps_.empty(); }
  /// The next to transcribe, with its options.
  [[nodiscard]] Window& stretch() { return stretch_; }
  /// Takes what was heard in it.
  void take(const search::Hypothesis& heard);

  [[nodiscard]] const search::Hypothesis& result() const { return heard_; }

 private:
  using Segments = std::vector<search::TimedTokens>;

  [[nodiscard]] std::span<const float> samples_in(search::Interval time) const;
  [[nodiscard]] bool may_hold_speech(search::Interval time) const;
  void find_doubtful_utterances();
  void split_around_gap(search::Interval time);
  void take_utterances(search::Interval time, const Segments& found);
  void find_gaps();
  void retry(search::Interval time);
  void halve(search::Interval time);
  void fill_gap(search::Interval time, const Segments& found);
  void replace(search::Interval time, const Segments& found);
  Segments::iterator break_at(Segments& segments, double time) const;
  void prepare_stretch();

  const Model& model_;
  const Window& whole_;
  search::Hypothesis heard_;
  std::vector<search::Interval> utterances_;  // In both, the last is next.
  std::vector<search::Interval> gaps_;
  int tries_left_;
  Window stretch_;
};

}  // namespace pinna::engine
