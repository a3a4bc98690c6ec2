// What a model family supplies. Scopes, batching and output are not its business.

#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "engine/model.hpp"
#include "nn/weights.hpp"
#include "runner/encoded.hpp"
#include "runner/footprint.hpp"

namespace pinna::runner {

class Encoder {
 public:
  virtual ~Encoder() = default;
  /// In a context with kernels there is one window at a time.
  [[nodiscard]] virtual Encoded encode(const nn::Context& context, Windows windows) const = 0;
};

/// The members mean what those of `engine::Runner` do; `clear` drops all rows.
class Decoder {
 public:
  virtual ~Decoder() = default;
  virtual void admit(const nn::Context& context, Windows windows, const Encoded& encoded) = 0;
  virtual engine::StepReport step(const nn::Context& context) = 0;
  virtual void drop(const engine::Window* window) = 0;
  virtual void clear() = 0;
};

struct DecoderOptions {
  int threads = 1;
  bool graphs = false;

  void refuse_graphs() const {
    if (graphs) fail(ErrorCode::invalid_argument, "graphs are for Whisper's decoder only");
  }
};

class Family : public engine::Model {
 public:
  explicit Family(std::filesystem::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// Opened on first need, since a CTC model decodes without it.
  [[nodiscard]] const hub::Checkpoint& checkpoint() const {
    const std::scoped_lock lock(mutex_);
    return checkpoint_ ? *checkpoint_ : checkpoint_.emplace(folder_);
  }

  /// Its encoder gives CTC logits, and its search takes an n-gram model as it goes.
  [[nodiscard]] virtual bool is_ctc() const { return false; }
  /// Its encoder is told the language and whether to normalise, and its decoder is not.
  [[nodiscard]] virtual bool prompts_encoder() const { return false; }
  /// The frames and the width of the encoder's output for a window of this length.
  [[nodiscard]] virtual hub::Shape output_shape(std::int64_t samples) const = 0;
  [[nodiscard]] virtual Footprint footprint(Part part) const = 0;
  /// Each reads only its own part's weights.
  [[nodiscard]] virtual std::unique_ptr<Encoder> load_encoder(const nn::Context& context) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Decoder> load_decoder(
      const nn::Context& context, const DecoderOptions& options) const = 0;

 private:
  std::filesystem::path folder_;
  mutable std::mutex mutex_;
  mutable std::optional<hub::Checkpoint> checkpoint_;
};

}  // namespace pinna::runner
