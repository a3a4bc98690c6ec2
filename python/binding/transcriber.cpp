#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>

#include <mutex>

#include "binding.hpp"

namespace binding {
namespace {

using Frames = nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

// A job, with its segments as they come.
class Listener {
 public:
  Listener(pinna::Transcriber& transcriber, pinna::Audio audio, pinna::TranscribeOptions options)
      : job(transcriber.submit(std::move(audio), listening(std::move(options)))) {}

  [[nodiscard]] std::vector<pinna::Segment> segments_from(std::size_t first) const {
    const std::scoped_lock lock(mutex_);
    const auto rest = std::span(segments_).subspan(std::min(first, segments_.size()));
    return {rest.begin(), rest.end()};
  }

 private:
  pinna::TranscribeOptions listening(pinna::TranscribeOptions options) {
    options.on_segment = [this](const pinna::Segment& segment) {
      const std::scoped_lock lock(mutex_);
      segments_.push_back(segment);
    };
    return options;
  }

  mutable std::mutex mutex_;
  std::vector<pinna::Segment> segments_;

 public:
  pinna::Job job;  // Last, so that its callback has ended before the others go.
};

Listener* submit_file(pinna::Transcriber& self, const std::filesystem::path& path,
                      const pinna::TranscribeOptions& options) {
  return new Listener(self, path, options);
}

Listener* submit_samples(pinna::Transcriber& self, const Frames& frames, int rate,
                         const pinna::TranscribeOptions& options) {
  pinna::Samples samples{
      {frames.data(), frames.data() + frames.size()}, rate, static_cast<int>(frames.shape(1))};
  return new Listener(self, std::move(samples), options);
}

pinna::BatchProgress run_batch(pinna::Transcriber& self, const std::filesystem::path& manifest,
                               const std::filesystem::path& output, std::pair<int, int> shard,
                               bool retry_failed,
                               const std::function<void(pinna::BatchProgress)>& on_progress,
                               const pinna::TranscribeOptions& options) {
  return pinna::BatchJob(
             {manifest, output, {shard.first, shard.second}, retry_failed, std::cref(on_progress)})
      .run(self, options);
}

}  // namespace

void bind_transcriber(nb::module_& module) {
  nb::class_<Listener>(module, "Job")
      .def(
          "wait",
          [](const Listener& self, int milliseconds) {
            return self.job.wait_for(std::chrono::milliseconds(milliseconds));
          },
          WithoutGil())
      .def(
          "get", [](const Listener& self) { return self.job.get(); }, WithoutGil())
      .def(
          "cancel", [](const Listener& self) { self.job.cancel(); }, WithoutGil())
      .def("segments_from", &Listener::segments_from);
  nb::class_<pinna::Transcriber>(module, "Transcriber")
      .def(nb::init<const pinna::ModelOptions&>(), WithoutGil())
      .def("options", &pinna::Transcriber::options)
      .def("submit_file", submit_file, WithoutGil())
      .def("submit_samples", submit_samples, WithoutGil())
      .def("batch", run_batch, WithoutGil());
}

}  // namespace binding
