// The interface that a model family implements. It need not handle scopes, batching or output.

#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "audio/source.hpp"
#include "inference/model.hpp"
#include "nn/replays.hpp"
#include "nn/weights.hpp"
#include "runner/encoded.hpp"
#include "runner/footprint.hpp"
#include "runner/loaded_part.hpp"

namespace pinna::runner {

/// How many windows go through a memory-hungry front end at once.
inline std::size_t front_end_group(const nn::Context& context) {
  return context.is_accelerated() ? kFrontEndGroup : 1;
}

class Encoder : public LoadedPart {
 public:
  /// In a context with kernels there is one window at a time, unless the family `joins_windows`.
  [[nodiscard]] virtual Encoded encode(const nn::Context& context, Windows windows) const = 0;
};

/// Runs the network for the windows' searches, which are in src/search. The methods have the same
/// contracts as those of `inference::Runner`, and `clear` drops all rows.
class Decoder : public LoadedPart {
 public:
  virtual void set_batch_size(std::size_t /*size*/) {}
  virtual void admit(const nn::Context& context, Windows windows, const Encoded& encoded) = 0;
  virtual inference::StepReport step(const nn::Context& context) = 0;
  virtual void drop(const inference::Window* window) = 0;
};

struct EncoderOptions {
  bool full_frames = false;
};

struct DecoderOptions {
  int threads;
  nn::GraphState& graphs;  ///< It outlives the decoder.
};

class Family : public inference::Model {
 public:
  explicit Family(hub::ModelFolder folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const hub::ModelFolder& folder() const { return folder_; }
  /// Opened lazily, since a CTC model decodes without it.
  [[nodiscard]] const hub::Checkpoint& checkpoint() const {
    const std::scoped_lock lock(mutex_);
    return checkpoint_ ? *checkpoint_ : checkpoint_.emplace(folder_, tied_tensors());
  }
  /// The names of one tied tensor, which a checkpoint may store under only one of them.
  [[nodiscard]] virtual std::span<const char* const> tied_tensors() const { return {}; }

  /// The token spellings that go into the fingerprint of a model with CTC emissions. Stored files
  /// hold that fingerprint, so the spellings must never change.
  [[nodiscard]] virtual std::vector<std::string> stored_alphabet() const {
    return emission_spellings();
  }
  /// The settings outside config.json that affect the transcript, for the model's fingerprint.
  /// Empty for the models as they were published.
  [[nodiscard]] virtual std::string tuning() const { return {}; }
  /// Whether the checkpoint was published with a language model.
  [[nodiscard]] virtual bool has_own_language_model() const { return false; }

  [[nodiscard]] virtual Footprint footprint(Part part) const = 0;
  [[nodiscard]] virtual std::size_t largest_encoder_batch() const { return SIZE_MAX; }
  /// The automatic batch size on a CPU, if it differs from the usual one.
  [[nodiscard]] virtual std::optional<std::size_t> host_batch_size() const { return std::nullopt; }

  /// Whether the encoder takes several windows with kernels, so that short ones share its products.
  [[nodiscard]] virtual bool joins_windows() const { return false; }
  /// Each loader reads only the weights of its own part.
  [[nodiscard]] virtual std::unique_ptr<Encoder> load_encoder(
      const nn::Context& context, const EncoderOptions& options) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Decoder> load_decoder(
      const nn::Context& context, const DecoderOptions& options) const = 0;

 private:
  hub::ModelFolder folder_;
  mutable std::mutex mutex_;
  mutable std::optional<hub::Checkpoint> checkpoint_;
};

}  // namespace pinna::runner
