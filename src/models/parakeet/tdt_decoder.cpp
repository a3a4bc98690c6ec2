#include "models/parakeet/tdt_decoder.hpp"

#include <array>
#include <set>

#include "models/parakeet/batch_decoder.hpp"
#include "models/parakeet/beam_decoder.hpp"

namespace pinna::parakeet {
namespace {

class TdtDecoder final : public runner::Decoder {
 public:
  TdtDecoder(const Config& config, const nn::Weights& weights, nn::GraphUse& graphs)
      : network_(config, weights),
        ways_{{{make_batch_decoder(config, network_, graphs)},
               {make_beam_decoder(config, network_)}}} {}

  void set_batch_size(std::size_t size) override { ways_[kLooped].decoder->set_batch_size(size); }

  void admit(const nn::Context& context, runner::Windows windows,
             const runner::Encoded& encoded) override {
    const auto way_of = [&](const inference::Window* window) {
      return context.is_accelerated() && window->options.is_greedy() ? kLooped : kStepwise;
    };
    for (const std::size_t way : {kLooped, kStepwise}) {
      std::vector<const inference::Window*> own;
      std::vector<std::int64_t> places;
      runner::Encoded part{encoded.states, {}};
      for (std::int64_t i = 0; i < std::ssize(windows); ++i) {
        if (way_of(windows[i]) != way) continue;
        own.push_back(windows[i]);
        places.push_back(i);
        part.lengths.push_back(encoded.lengths[i]);
      }
      if (own.empty()) continue;
      if (own.size() < windows.size())
        part.states = part.states.index_select(0, context.upload(places));
      ways_.at(way).windows.insert(own.begin(), own.end());
      ways_.at(way).decoder->admit(context, own, part);
    }
  }

  inference::StepReport step(const nn::Context& context) override {
    inference::StepReport report;
    for (auto& [decoder, windows] : ways_) {
      if (windows.empty()) continue;
      for (auto& finished : decoder->step(context).finished) {
        windows.erase(finished.first);
        report.finished.push_back(std::move(finished));
      }
    }
    return report;
  }

  void drop(const inference::Window* window) override {
    for (auto& [decoder, windows] : ways_) {
      if (windows.erase(window) > 0) decoder->drop(window);
    }
  }

  void clear() override {
    for (auto& [decoder, windows] : ways_) {
      decoder->clear();
      windows.clear();
    }
  }

 private:
  struct Way {
    std::unique_ptr<runner::Decoder> decoder;
    std::set<const inference::Window*> windows = {};
  };

  static constexpr std::size_t kLooped = 0;
  static constexpr std::size_t kStepwise = 1;

  DecoderNetwork network_;
  std::array<Way, 2> ways_;
};

}  // namespace

std::unique_ptr<runner::Decoder> make_tdt_decoder(const Config& config, const nn::Weights& weights,
                                                  nn::GraphUse& graphs) {
  return std::make_unique<TdtDecoder>(config, weights, graphs);
}

}  // namespace pinna::parakeet
