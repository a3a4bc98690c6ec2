#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>

#include "binding.hpp"

namespace binding {
namespace {

using Frames = nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

using Floats = nb::ndarray<const float, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// Audio that Python holds until it is submitted. Submitting moves the audio out.
struct Input {
  pinna::Audio audio;
};

Input samples_input(const Frames& frames, int rate) {
  return {pinna::Samples{
      {frames.data(), frames.data() + frames.size()}, rate, static_cast<int>(frames.shape(1))}};
}

template <class Result>
auto with_input(Result (pinna::Transcriber::*submit)(pinna::Audio, pinna::TranscribeOptions)) {
  return [submit](pinna::Transcriber& self, Input& input, const pinna::TranscribeOptions& options) {
    return (self.*submit)(std::move(input.audio), options);
  };
}

pinna::Transcript align(pinna::Transcriber& self, Input& input, const pinna::Transcript& heard,
                        const std::string& text, const pinna::TranscribeOptions& options) {
  return self.align(std::move(input.audio), heard, text, options);
}

// `submit_next` runs only within the sequence's calls, and so on a Python thread.
pinna::JobSequence transcribe_all(pinna::Transcriber& self, const nb::callable& submit_next) {
  return self.transcribe_all([submit_next]() -> std::optional<pinna::Job> {
    const nb::object job = submit_next();
    if (job.is_none()) return std::nullopt;
    return std::move(nb::cast<pinna::Job&>(job));
  });
}

// With `JobOrder::submitted`, `next` waits for no job, so the GIL is kept.
std::optional<pinna::Job> next_job(pinna::JobSequence& self) {
  auto next = self.next();
  return next ? std::optional(std::move(next->job)) : std::nullopt;
}

template <class Self>
auto in_milliseconds(bool (Self::*wait)(std::chrono::milliseconds) const) {
  return [wait](const Self& self, int timeout) {
    return (self.*wait)(std::chrono::milliseconds(timeout));
  };
}

template <class Stream>
bool push(Stream& self, const Floats& samples) {
  return self.push({samples.data(), samples.size()});
}

pinna::LiveStream live(pinna::Transcriber& self, int rate, int channels, double pause, double step,
                       bool real_time, const pinna::TranscribeOptions& options) {
  return self.live({rate, channels}, options, {pause, step, real_time});
}

pinna::BatchProgress run_batch(pinna::Transcriber& self, const std::filesystem::path& manifest,
                               const std::filesystem::path& output, std::pair<int, int> shard,
                               bool retry_failed, const std::string& audio_root,
                               std::optional<bool> use_start_end,
                               const std::function<void(pinna::BatchProgress)>& on_progress,
                               const pinna::TranscribeOptions& options) {
  return pinna::BatchJob({manifest,
                          output,
                          {shard.first, shard.second},
                          retry_failed,
                          std::cref(on_progress),
                          {audio_root, use_start_end}})
      .run(self, options);
}

}  // namespace

void bind_transcriber(nb::module_& module) {
  using pinna::Job;
  using pinna::LiveStream;
  using pinna::SampleStream;
  nb::class_<Input>(module, "Input")
      .def_static("file", [](const std::filesystem::path& path) { return Input{path}; })
      .def_static("samples", samples_input, WithoutGil());
  nb::class_<Job>(module, "Job")
      .def("wait", in_milliseconds(&Job::wait_for), WithoutGil())
      .def("get", &Job::get, WithoutGil())
      .def("cancel", &Job::cancel, WithoutGil())
      .def("wait_for_segment", in_milliseconds(&Job::wait_for_segment), WithoutGil())
      .def("next_segment", &Job::next_segment, WithoutGil());
  nb::class_<pinna::JobSequence>(module, "JobSequence").def("next", next_job);
  nb::class_<SampleStream>(module, "SampleStream")
      .def(nb::init<int, int>())
      .def("wait_for_room", in_milliseconds(&SampleStream::wait_for_room), WithoutGil())
      .def("push", push<SampleStream>, WithoutGil())
      .def("close", &SampleStream::close)
      .def("cut_short", &SampleStream::cut_short);
  nb::class_<LiveStream>(module, "LiveStream")
      .def("wait_for_room", in_milliseconds(&LiveStream::wait_for_room), WithoutGil())
      .def("push", push<LiveStream>, WithoutGil())
      .def("flush", &LiveStream::flush)
      .def("discard", &LiveStream::discard)
      .def("close", &LiveStream::close)
      .def("wait_for_event", in_milliseconds(&LiveStream::wait_for_event), WithoutGil())
      .def("next_event", &LiveStream::next_event, WithoutGil());
  nb::class_<pinna::Transcriber>(module, "Transcriber")
      .def(nb::init<const pinna::ModelOptions&>(), WithoutGil())
      .def("options", &pinna::Transcriber::options)
      .def("submit", with_input(&pinna::Transcriber::submit), WithoutGil())
      .def("submit_speakers", with_input(&pinna::Transcriber::submit_speakers), WithoutGil())
      .def("detect", with_input(&pinna::Transcriber::detect), WithoutGil())
      .def("align", align, WithoutGil())
      .def("submit_stream", &pinna::Transcriber::submit_stream, WithoutGil())
      .def("live", live, WithoutGil())
      .def("transcribe_all", transcribe_all)
      .def("batch", run_batch, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none(), nb::arg(), nb::arg(), WithoutGil());
}

}  // namespace binding
