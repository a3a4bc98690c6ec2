#include "nn/replays.hpp"

namespace pinna::nn {

at::Tensor Replays::run(const Context& context, const Shape& shape,
                        std::span<const std::int64_t> numbers, const Work& work) {
  Recorded& recorded = recorded_[shape];
  // The first run is a plain one: libraries set themselves up in it, which a capture forbids.
  if (!recorded.numbers.defined()) {
    recorded.numbers = context.upload(numbers);
    return work(recorded.numbers);
  }
  recorded.numbers.copy_(context.upload(numbers));
  if (!recorded.graph) {
    recorded.graph =
        device::capture(context.scope(), [&] { recorded.output = work(recorded.numbers); });
  }
  recorded.graph->replay();
  return recorded.output;
}

}  // namespace pinna::nn
