#include "sim/machine.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/graph.hpp"
#include "support/settings.hpp"

namespace pinna::sim {
namespace {

using test::setting;

// From a list such as "600M,2G", whose last size serves for the remaining devices.
std::size_t configured_capacity(std::size_t device) {
  std::istringstream list(setting("PINNA_SIM_MEMORY", "8G"));
  std::string size;
  for (std::size_t i = 0; i <= device && !list.eof(); ++i) std::getline(list, size, ',');
  return test::size_in_bytes(size);
}

// From "DEVICE:COUNT".
void configure_fault(const char* name, void (*arm)(int, std::size_t)) {
  const std::string value = setting(name, "");
  if (!value.empty()) arm(std::stoi(value), std::stoul(value.substr(value.find(':') + 1)));
}

struct Lifetime {
  Lifetime() noexcept try {
    machine().cards.resize(
        std::clamp(std::stoi(setting("PINNA_SIM_DEVICES", "4")), 0, kMostDevices));
    reset();
    configure_fault("PINNA_SIM_FAIL_ALLOCATION", fail_allocation);
    configure_fault("PINNA_SIM_BREAK", break_at_allocation);
  } catch (const std::exception&) {
    std::fputs("pinna_sim: a PINNA_SIM_* variable is malformed; see docs/testing-devices.md\n",
               stderr);
    std::_Exit(2);
  }

  ~Lifetime() {
    const std::string path = setting("PINNA_SIM_REPORT", "");
    if (path.empty()) return;
    auto entries = nlohmann::ordered_json::array();
    for (const Card& card : machine().cards) {
      entries.push_back({{"index", entries.size()},
                         {"touched", card.report.touched},
                         {"peak_bytes", card.report.peak_bytes},
                         {"live_bytes", card.report.live_bytes},
                         {"reserved_bytes", card.report.reserved_bytes},
                         {"out_of_memory", card.report.out_of_memory},
                         {"operators", card.report.operators},
                         {"graph_launches", card.report.graph_launches},
                         {"graph_captures", card.report.graph_captures},
                         {"synchronizations", card.report.synchronizations},
                         {"uploaded_bytes", card.report.uploaded_bytes},
                         {"downloaded_bytes", card.report.downloaded_bytes},
                         {"planned_shapes", card.report.planned_shapes}});
    }
    std::ofstream(path) << entries << '\n';
  }
} const kLifetime;

}  // namespace

Machine& machine() {
  static auto* const instance = new Machine;  // Tensors may be freed during exit.
  return *instance;
}

c10::DeviceIndex& current_device() {
  thread_local c10::DeviceIndex device = 0;
  return device;
}

c10::StreamId& current_stream(c10::DeviceIndex device) {
  thread_local std::array<c10::StreamId, kMostDevices> streams{};
  return streams.at(device < 0 ? current_device() : device);
}

Card& touch(c10::DeviceIndex device) {
  const std::scoped_lock lock(machine().mutex);
  if (device < 0) device = current_device();
  TORCH_CHECK(device < std::ssize(machine().cards), "invalid device ordinal ", +device);
  Card& card = machine().cards[device];
  card.report.touched = true;
  TORCH_CHECK(!card.broken, "the simulated device has fallen off the bus");
  return card;
}

Backlog& backlog(c10::DeviceIndex device) {
  return machine().backlogs.at(device < 0 ? current_device() : device);
}

void count(c10::DeviceIndex device, std::size_t Report::* counter, std::size_t amount) {
  const std::scoped_lock lock(machine().mutex);
  touch(device).report.*counter += amount;
}

void note_planned_shape(c10::DeviceIndex device, std::string shape) {
  const std::scoped_lock lock(machine().mutex);
  Card& card = touch(device);
  card.planned_shapes.insert(std::move(shape));
  card.report.planned_shapes = card.planned_shapes.size();
}

void wait(c10::DeviceIndex device, std::optional<Backlog::Position> position) {
  TORCH_CHECK(!capturing(), "a wait for the device cannot be captured");
  count(device, &Report::synchronizations);
  backlog(device).run_to(position.value_or(backlog(device).end()));
}

Report report(int device) {
  const std::scoped_lock lock(machine().mutex);
  return machine().cards.at(device).report;
}

void reset() {
  const std::scoped_lock lock(machine().mutex);
  for (std::size_t i = 0; i < machine().cards.size(); ++i) {
    Card& card = machine().cards[i];
    card = {.report = {.peak_bytes = card.report.live_bytes,
                       .live_bytes = card.report.live_bytes,
                       .reserved_bytes = card.report.reserved_bytes},
            .capacity = configured_capacity(i),
            .cache = std::move(card.cache)};
  }
}

void set_capacity(int device, std::size_t bytes) {
  const std::scoped_lock lock(machine().mutex);
  machine().cards.at(device).capacity = bytes;
}

void overstate_free_memory(int device) {
  const std::scoped_lock lock(machine().mutex);
  machine().cards.at(device).overstates = true;
}

void spoil_graphs(int device, GraphFault fault) {
  const std::scoped_lock lock(machine().mutex);
  machine().cards.at(device).graph_fault = fault;
}

void spoil_masked_tiles(int device, float level) {
  const std::scoped_lock lock(machine().mutex);
  machine().cards.at(device).spoilt_mask_level = level;
}

void fail_allocation(int device, std::size_t count) {
  const std::scoped_lock lock(machine().mutex);
  machine().cards.at(device).failing_allocation = report(device).allocations + count;
}

void break_at_allocation(int device, std::size_t count) {
  const std::scoped_lock lock(machine().mutex);
  machine().cards.at(device).breaking_allocation = report(device).allocations + count;
}

}  // namespace pinna::sim
