#pragma once

#include <memory>
#include <string>

#include "runner/family.hpp"
#include "search/ctc/steering.hpp"
#include "search/ctc/window.hpp"

namespace pinna::runner {

/// The capabilities that all CTC models share.
inference::Capabilities ctc_capabilities(std::string name, inference::WindowLimits windows);

/// A family whose encoder gives CTC logits. Its decoder has no weights.
class CtcFamily : public Family {
 public:
  using Family::Family;

  [[nodiscard]] virtual const search::Alphabet& alphabet() const = 0;
  [[nodiscard]] virtual Footprint encoder_footprint() const = 0;
  [[nodiscard]] virtual search::TagFrames tag_frames() const { return {}; }

  void steer(const TranscribeOptions& options, search::WindowOptions& window) const final {
    steering_.apply(alphabet(), options, window);
  }
  [[nodiscard]] std::optional<inference::EmissionFrames> emission_frames() const final {
    return inference::EmissionFrames{tag_frames().count, alphabet().frame_seconds};
  }
  [[nodiscard]] std::string spelling(std::int32_t token) const final {
    return alphabet().spellings[token];
  }
  [[nodiscard]] Footprint footprint(Part part) const final;
  [[nodiscard]] std::unique_ptr<Decoder> load_decoder(const nn::Context& context,
                                                      const DecoderOptions& options) const final;

 private:
  search::CtcSteering steering_;
};

}  // namespace pinna::runner
