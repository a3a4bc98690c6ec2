// A small computation with fixed inputs for each kind of layer, used to compare devices.

#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "nn/context.hpp"

namespace pinna::loader {

struct LayerProbe {
  std::string_view name;
  std::vector<float> (*run)(const nn::Context& context);
};

std::span<const LayerProbe> layer_probes();

/// Runs several steps of a recurrence, as a graph if the device allows. Throws if capture fails.
std::vector<float> probe_graph(const nn::Context& context);

}  // namespace pinna::loader
