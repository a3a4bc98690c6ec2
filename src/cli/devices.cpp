#include "cli/devices.hpp"

#include <algorithm>

namespace cli {
namespace {

std::string memory_of(const pinna::DeviceInfo& info) {
  if (!info.free_bytes || !info.total_bytes) return {};
  return std::to_string(*info.free_bytes >> 20U) + " of " +
         std::to_string(*info.total_bytes >> 20U) + " MiB free";
}

std::vector<pinna::Device> devices_to_check(const std::string& asked) {
  if (asked != "auto") return {pinna::Device::parse(asked)};
  std::vector<pinna::Device> devices;
  for (const pinna::DeviceInfo& info : pinna::list_devices()) devices.push_back(info.device);
  // A stray context appears on the first GPU, which must not have one of its own by then.
  std::reverse(devices.begin() + 1, devices.end());
  return devices;
}

}  // namespace

bool show_devices(const Arguments& arguments, Console& console) {
  for (const std::string& reason : pinna::why_gpus_are_unused()) console.say("warning: " + reason);
  if (!arguments.checks_devices) {
    for (const pinna::DeviceInfo& info : pinna::list_devices()) {
      console.print(info.device.name() + '\t' + info.description + '\t' + memory_of(info) + '\n');
    }
    return true;
  }
  bool all_passed = true;
  for (const pinna::Device& device : devices_to_check(arguments.model.device)) {
    for (const pinna::DeviceCheck& check : pinna::check_device(device)) {
      console.print(device.name() + (check.passed ? "\tpassed\t" : "\tFAILED\t") + check.name +
                    '\t' + check.detail + '\n');
      all_passed = all_passed && check.passed;
    }
  }
  return all_passed;
}

}  // namespace cli
