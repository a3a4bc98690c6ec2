#include "models/parakeet/tdt_decoder.hpp"

#include "models/parakeet/batch_decoder.hpp"
#include "models/parakeet/beam_decoder.hpp"
#include "runner/two_path_decoder.hpp"

namespace pinna::parakeet {
namespace {

// The network is a base class so that it is built before the two decoders that share it.
class TdtDecoder final : DecoderNetwork, public runner::TwoPathDecoder {
 public:
  TdtDecoder(const Config& config, const nn::Weights& weights, nn::GraphState& graphs)
      : DecoderNetwork(config, weights),
        TwoPathDecoder(make_batch_decoder(config, *this, graphs),
                       make_beam_decoder(config, *this)) {}
};

}  // namespace

std::unique_ptr<runner::Decoder> make_tdt_decoder(const Config& config, const nn::Weights& weights,
                                                  nn::GraphState& graphs) {
  return std::make_unique<TdtDecoder>(config, weights, graphs);
}

}  // namespace pinna::parakeet
