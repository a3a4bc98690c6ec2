#pragma once

#include <atomic>

#include "runner/family.hpp"
#include "search/ctc/forcing.hpp"

namespace pinna::runner {

/// A CTC model that times the words of another model. All replicas share it.
class Aligner {
 public:
  /// Throws `invalid_argument` unless `family` is a CTC model.
  explicit Aligner(std::unique_ptr<Family> family);

  [[nodiscard]] const Family& family() const { return *family_; }

  /// It takes one window at a time, whatever the batch size.
  [[nodiscard]] Footprint footprint() const;

  /// Runs `encoder`, which is this model's, and leaves the alignment as the result's remaining
  /// work.
  void time_words(const nn::Context& context, const Encoder& encoder,
                  const inference::Window& window, search::Spelling spelling,
                  search::WindowResult& result) const;

 private:
  std::unique_ptr<Family> family_;
  inference::EmissionFrames frames_;
  search::Forcing forcing_;
  mutable std::atomic<bool> has_warned_ = false;
};

}  // namespace pinna::runner
