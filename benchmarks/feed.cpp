// usage: pinna_feed_benchmark THREADS FILE...
// Runs the host side of a transcriber with a model that answers at once. Prints the seconds that it
// took and the seconds of audio, and logs what became of each section.

#include <chrono>
#include <iostream>

#include "api/core.hpp"
#include "pinna/log.hpp"

namespace {

using namespace pinna;
using Windows = std::span<const inference::Window* const>;

class InstantModel final : public inference::Model {
 public:
  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return capabilities_;
  }
  [[nodiscard]] hub::Shape output_shape(std::int64_t /*samples*/) const override { return {}; }
  [[nodiscard]] std::string spelling(std::int32_t /*token*/) const override { return " word"; }

 private:
  inference::Capabilities capabilities_{
      "the instant model", {audio::kSampleRate / 10, std::size_t{30} * audio::kSampleRate}};
};

class InstantRunner final : public inference::Runner {
 public:
  [[nodiscard]] std::optional<Device> place_of(Part /*part*/) const override { return {}; }
  void load(Part /*part*/) override {}
  void unload(Part /*part*/) override {}
  void move(Part /*part*/, const Device& /*device*/) override {}
  std::size_t prepare(std::size_t wanted, const inference::Workload& /*workload*/) override {
    return wanted;
  }
  [[nodiscard]] std::string memory_needs() const override { return {}; }
  [[nodiscard]] inference::Admission admission() const override { return {SIZE_MAX}; }
  std::vector<inference::Encoding> encode(Windows windows) override {
    return std::vector<inference::Encoding>(windows.size());
  }

  void admit(Windows windows) override {
    for (const inference::Window* window : windows) {
      report_.finished.emplace_back(window, search::WindowResult{{{0, 1, {{}}}}});
    }
  }

  inference::StepReport step() override { return std::exchange(report_, {}); }
  void drop(const inference::Window* window) override {
    std::erase_if(report_.finished, [&](const auto& row) { return row.first == window; });
  }
  void release() override { report_ = {}; }

 private:
  inference::StepReport report_;
};

class InstantBackend final : public api::Backend {
 public:
  explicit InstantBackend(int threads) : threads_(threads) {}

  [[nodiscard]] const inference::Model& model() const override { return model_; }
  [[nodiscard]] std::vector<engine::RunnerFactory> runners() const override {
    return {[] { return std::make_unique<InstantRunner>(); }};
  }
  /// A batch as on a large GPU.
  [[nodiscard]] ModelOptions options() const override {
    return {.device = "cuda", .batch_size = 64, .threads = threads_};
  }

 private:
  InstantModel model_;
  int threads_;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: pinna_feed_benchmark THREADS FILE...");
  set_log_handler([](LogLevel, std::string_view line) { std::cerr << line << '\n'; },
                  LogLevel::debug);
  auto backend = std::make_unique<InstantBackend>(std::stoi(argv[1]));
  const engine::QueueOptions queue = api::queue_options(backend->options());
  Transcriber transcriber = api::Access::transcriber(std::move(backend), queue);
  const auto start = std::chrono::steady_clock::now();
  double audio_seconds = 0;
  for (const auto& [index, job] :
       transcriber.transcribe_all(std::vector<Audio>(argv + 2, argv + argc))) {
    audio_seconds += job.get().duration;
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cout << taken.count() << ' ' << audio_seconds << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
