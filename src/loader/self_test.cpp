#include <ATen/Context.h>

#include <cmath>
#include <iomanip>

#include "device/graph.hpp"
#include "device/scoped.hpp"
#include "device/torch_device.hpp"
#include "loader/layer_probes.hpp"
#include "runner/staged_runner.hpp"

namespace pinna {
namespace loader {
namespace {

std::vector<float> run_on(const Device& device, Precision precision, const LayerProbe& probe) {
  device::require_support(device, precision);
  kernels::Cpu cpu(kernels::chosen_isa(), 1);
  return device::within(device, Stream::own, [&](const DeviceScope& scope) {
    return probe.run(
        {scope, runner::scalar_type(precision), precision == Precision::int8 ? &cpu : nullptr});
  });
}

// The L2 norm of the difference, relative to that of `expected`.
double relative_error(const std::vector<float>& actual, const std::vector<float>& expected) {
  if (actual.size() != expected.size()) return 1;
  double difference = 0;
  double whole = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    difference += std::pow(actual[i] - expected[i], 2);
    whole += std::pow(expected[i], 2);
  }
  return std::sqrt(difference / whole);
}

// The f32 tolerance allows for cuDNN, which may multiply in TF32, with ten bits of mantissa.
double tolerance_of(Precision precision) {
  if (precision == Precision::f32) return 2e-3;
  return precision == Precision::f16 ? 1e-2 : 5e-2;
}

DeviceCheck compare(const Device& device, Precision precision, const LayerProbe& probe) {
  const std::string name = concat(probe.name, " in ", to_string(precision));
  try {
    const double error =
        relative_error(run_on(device, precision, probe), run_on(Device(), Precision::f32, probe));
    return {name, error <= tolerance_of(precision),
            concat("relative error ", std::setprecision(2), error)};
  } catch (const Error& error) {
    return {name, false, error.what()};
  }
}

std::vector<std::string> others_without_context(const Device& own) {
  std::vector<std::string> names;
  for (const DeviceInfo& other : list_devices()) {
    if (other.device.is_cpu() || other.device == own) continue;
    const c10::Device place = device::to_torch(other.device);
    const auto& hooks = at::globalContext().getAcceleratorHooksInterface(place.type());
    if (!hooks.hasPrimaryContext(place.index())) names.push_back(other.device.name());
  }
  return names;
}

DeviceCheck still_without_context(const Device& own, std::vector<std::string> before) {
  const std::vector<std::string> now = others_without_context(own);
  std::erase_if(before, [&](const auto& name) { return std::ranges::count(now, name) > 0; });
  if (!before.empty()) return {"other devices", false, "a context appeared on " + join(before)};
  return {"other devices", true, now.empty() ? "none to watch" : "no context on " + join(now)};
}

}  // namespace
}  // namespace loader

std::vector<DeviceCheck> check_device(const Device& device) {
  using namespace loader;
  std::vector<std::string> untouched = others_without_context(device);
  const Precision default_precision = runner::resolve_precision(Precision::automatic, device);
  std::vector<DeviceCheck> checks;
  for (const LayerProbe& probe : layer_probes()) {
    if (!device.is_cpu() && default_precision != Precision::f32) {
      checks.push_back(compare(device, Precision::f32, probe));
    }
    checks.push_back(compare(device, default_precision, probe));
  }
  if (device::can_capture(device))
    checks.push_back(compare(device, default_precision, {"graph", probe_graph}));
  device::release_memory(device);
  checks.push_back(still_without_context(device, std::move(untouched)));
  return checks;
}

}  // namespace pinna
