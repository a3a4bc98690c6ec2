#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/memo.hpp"
#include "runner/family.hpp"
#include "search/alphabet.hpp"

namespace pinna::runner {

/// The options of a model that works frame by frame, before its search. `language` is empty if the
/// checkpoint does not say.
engine::WindowOptions frame_options(const TranscribeOptions& options, const std::string& language);

/// A family whose encoder gives CTC logits. Its decoder has no weights.
class CtcFamily : public Family {
 public:
  using Family::Family;

  [[nodiscard]] virtual const search::Alphabet& alphabet() const = 0;
  [[nodiscard]] virtual Footprint encoder_footprint() const = 0;
  /// Frames before the audio's own, whose best tokens go to `read_tags`.
  [[nodiscard]] virtual std::size_t tag_frames() const { return 0; }
  virtual void read_tags(std::span<const std::int32_t> /*tokens*/,
                         search::Hypothesis& /*heard*/) const {}

  [[nodiscard]] bool is_ctc() const final { return true; }
  [[nodiscard]] std::string spelling(std::int32_t token) const final {
    return alphabet().spellings[token];
  }
  [[nodiscard]] Footprint footprint(Part part) const final;
  [[nodiscard]] std::unique_ptr<Decoder> load_decoder(const nn::Context& context,
                                                      const DecoderOptions& options) const final;

 protected:
  /// Adds the options of the search to those of `frame_options`.
  [[nodiscard]] engine::WindowOptions with_search(engine::WindowOptions window,
                                                  const TranscribeOptions& options) const;

 private:
  Memo<std::pair<std::vector<std::string>, double>, std::shared_ptr<const search::Bias>> hotwords_;
  Memo<std::vector<std::string>, std::shared_ptr<const search::WordList>> lexicon_;
};

}  // namespace pinna::runner
