#pragma once

#include <string>
#include <vector>

#include "engine/scheduler.hpp"
#include "engine/window_options.hpp"
#include "hub/safetensors.hpp"

namespace pinna::api {

/// The models behind a `Transcriber`, and their devices. src/loader has the real one; the tests and
/// the benchmark of the host side have their own. Thread-safe.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual const engine::Model& model() const = 0;
  [[nodiscard]] virtual engine::LanguageModels language_models() const { return {}; }
  [[nodiscard]] virtual speakers::Traits speaker_traits() const { return {}; }

  /// One for each replica.
  [[nodiscard]] virtual std::vector<engine::RunnerFactory> runners() const = 0;

  /// With the automatic choices resolved.
  [[nodiscard]] virtual ModelOptions options() const = 0;
  /// Those of all its devices, as in "f16+int8".
  [[nodiscard]] virtual std::string precisions() const {
    return std::string(to_string(options().precision));
  }
  [[nodiscard]] virtual DeviceMemory memory(const Device& device) const { return {device}; }

  /// Of the speech model's config and weights. One is empty where the weights are not at hand.
  [[nodiscard]] virtual hub::Metadata fingerprints() const { return {}; }
  /// A fingerprint of the settings outside its config. It is apart from those above, because jobs
  /// and encoded files of version 1 lack it.
  [[nodiscard]] virtual std::string tuning() const { return {}; }
  /// Bytes that tell the language model, or one of the speaker models, from another.
  [[nodiscard]] virtual std::string sample_of(Part /*part*/) const { return {}; }

  /// Before a part is used: downloads its weights, if they were left out at first.
  virtual void fetch(Part /*part*/) const {}
  /// On the runner's thread. Throws `invalid_argument` for a part that cannot be moved.
  virtual void move(engine::Runner& runner, Part part, const Device& device) {
    runner.move(part, device);
  }
};

}  // namespace pinna::api
