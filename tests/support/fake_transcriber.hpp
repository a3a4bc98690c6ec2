#pragma once

#include <gmock/gmock.h>

#include "api/core.hpp"
#include "support/fake_residence.hpp"

namespace pinna::test {

/// Batches wait for their readers however slow the machine is, so no test depends on the clock.
inline constexpr std::chrono::hours kEndlessPatience{1};

/// How one of several fake models differs from the others.
struct FakeTraits {
  inference::Capabilities capabilities = FakeModel().own_capabilities;
  Residence* residence = nullptr;  ///< Without one, the model is always loaded.
};

/// The real `Transcriber` on the fake model. `script` and any residence must outlive it.
inline Transcriber fake_transcriber(Script& script, ModelOptions options,
                                    engine::QueueOptions queue = {.readers = 3},
                                    const FakeTraits& traits = {}) {
  class FakeBackend final : public api::Backend {
   public:
    FakeBackend(Script& script, ModelOptions options, const FakeTraits& traits)
        : script_(script), options_(std::move(options)), residence_(traits.residence) {
      model_.own_capabilities = traits.capabilities;
    }

    [[nodiscard]] const inference::Model& model() const override { return model_; }
    [[nodiscard]] std::vector<engine::RunnerFactory> runners() const override {
      return {[this]() -> std::unique_ptr<inference::Runner> {
        if (residence_ != nullptr) return std::make_unique<ResidentRunner>(script_, *residence_);
        return std::make_unique<FakeRunner>(script_);
      }};
    }
    [[nodiscard]] ModelOptions options() const override { return options_; }
    [[nodiscard]] hub::Metadata fingerprints() const override {
      return {{"model_config", options_.model}};
    }

   private:
    Script& script_;
    ModelOptions options_;
    Residence* residence_;
    FakeModel model_;
  };
  queue.patience = kEndlessPatience;
  return api::Access::transcriber(std::make_unique<FakeBackend>(script, std::move(options), traits),
                                  queue);
}

class WithFakeModel : public testing::Test {
 protected:
  Script script_;
  Transcriber transcriber_ = fake_transcriber(script_, {.model = "fake", .batch_size = 4});
  TranscribeOptions options_{.language = "en",
                             .vad = false};  ///< The numbers are no speech to a detector.
};

}  // namespace pinna::test
