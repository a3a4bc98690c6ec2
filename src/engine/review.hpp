#pragma once

#include <span>
#include <vector>

#include "engine/model.hpp"

namespace pinna::engine {

/// Holds a decoded window against its detected speech. Words with no speech behind them are
/// dropped. A stretch with speech that has no words is cut in two at a pause, and each side is
/// transcribed and reviewed on its own. Their text replaces the stretch's if it has more words.
/// Texts are never spliced, so no word is doubled or moved. What is left without words is noted in
/// `Hypothesis::unheard`.
class Review {
 public:
  /// `whole` must outlive it. Without its samples, nothing is transcribed again.
  Review(const Model& model, const Window& whole, search::Hypothesis heard);

  [[nodiscard]] bool finished() const { return retries_.empty(); }
  /// The next to transcribe, with its options.
  [[nodiscard]] Window& stretch() { return stretch_; }
  /// Takes what was heard in it.
  void take(search::Hypothesis heard);

  [[nodiscard]] const search::Hypothesis& result() const { return result_; }

 private:
  struct Part {
    search::Interval time;
    bool has_prompt = true;
  };
  // A stretch that is being transcribed again.
  struct Retry {
    search::Hypothesis old;
    std::vector<Part> parts;  // The first that has no text yet is next.
    std::vector<search::Hypothesis> texts = {};
  };

  [[nodiscard]] std::span<const float> samples_in(search::Interval time) const;
  void examine(const Part& part, search::Hypothesis heard);
  [[nodiscard]] std::vector<Part> parts_of(const Part& part, const search::Hypothesis& heard) const;
  [[nodiscard]] std::optional<double> pause_near(search::Interval gap, search::Interval time) const;
  [[nodiscard]] search::Hypothesis better_text(Retry retry) const;
  void prepare_stretch();

  search::Spelling spelling_;
  const Window& whole_;
  std::size_t tries_left_;
  std::vector<Retry> retries_;  // Each lies within the one before.
  Window stretch_;
  search::Hypothesis result_;
};

}  // namespace pinna::engine
