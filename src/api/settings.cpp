#include "api/settings.hpp"

#include <algorithm>
#include <set>

#include "api/models.hpp"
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

bool has_neural_lm(const ModelOptions& options) {
  return !options.lm.empty() && !is_ngram_file(options.lm);
}

std::optional<Device> own_device(const std::string& name) {
  return name.empty() ? std::nullopt : std::optional(resolve_device(name));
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
  check_count("interleave", options.interleave, 1);
  const auto encoder = own_device(options.encoder_device);
  const auto decoder = own_device(options.decoder_device);
  const auto lm = own_device(options.lm_device);
  if ((encoder || decoder || lm) && options.device.find(',') != std::string::npos) {
    fail(ErrorCode::invalid_argument, "a list of devices holds whole replicas, so it cannot be ",
         "combined with a device for one part");
  }
  if (encoder && decoder && options.device != "auto" && Device::parse(options.device) != *encoder) {
    fail(ErrorCode::invalid_argument, "the device ", options.device,
         " would be unused, since the encoder and the decoder each have their own");
  }
  if (lm && !has_neural_lm(options) && (options.lm.empty() || !lm->is_cpu())) {
    fail(ErrorCode::invalid_argument,
         "lm_device is for a neural language model; an n-gram model runs on the CPU");
  }

  // With "auto", a part that is placed keeps the others with it, so that no other device is
  // touched.
  const auto placed = encoder ? encoder : decoder;
  std::vector<runner::RunnerOptions> replicas;
  for (const Device& device : placed && (options.device == "auto" || (encoder && decoder))
                                  ? std::vector{*placed}
                                  : resolve_list(options.device)) {
    const Device decodes = decoder.value_or(device);
    const auto& replica = replicas.emplace_back(
        runner::RunnerOptions{.devices = {encoder.value_or(device), decodes,
                                          has_neural_lm(options) ? lm.value_or(decodes) : decodes},
                              .precision = options.precision,
                              .threads = options.threads > 0 ? options.threads : usable_cores(),
                              .memory_limit = options.memory_limit,
                              .graphs = options.graphs,
                              .staged = options.staged});
    for (const Device& used : replica.devices) runner::resolve_precision(options.precision, used);
  }
  return replicas;
}

std::size_t staged_bytes(const ModelOptions& options) {
  constexpr std::size_t kMost = 1U << 30U;
  if (!options.staged) return 0;
  return options.memory_limit == 0 ? kMost
                                   : std::clamp<std::size_t>(options.memory_limit / 8, 1, kMost);
}

ModelOptions in_effect(ModelOptions options, const std::vector<runner::RunnerOptions>& replicas) {
  std::vector<std::string> names;
  std::set<Precision> precisions;
  for (const auto& replica : replicas) {
    names.push_back(replica.device_of(Part::encoder).name());
    for (const Device& device : replica.devices) {
      precisions.insert(runner::resolve_precision(replica.precision, device));
    }
  }
  const auto& [encoder, decoder, lm] = replicas.front().devices;
  options.device = join(names, ",");
  options.encoder_device = encoder != decoder ? encoder.name() : "";
  options.decoder_device = encoder != decoder ? decoder.name() : "";
  options.lm_device = has_neural_lm(options) && lm != decoder ? lm.name() : "";
  if (precisions.size() == 1) options.precision = *precisions.begin();
  options.threads = replicas.front().threads;
  return options;
}

void log_options(const ModelOptions& options) {
  const std::string place =
      options.encoder_device.empty()
          ? concat("device ", options.device)
          : concat("encoder on ", options.encoder_device, ", decoder on ", options.decoder_device);
  const bool int8 = options.precision == Precision::int8;
  log(LogLevel::info, "model ", options.model, ", ", place,
      options.lm.empty() ? "" : ", language model " + options.lm,
      options.lm_device.empty() ? "" : " on " + options.lm_device, ", precision ",
      to_string(options.precision), int8 ? concat(" (", to_string(kernels::chosen_isa()), ')') : "",
      ", batch size ", options.batch_size, ", threads ", options.threads,
      options.memory_limit > 0 ? ", memory limit " + mebibytes(options.memory_limit) : "",
      options.staged ? ", staged" : "", options.graphs ? ", graphs" : "");
}

}  // namespace pinna::api
