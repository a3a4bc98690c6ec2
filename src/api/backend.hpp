#pragma once

#include <string>
#include <vector>

#include "engine/scheduler.hpp"
#include "hub/safetensors.hpp"
#include "inference/window_options.hpp"

namespace pinna::api {

/// The models behind a `Transcriber`, and their devices. src/loader has the real backend; the tests
/// and the host-side benchmark have fakes. Thread-safe.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual const inference::Model& model() const = 0;
  [[nodiscard]] virtual inference::LanguageModels language_models() const { return {}; }
  [[nodiscard]] virtual speakers::Traits speaker_traits() const { return {}; }

  /// One factory for each replica.
  [[nodiscard]] virtual std::vector<engine::RunnerFactory> runners() const = 0;

  /// The options, with the automatic choices resolved.
  [[nodiscard]] virtual ModelOptions options() const = 0;
  /// The precisions of all the devices, such as "f16+int8".
  [[nodiscard]] virtual std::string precisions() const {
    return std::string(to_string(options().precision));
  }
  [[nodiscard]] virtual DeviceMemory memory(const Device& device) const { return {device}; }

  /// Fingerprints of the speech model's config and weights. Weights that are not on disk get an
  /// empty one.
  [[nodiscard]] virtual hub::Metadata fingerprints() const { return {}; }
  /// A fingerprint of the model's settings outside its config. It is separate from `fingerprints`
  /// because version 1 corpus jobs and encoded files lack it.
  [[nodiscard]] virtual std::string tuning() const { return {}; }
  /// Bytes that identify the language model or a speaker model, for fingerprinting.
  [[nodiscard]] virtual std::string identifying_bytes(Part /*part*/) const { return {}; }

  /// Downloads a part's weights if they were skipped at load time. Call it before using the part.
  virtual void fetch(Part /*part*/) const {}
  /// Called on the runner's thread. Throws `invalid_argument` for a part that cannot be moved.
  virtual void move(inference::Runner& runner, Part part, const Device& device) {
    runner.move(part, device);
  }
};

}  // namespace pinna::api
