#include "sim/graph.hpp"

#include <vector>

#include "sim/machine.hpp"

#if __has_include(<ATen/core/GraphImplInterface.h>)
#include <ATen/core/GraphImplInterface.h>
#endif

namespace pinna::sim {
namespace {

struct Recording {
  std::vector<std::function<void()>> work;
  std::vector<at::Tensor> memory;
};

thread_local Recording* recording = nullptr;

#ifdef REGISTER_GRAPH_IMPL

class Graph final : public at::GraphImplInterface {
 public:
  explicit Graph(const at::GraphImplArgs& /*arguments*/) {}

  void capture_begin(c10::MempoolId_t /*pool*/, at::GraphCaptureMode /*mode*/) override {
    TORCH_CHECK(current_stream(current_device()) != 0, "the default stream cannot be captured");
    recording = &recorded_;
  }
  void capture_end() override { recording = nullptr; }
  void instantiate() override {}

  void replay() override {
    for (const auto& work : recorded_.work) work();
    const std::scoped_lock lock(machine().mutex);
    ++touch(-1).report.replays;
  }

  void reset() override { recorded_ = {}; }
  [[nodiscard]] c10::MempoolId_t pool() const override { return {0, 0}; }
  void enable_debug_mode() override {}
  void debug_dump(const std::string& /*path*/) override {}

 private:
  Recording recorded_;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how backends register.
const at::RegistererGraphImplRegistry kGraphs(
    "SIM", at::GraphImplRegistry(), at::RegistererGraphImplRegistry::DefaultCreator<Graph>);

#endif

}  // namespace

bool capturing() {
  return recording != nullptr;
}

void record(std::function<void()> work) {
  recording->work.push_back(std::move(work));
}

void keep_for_graph(const at::Tensor& tensor) {
  if (capturing()) recording->memory.push_back(tensor);
}

}  // namespace pinna::sim
