#include "server/metrics.hpp"

#include <algorithm>
#include <sstream>

namespace server {
namespace {

class Exposition {
 public:
  Exposition() { text.precision(12); }

  Exposition& metric(const char* name, const char* type, const char* help) {
    name_ = name;
    text << "# HELP " << name << ' ' << help << "\n# TYPE " << name << ' ' << type << '\n';
    return *this;
  }

  void value(auto number, const char* suffix = "") {
    text << name_ << suffix << ' ' << number << '\n';
  }

  void value(auto number, const char* suffix, const char* label, const auto& of) {
    text << name_ << suffix << '{' << label << "=\"" << of << "\"} " << number << '\n';
  }

  std::ostringstream text;

 private:
  const char* name_ = "";
};

pinna::Statistics combined(std::span<const ModelReport> models) {
  pinna::Statistics all;
  for (const ModelReport& model : models) {
    std::ranges::copy(model.statistics.replicas, std::back_inserter(all.replicas));
    // Each model reports the whole process's memory.
    for (const pinna::DeviceMemory& memory : model.statistics.memory) {
      if (std::ranges::count(all.memory, memory.device, &pinna::DeviceMemory::device) == 0)
        all.memory.push_back(memory);
    }
  }
  return all;
}

// A model that is a folder may have any name.
std::string as_label(std::string_view name) {
  std::string label;
  for (const char letter : name) {
    if (letter == '"' || letter == '\\' || letter == '\n') label += '\\';
    label += letter == '\n' ? 'n' : letter;
  }
  return label;
}

void describe_models(Exposition& out, std::span<const ModelReport> models) {
  using Status = ModelPool::Status;
  const auto each = [&](const char* name, const char* type, const char* help, auto member) {
    out.metric(name, type, help);
    for (const ModelReport& model : models)
      out.value(model.status.*member, "", "model", as_label(model.name));
  };
  each("pinna_model_loaded", "gauge", "1 if the model is in memory.", &Status::is_loaded);
  each("pinna_model_requests_in_hand", "gauge", "Requests that use it.", &Status::users);
  each("pinna_model_requests_waiting", "gauge", "Requests that wait for room.", &Status::waiting);
  each("pinna_model_loads_total", "counter", "Times that it was loaded.", &Status::loads);
  each("pinna_model_evictions_total", "counter", "Times that it made room.", &Status::evictions);
}

void describe_replicas(Exposition& out, const pinna::Statistics& statistics) {
  std::size_t windows = 0;
  std::size_t failed = 0;
  std::map<std::size_t, std::size_t> steps;
  for (const auto& replica : statistics.replicas) {
    windows += replica.windows;
    failed += replica.failed_batches;
    for (const auto& [size, count] : replica.batch_sizes) steps[size] += count;
  }
  const auto is_loaded = [](const auto& replica) { return replica.encoder.has_value(); };
  out.metric("pinna_replicas_loaded", "gauge", "Copies of the models in memory.")
      .value(std::ranges::count_if(statistics.replicas, is_loaded));
  const auto has_failed = [](const auto& replica) { return !replica.fault.empty(); };
  out.metric("pinna_replicas_failed", "gauge", "Copies whose device has stopped working.")
      .value(std::ranges::count_if(statistics.replicas, has_failed));
  out.metric("pinna_windows_total", "counter", "Windows of up to 30 s transcribed.").value(windows);
  out.metric("pinna_failed_batches_total", "counter", "Batches that were halved and tried again.")
      .value(failed);
  out.metric("pinna_steps_total", "counter", "Decoder steps, by the windows that shared them.");
  for (const auto& [size, count] : steps) out.value(count, "", "batch_size", size);
  out.metric("pinna_memory_bytes", "gauge", "Memory held on each device.");
  for (const auto& memory : statistics.memory) {
    out.value(memory.reserved_bytes, "", "device", memory.device.name());
  }
}

}  // namespace

void Metrics::count(int status, double seconds, double audio_seconds) {
  const std::scoped_lock lock(mutex_);
  ++by_status_[status];
  if (status != 200) return;
  for (std::size_t i = 0; i < kBounds.size(); ++i)
    within_.at(i) += seconds <= kBounds.at(i) ? 1 : 0;
  seconds_ += seconds;
  audio_seconds_ += audio_seconds;
}

std::string Metrics::text(int active, std::span<const ModelReport> models) const {
  const std::scoped_lock lock(mutex_);
  Exposition out;
  out.metric("pinna_requests_total", "counter", "Audio requests; 499 is a client that left.");
  for (const auto& [status, count] : by_status_) out.value(count, "", "status", status);
  out.metric("pinna_requests_in_hand", "gauge", "Being uploaded, queued or transcribed.")
      .value(active);
  out.metric("pinna_audio_seconds_total", "counter", "Audio transcribed.").value(audio_seconds_);
  out.metric("pinna_request_seconds", "histogram", "Time taken by successful requests.");
  for (std::size_t i = 0; i < kBounds.size(); ++i)
    out.value(within_.at(i), "_bucket", "le", kBounds.at(i));
  out.value(by_status_.at(200), "_bucket", "le", "+Inf");
  out.value(seconds_, "_sum");
  out.value(by_status_.at(200), "_count");
  describe_replicas(out, combined(models));
  describe_models(out, models);
  return std::move(out.text).str();
}

}  // namespace server
