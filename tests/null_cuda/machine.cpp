#include "null_cuda/machine.hpp"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>

#include "support/settings.hpp"

namespace pinna::null_cuda {
namespace {

using test::setting;

template <class Parse>
auto parsed(const char* name, const std::string& fallback, const char* expected,
            const Parse& parse) {
  try {
    return parse(setting(name, fallback));
  } catch (const std::exception&) {
    std::fprintf(stderr, "null CUDA: %s must be %s\n", name, expected);
    std::_Exit(2);
  }
}

int number_up_to(int most, const std::string& text) {
  const int number = std::stoi(text);
  if (number < 0 || number > most || std::to_string(number) != text) throw std::out_of_range(text);
  return number;
}

std::size_t configured_capacity(const GpuModel& gpu) {
  return parsed("PINNA_NULL_MEMORY", std::to_string(gpu.mebibytes) + "M", "a size such as 600M",
                test::size_in_bytes);
}

Machine* configured_machine() {
  const std::map<std::string, GpuModel> models{
      {"v100", {"Tesla V100-SXM2-16GB", 70, 80, 2048, 98304, 16144}},
      {"t4", {"Tesla T4", 75, 40, 1024, 65536, 14912}},
      {"a100", {"NVIDIA A100-SXM4-40GB", 80, 108, 2048, 166912, 40442}},
      {"h100", {"NVIDIA H100 80GB HBM3", 90, 132, 2048, 232448, 80995}}};
  auto* fresh = new Machine;
  fresh->gpu = parsed("PINNA_NULL_GPU", "h100", "h100, a100, t4 or v100",
                      [&](const std::string& name) { return models.at(name); });
  fresh->devices = parsed("PINNA_NULL_DEVICES", "4", "a number up to 16",
                          std::bind_front(number_up_to, kMostDevices));
  fresh->capacity = configured_capacity(fresh->gpu);
  fresh->failing_allocation = parsed("PINNA_NULL_FAIL_ALLOCATION", "0", "a number",
                                     std::bind_front(number_up_to, INT32_MAX));
  return fresh;
}

[[gnu::destructor]] void write_report() {
  const std::string path = setting("PINNA_NULL_REPORT", "");
  if (path.empty()) return;
  const auto [violations, contexts, counts] = report();
  std::ofstream file(path);
  file << nlohmann::ordered_json{{"violations", violations},
                                 {"contexts", contexts},
                                 {"launches", counts.launches},
                                 {"bytes_moved", counts.bytes_moved},
                                 {"plans", counts.plans},
                                 {"graph_captures", counts.graph_captures},
                                 {"graph_launches", counts.graph_launches},
                                 {"misaligned_products", counts.misaligned_products},
                                 {"pageable_copies", counts.pageable_copies},
                                 {"waits", counts.waits},
                                 {"allocations", counts.allocations}}
       << '\n';
  if (!file.flush()) std::perror(("null CUDA: " + path).c_str());
}

}  // namespace

// LibTorch calls in before this library's constructors have run, and after its destructors.
Machine& machine() {
  static Machine* const instance = configured_machine();
  return *instance;
}

ThreadState& thread_state() {
  thread_local ThreadState state;
  return state;
}

Lock enter_context() {
  Lock lock(machine().mutex);
  thread_state().is_bound = true;
  machine().cards.at(thread_state().device).has_context = true;
  return lock;
}

cudaError_t fail(cudaError_t error) {
  return thread_state().last_error = error;
}

void violation(const std::string& what) {
  const Lock lock(machine().mutex);
  if (machine().violations.insert(what).second) {
    std::fprintf(stderr, "null CUDA: violation: %s\n", what.c_str());
  }
}

void count(std::size_t Counts::* counter, std::size_t amount) {
  const Lock lock(machine().mutex);
  machine().counts.*counter += amount;
}

bool allocation_fails() {
  const Lock lock(machine().mutex);
  return ++machine().counts.allocations == machine().failing_allocation;
}

Report report() {
  const Lock lock(machine().mutex);
  Report now{{machine().violations.begin(), machine().violations.end()}, {}, machine().counts};
  for (int device = 0; device < machine().devices; ++device) {
    if (machine().cards.at(device).has_context) now.contexts.push_back(device);
  }
  return now;
}

void reset() {
  const Lock lock(machine().mutex);
  machine().counts = {};
  machine().violations.clear();
  machine().failing_allocation = 0;
  machine().spoils_capture = false;
  machine().capacity = configured_capacity(machine().gpu);
}

void fail_allocation(std::size_t count) {
  const Lock lock(machine().mutex);
  machine().failing_allocation = machine().counts.allocations + count;
}

void spoil_next_capture() {
  const Lock lock(machine().mutex);
  machine().spoils_capture = true;
}

void set_capacity(std::size_t bytes) {
  const Lock lock(machine().mutex);
  machine().capacity = bytes;
}

}  // namespace pinna::null_cuda
