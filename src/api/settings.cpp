#include "api/settings.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/host.hpp"
#include "base/log.hpp"
#include "base/range.hpp"
#include "device/torch_device.hpp"
#include "kernels/cpu.hpp"

namespace pinna::api {
namespace {

constexpr int kLargestCount = 1024;

std::vector<Device> resolve_list(const std::string& names) {
  if (names == "auto") return {resolve_device(names)};
  std::vector<Device> devices;
  for (const std::string& name : split_list(names)) {
    const Device device = Device::parse(name);
    if (std::ranges::count(devices, device) > 0) {
      fail(ErrorCode::invalid_argument, "the device ", device.name(), " is listed twice");
    }
    devices.push_back(device);
  }
  return devices;
}

}  // namespace

void check_count(const char* name, int value, int least) {
  check_range(name, value, least, kLargestCount);
}

Device resolve_device(const std::string& name) {
  return name == "auto" ? device::best_device() : Device::parse(name);
}

std::vector<runner::RunnerOptions> plan_replicas(const ModelOptions& options) {
  check_count("batch_size", options.batch_size, 1);
  check_count("threads", options.threads, 0);
  const bool has_encoder = !options.encoder_device.empty();
  const bool has_decoder = !options.decoder_device.empty();
  if ((has_encoder || has_decoder) && options.device.find(',') != std::string::npos) {
    fail(ErrorCode::invalid_argument, "a list of devices holds whole replicas, so it cannot be ",
         "combined with an encoder or decoder device");
  }
  const bool placed = has_encoder && has_decoder;
  if (placed && options.device != "auto" &&
      Device::parse(options.device) != resolve_device(options.encoder_device)) {
    fail(ErrorCode::invalid_argument, "the device ", options.device,
         " would be unused, since the encoder and the decoder each have their own");
  }

  std::vector<runner::RunnerOptions> replicas;
  for (const Device& device : resolve_list(placed ? "cpu" : options.device)) {
    const auto& replica = replicas.emplace_back(runner::RunnerOptions{
        .encoder_device = has_encoder ? resolve_device(options.encoder_device) : device,
        .decoder_device = has_decoder ? resolve_device(options.decoder_device) : device,
        .precision = options.precision,
        .threads = options.threads > 0 ? options.threads : usable_cores(),
        .memory_limit = options.memory_limit,
        .graphs = options.graphs});
    runner::resolve_precision(options.precision, replica.encoder_device);
    runner::resolve_precision(options.precision, replica.decoder_device);
  }
  return replicas;
}

ModelOptions in_effect(ModelOptions options, const std::vector<runner::RunnerOptions>& replicas) {
  std::vector<std::string> names;
  std::set<Precision> precisions;
  for (const auto& replica : replicas) {
    names.push_back(replica.encoder_device.name());
    precisions.insert(runner::resolve_precision(replica.precision, replica.encoder_device));
    precisions.insert(runner::resolve_precision(replica.precision, replica.decoder_device));
  }
  const auto& first = replicas.front();
  const bool apart = first.encoder_device != first.decoder_device;
  options.device = join(names, ",");
  options.encoder_device = apart ? first.encoder_device.name() : "";
  options.decoder_device = apart ? first.decoder_device.name() : "";
  if (precisions.size() == 1) options.precision = *precisions.begin();
  options.threads = first.threads;
  return options;
}

void log_options(const ModelOptions& options) {
  const std::string place =
      options.encoder_device.empty()
          ? concat("device ", options.device)
          : concat("encoder on ", options.encoder_device, ", decoder on ", options.decoder_device);
  const bool int8 = options.precision == Precision::int8;
  log(LogLevel::info, "model ", options.model, ", ", place, ", precision ",
      to_string(options.precision), int8 ? concat(" (", to_string(kernels::chosen_isa()), ')') : "",
      ", batch size ", options.batch_size, ", threads ", options.threads,
      options.memory_limit > 0 ? ", memory limit " + mebibytes(options.memory_limit) : "");
}

}  // namespace pinna::api
