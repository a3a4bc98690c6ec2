#pragma once

#include <array>
#include <memory>
#include <set>

#include "runner/family.hpp"

namespace pinna::runner {

/// Divides windows between two decoders. On an accelerator, where each wait for the device is
/// costly, greedy windows go to one that takes many steps without the host. All other windows go to
/// one that consults the host's search at each step.
class TwoPathDecoder : public Decoder {
 public:
  TwoPathDecoder(std::unique_ptr<Decoder> on_device, std::unique_ptr<Decoder> stepwise)
      : paths_{{{std::move(on_device)}, {std::move(stepwise)}}} {}

  void set_batch_size(std::size_t size) override;
  void admit(const nn::Context& context, Windows windows, const Encoded& encoded) override;
  inference::StepReport step(const nn::Context& context) override;
  void drop(const inference::Window* window) override;
  void clear() override;

 private:
  struct Path {
    std::unique_ptr<Decoder> decoder;
    std::set<const inference::Window*> windows = {};
  };

  std::array<Path, 2> paths_;
};

}  // namespace pinna::runner
