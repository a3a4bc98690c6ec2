#include <algorithm>
#include <pinna/pinna.hpp>

#include "cli/subcommand.hpp"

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

class DevicesCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    auto* check =
        app.add_flag("--check", checks_, "Test each kind of layer on each device against the CPU");
    app.add_option("--device", device_, "Test only this device")->type_name("DEVICE")->needs(check);
  }

  Status run(const CLI::App& /*app*/, Console& console) override {
    for (const std::string& reason : pinna::why_gpus_are_unused()) console.warn(reason);
    if (!checks_) {
      for (const pinna::DeviceInfo& info : pinna::list_devices()) {
        console.print(info.device.name() + '\t' + info.description + '\t' + memory_of(info) + '\n');
      }
      return Status::complete;
    }
    bool all_passed = true;
    for (const pinna::Device& device : devices_to_check(device_)) {
      for (const pinna::DeviceCheck& check : pinna::check_device(device)) {
        console.print(device.name() + (check.passed ? "\tpassed\t" : "\tFAILED\t") + check.name +
                      '\t' + check.detail + '\n');
        all_passed = all_passed && check.passed;
      }
    }
    return all_passed ? Status::complete : Status::failed;
  }

 private:
  bool checks_ = false;
  std::string device_ = "auto";
};

}  // namespace

std::unique_ptr<Subcommand> make_devices() {
  return std::make_unique<DevicesCommand>();
}

}  // namespace cli
