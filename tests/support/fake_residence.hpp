#pragma once

#include "support/fake_model.hpp"

namespace pinna::test {

/// What a test sets and sees of a fake model's memory.
struct Residence {
  std::function<void()> on_load = [] {};  ///< May throw or block.
  std::atomic<bool> is_loaded = false;
  std::atomic<bool> has_caches = false;
  std::atomic<int> runs_while_unloaded = 0;
};

/// A `FakeRunner` whose encoder must be loaded.
class ResidentRunner final : public inference::Runner {
 public:
  using Windows = std::span<const inference::Window* const>;

  ResidentRunner(Script& script, Residence& residence) : fake_(script), residence_(residence) {}

  [[nodiscard]] std::optional<Device> place_of(Part /*part*/) const override {
    return residence_.is_loaded ? std::optional(Device()) : std::nullopt;
  }
  void load(Part part) override {
    if (part != Part::encoder) return;
    residence_.on_load();
    residence_.is_loaded = true;
  }
  void unload(Part part) override {
    residence_.has_caches = false;
    if (part == Part::encoder) residence_.is_loaded = false;
  }
  inference::StepReport step() override {
    if (!residence_.is_loaded) ++residence_.runs_while_unloaded;
    return fake_.step();
  }

  void move(Part part, const Device& device) override { fake_.move(part, device); }
  std::size_t prepare(std::size_t wanted, const inference::Workload& workload) override {
    return fake_.prepare(wanted, workload);
  }
  [[nodiscard]] std::string memory_needs() const override { return fake_.memory_needs(); }
  [[nodiscard]] inference::Admission admission() const override { return fake_.admission(); }
  std::vector<inference::Encoding> encode(Windows windows) override {
    return fake_.encode(windows);
  }
  void admit(Windows windows) override { fake_.admit(windows); }
  void drop(const inference::Window* window) override { fake_.drop(window); }
  void release() override { fake_.release(); }

 private:
  FakeRunner fake_;
  Residence& residence_;
};

}  // namespace pinna::test
