#pragma once

#include "runner/family.hpp"

namespace pinna::loader {

/// A placeholder for the speech model, when only diarization is run.
class NoSpeechModel final : public runner::Family {
 public:
  NoSpeechModel() : Family({}) {}

  [[noreturn]] static void refuse() {
    fail(ErrorCode::invalid_argument, "the model is \"", kNoSpeechModel,
         "\", so only speakers can be found");
  }

  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return capabilities_;
  }
  [[nodiscard]] hub::Shape output_shape(std::int64_t /*samples*/) const override { refuse(); }
  [[nodiscard]] std::string spelling(std::int32_t /*token*/) const override { refuse(); }
  [[nodiscard]] runner::Footprint footprint(Part /*part*/) const override { return {}; }
  [[nodiscard]] std::unique_ptr<runner::Encoder> load_encoder(
      const nn::Context& /*context*/, const runner::EncoderOptions& /*options*/) const override {
    refuse();
  }
  [[nodiscard]] std::unique_ptr<runner::Decoder> load_decoder(
      const nn::Context& /*context*/, const runner::DecoderOptions& /*options*/) const override {
    refuse();
  }

 private:
  inference::Capabilities capabilities_{"no speech model", inference::kDiarizationWindows};
};

}  // namespace pinna::loader
