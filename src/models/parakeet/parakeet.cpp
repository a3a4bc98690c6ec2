#include "models/parakeet/parakeet.hpp"

#include <algorithm>

#include "audio/source.hpp"
#include "models/parakeet/encoder.hpp"
#include "models/parakeet/label_loop.hpp"
#include "models/parakeet/tdt_decoder.hpp"
#include "nn/matrix.hpp"
#include "runner/ctc_family.hpp"
#include "search/transducer/steering.hpp"
#include "text/unicode.hpp"

namespace pinna::parakeet {
namespace {

// The head is not quantised: it is small, and its error would directly affect the choice of tokens.
nn::Linear load_head(const Config& config, const nn::Weights& weights) {
  const nn::Weights head = weights / (config.is_transducer() ? "encoder_projector" : "ctc_head");
  hub::Shape shape{config.output_width(), config.width};
  if (!config.is_transducer()) shape.push_back(1);
  return {weights.context(), head.matrix("weight", shape), head.values("bias", {shape[0]}),
          nn::Linear::Rounding::forbidden};
}

inference::Capabilities transducer_capabilities(inference::WindowLimits windows) {
  return {.name = "Parakeet TDT",
          .windows = windows,
          .options = {"beam_threshold", "graphs"},
          .search = {.max_beam = 64, .default_beam = 8, .fuses_ngrams = true},
          .live = {.keeps_context_across_pauses = true, .sure_probability = 0.95}};
}

inference::Capabilities capabilities_of(const Config& config) {
  const inference::WindowLimits windows{audio::kSampleRate / 10, kMaxWindowSamples};
  inference::Capabilities model = config.is_transducer()
                                      ? transducer_capabilities(windows)
                                      : runner::ctc_capabilities("Parakeet CTC", windows);
  // A vocabulary with byte-fallback pieces can spell any character.
  if (std::ranges::count(config.alphabet.spellings, "\xE3") == 0) {
    model.letters = text::lower_case(join(config.alphabet.spellings, ""));
  }
  return model;
}

// The code shared by the CTC and TDT models.
template <class Base>
class Parakeet : public Base {
 public:
  explicit Parakeet(const hub::ModelFolder& folder) : Base(folder), config_(folder) {}

  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return capabilities_;
  }

  [[nodiscard]] std::string tuning() const override { return config_.tuning(); }

  [[nodiscard]] hub::Shape output_shape(std::int64_t samples) const override {
    return {config_.frames(samples), config_.output_width()};
  }

  [[nodiscard]] bool joins_windows() const override { return true; }

  [[nodiscard]] std::unique_ptr<runner::Encoder> load_encoder(
      const nn::Context& context, const runner::EncoderOptions& /*options*/) const override {
    const nn::Weights weights(context, this->checkpoint());
    return make_encoder(config_, weights / "encoder", load_head(config_, weights));
  }

 protected:
  Config config_;

 private:
  inference::Capabilities capabilities_ = capabilities_of(config_);
};

class ParakeetCtc final : public Parakeet<runner::CtcFamily> {
 public:
  using Parakeet::Parakeet;

  [[nodiscard]] const search::Alphabet& alphabet() const override { return config_.alphabet; }
  [[nodiscard]] runner::Footprint encoder_footprint() const override {
    return footprint_of_encoder(config_);
  }
};

class ParakeetTdt final : public Parakeet<runner::Family> {
 public:
  using Parakeet::Parakeet;

  void steer(const TranscribeOptions& options, search::WindowOptions& window) const override {
    steering_.apply(options, window);
  }

  [[nodiscard]] std::vector<std::string> languages() const override {
    return steering_.languages();
  }

  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return std::string(config_.alphabet.spelling(token));
  }

  [[nodiscard]] runner::Footprint footprint(Part part) const override {
    if (part == Part::encoder) return footprint_of_encoder(config_);
    const std::int64_t width = config_.transducer.width;
    const std::int64_t tokens = std::ssize(config_.alphabet.spellings);
    const std::int64_t frames = config_.frames(kMaxWindowSamples);
    return {.weights = width * ((2 * tokens) + (((8 * config_.transducer.layers) + 1) * width)),
            .work_per_window = frames * width,
            .cache_per_row = (4 * frames * width) + (16 * tokens),
            .cache_per_beam = 16 * (tokens + (4 * width)),
            .accelerated = {.cache_per_row =
                                (4 * frames * width) + (8 * LabelLoop::kLookAhead * tokens)}};
  }

  [[nodiscard]] std::unique_ptr<runner::Decoder> load_decoder(
      const nn::Context& context, const runner::DecoderOptions& options) const override {
    return make_tdt_decoder(config_, {context, checkpoint()}, options.graphs);
  }

 private:
  // Ignores any adapter's update, which is too small to change a language's direction vector.
  [[nodiscard]] std::vector<float> joint_weights() const {
    const std::int64_t outputs =
        std::ssize(config_.alphabet.spellings) + std::ssize(config_.transducer.rules.durations);
    return nn::read_all(nn::stored_matrix(
        checkpoint().get("joint.head.weight", {outputs, config_.transducer.width})));
  }

  search::TransducerSteering steering_{config_.alphabet, [this] { return joint_weights(); },
                                       static_cast<std::size_t>(config_.transducer.width)};
};

}  // namespace

std::unique_ptr<runner::Family> open_ctc(const hub::ModelFolder& folder) {
  return std::make_unique<ParakeetCtc>(folder);
}

std::unique_ptr<runner::Family> open_tdt(const hub::ModelFolder& folder) {
  return std::make_unique<ParakeetTdt>(folder);
}

}  // namespace pinna::parakeet
