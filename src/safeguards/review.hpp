#pragma once

#include <span>
#include <vector>

#include "inference/model.hpp"

namespace pinna::safeguards {

/// Checks a decoded window against its detected speech. Words without supporting speech are
/// dropped. A stretch with missed speech is split in two at a pause, and each side is transcribed
/// and reviewed separately. Their text replaces the stretch's if it has more words. Texts are never
/// spliced, so no word is doubled or moved. Speech that still has no words is listed in
/// `WindowResult::missed`.
class Review {
 public:
  /// `whole` must outlive the review. If it has no samples, nothing is retried.
  Review(const inference::Model& model, const inference::Window& whole,
         search::WindowResult result);

  [[nodiscard]] bool finished() const { return retries_.empty(); }
  /// The next stretch to transcribe, with its options.
  [[nodiscard]] inference::Window& stretch() { return stretch_; }
  /// Takes the result of transcribing `stretch()`.
  void take(search::WindowResult result);

  [[nodiscard]] const search::WindowResult& result() const { return result_; }

 private:
  struct Part {
    search::Interval time;
    bool has_prompt = true;
  };
  // A stretch that is being transcribed again.
  struct Retry {
    search::WindowResult old;
    std::vector<Part> parts;  // The first that has no text yet is next.
    std::vector<search::WindowResult> texts = {};
  };

  [[nodiscard]] std::span<const float> samples_in(search::Interval time) const;
  void examine(const Part& part, search::WindowResult result);
  [[nodiscard]] std::vector<Part> parts_of(const Part& part,
                                           const search::WindowResult& result) const;
  [[nodiscard]] std::optional<double> pause_near(search::Interval gap, search::Interval time) const;
  [[nodiscard]] search::WindowResult better_text(Retry retry) const;
  void prepare_stretch();

  search::Spelling spelling_;
  const inference::Window& whole_;
  std::size_t tries_left_;
  std::vector<Retry> retries_;  // A stack: each retry lies within the previous one.
  inference::Window stretch_;
  search::WindowResult result_;
};

}  // namespace pinna::safeguards
