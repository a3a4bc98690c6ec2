#include "loader/placement.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/host.hpp"
#include "base/log.hpp"
#include "device/torch_device.hpp"
#include "kernels/cpu.hpp"
#include "loader/families.hpp"
#include "options/check.hpp"
#include "runner/budget.hpp"

namespace pinna::loader {
namespace {

using Placed = inference::PerPart<std::optional<Device>>;

std::vector<Device> resolve_list(const std::string& names) {
  if (names == "auto") return {device::resolve(names)};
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

Placed own_devices(const ModelOptions& options) {
  Placed placed;
  for (const inference::PartInfo& part : inference::kParts) {
    const std::string& name = options.*part.device;
    if (name.empty()) continue;
    if (options.device.find(',') != std::string::npos) {
      fail(ErrorCode::invalid_argument, "a list of devices holds whole replicas, so it cannot be ",
           "combined with a device for one part");
    }
    placed[part.part] = device::resolve(name);
  }
  if (const auto& lm = placed[Part::language_model];
      lm && !has_neural_lm(options) && (options.lm.empty() || !lm->is_cpu())) {
    fail(ErrorCode::invalid_argument,
         "lm_device is for a neural language model; an n-gram model runs on the CPU");
  }
  if (placed[Part::segmentation_model] && options.segmentation_model.empty()) {
    fail(ErrorCode::invalid_argument,
         "segmentation_device has no effect without a segmentation model");
  }
  if (placed[Part::aligner] && options.aligner.empty()) {
    fail(ErrorCode::invalid_argument, "aligner_device has no effect without an aligner");
  }
  if (!has_neural_lm(options)) placed[Part::language_model].reset();
  return placed;
}

// With "auto", the other parts join an explicitly placed one, so that no other device is touched.
std::vector<Device> shared_devices(const ModelOptions& options, const Placed& placed) {
  const auto& encoder = placed[Part::encoder];
  const auto& decoder = placed[Part::decoder];
  if (options.device == "auto" && (encoder || decoder)) return {encoder ? *encoder : *decoder};
  if (encoder && decoder && Device::parse(options.device) != *encoder) {
    fail(ErrorCode::invalid_argument, "the device ", options.device,
         " would be unused, since the encoder and the decoder each have their own");
  }
  return resolve_list(options.device);
}

runner::Graphs graphs_of(const ModelOptions& options) {
  if (options.graphs) return runner::Graphs::required;
  return options.no_graphs ? runner::Graphs::never : runner::Graphs::where_possible;
}

}  // namespace

std::vector<runner::RunnerOptions> plan_replicas(const ModelOptions& options) {
  options::check(options);
  const Placed placed = own_devices(options);
  std::vector<runner::RunnerOptions> replicas;
  for (const Device& shared : shared_devices(options, placed)) {
    runner::RunnerOptions replica{.precision = options.precision,
                                  .threads = options.threads > 0 ? options.threads : own_cores(),
                                  .memory_limit = options.memory_limit,
                                  .batch_size = static_cast<std::size_t>(options.batch_size),
                                  .graphs = graphs_of(options),
                                  .staged = options.staged,
                                  .weight_cache = packing::CacheFolder::named(
                                      options.weight_cache, options.weight_cache_size),
                                  .full_frames = options.full_frames};
    for (const inference::PartInfo& part : inference::kParts) {
      replica.devices[part.part] =
          placed[part.part].value_or(part.follows ? replica.devices[*part.follows] : shared);
      runner::resolve_precision(options.precision, replica.devices[part.part]);
      device::require_support(replica.devices[part.part], options.precision);
    }
    replicas.push_back(std::move(replica));
  }
  return replicas;
}

std::set<std::string_view> precisions_of(const std::vector<runner::RunnerOptions>& replicas) {
  std::set<std::string_view> names;
  for (const auto& replica : replicas) {
    for (const Device& device : replica.devices.values) {
      names.insert(to_string(runner::resolve_precision(replica.precision, device)));
    }
  }
  return names;
}

ModelOptions in_effect(ModelOptions options, const std::vector<runner::RunnerOptions>& replicas) {
  std::vector<std::string> names;
  names.reserve(replicas.size());
  for (const auto& replica : replicas) names.push_back(replica.devices[Part::encoder].name());
  options.device = join(names, ",");
  const auto& devices = replicas.front().devices;
  const bool is_split = devices[Part::encoder] != devices[Part::decoder];
  for (const inference::PartInfo& part : inference::kParts) {
    const bool is_apart = part.follows ? devices[part.part] != devices[*part.follows] : is_split;
    options.*part.device = is_apart ? devices[part.part].name() : "";
  }
  if (!has_neural_lm(options)) options.lm_device.clear();
  if (options.segmentation_model.empty()) options.segmentation_device.clear();
  if (options.aligner.empty()) options.aligner_device.clear();
  if (precisions_of(replicas).size() == 1) {
    options.precision = runner::resolve_precision(options.precision, devices[Part::encoder]);
  }
  options.threads = replicas.front().threads;
  options.batch_size = static_cast<int>(
      std::ranges::max(replicas, {}, &runner::RunnerOptions::batch_size).batch_size);
  return options;
}

void log_options(const ModelOptions& options) {
  if (options.model == kNoSpeechModel) {
    return log(LogLevel::info, "speaker model ",
               options.speaker_model.empty() ? "built in" : options.speaker_model, ", device ",
               options.speaker_device.empty() ? options.device : options.speaker_device,
               ", threads ", options.threads);
  }
  const std::string place =
      options.encoder_device.empty()
          ? concat("device ", options.device)
          : concat("encoder on ", options.encoder_device, ", decoder on ", options.decoder_device);
  const bool has_isa = runner::is_quantized(options.precision);
  log(LogLevel::info, "model ", options.model, ", ", place,
      options.lm.empty() ? "" : ", language model " + options.lm,
      options.lm_device.empty() ? "" : " on " + options.lm_device,
      options.aligner.empty() ? "" : ", aligner " + options.aligner,
      options.aligner_device.empty() ? "" : " on " + options.aligner_device, ", precision ",
      to_string(options.precision),
      has_isa ? concat(" (", to_string(kernels::chosen_isa()), ')') : "", ", batch size ",
      options.batch_size, ", threads ", options.threads,
      options.memory_limit > 0 ? ", memory limit " + mebibytes(options.memory_limit) : "",
      options.staged ? ", staged" : "", options.graphs ? ", graphs" : "",
      options.no_graphs ? ", no graphs" : "", options.full_frames ? ", full frames" : "");
}

}  // namespace pinna::loader
