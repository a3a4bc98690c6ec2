#pragma once

// What a model family supplies. Scopes, batching and output are not its business.

#include <memory>
#include <span>
#include <vector>

#include "engine/model.hpp"
#include "nn/context.hpp"
#include "runner/footprint.hpp"

namespace pinna::runner {

using Windows = std::span<const engine::Window* const>;

struct Encoded {
  at::Tensor states;                  ///< [window, frame, width], padded.
  std::vector<std::int64_t> lengths;  ///< The true frames of each window.
};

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
  [[nodiscard]] virtual Footprint footprint(Part part) const = 0;

  /// Each reads only its own part's weights.
  [[nodiscard]] virtual std::unique_ptr<Encoder> load_encoder(const nn::Context& context) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Decoder> load_decoder(
      const nn::Context& context, const DecoderOptions& options) const = 0;
};

}  // namespace pinna::runner
