#include "api/core.hpp"
#include "base/range.hpp"
#include "live/languages.hpp"
#include "live/stream.hpp"

namespace pinna {
namespace {

// Transcribes a live stream's context, submitting each run of the model as a job of live priority.
class LiveRunSubmitter {
 public:
  LiveRunSubmitter(std::weak_ptr<api::Core> core, search::WindowOptions options,
                   std::stop_token stop)
      : core_(std::move(core)), options_(std::move(options)), stop_(std::move(stop)) {}

  Transcript operator()(std::span<const float> samples) {
    if (!options_.detect_language || options_.asked->language_per_window)
      return transcribe_run(samples, options_);
    return languages_.follow([&](const std::vector<std::string>& languages) {
      search::WindowOptions options = options_;
      if (!languages.empty()) options.allowed_languages = languages;
      return transcribe_run(samples, std::move(options));
    });
  }

 private:
  [[nodiscard]] Transcript transcribe_run(std::span<const float> samples,
                                          search::WindowOptions options) const {
    const Job job = submit(samples, std::move(options));
    const std::stop_callback cancel(stop_, [&] { job.cancel(); });
    return job.get();
  }

  [[nodiscard]] Job submit(std::span<const float> samples, search::WindowOptions options) const {
    const auto core = core_.lock();
    if (!core) throw engine::shutdown_error();
    engine::Request request{audio::opener(Samples{{samples.begin(), samples.end()}}),
                            std::move(options)};
    request.priority = engine::kLivePriority;
    return core->submit(std::move(request));
  }

  std::weak_ptr<api::Core> core_;
  search::WindowOptions options_;
  std::stop_token stop_;
  live::Languages languages_;
};

live::Pace pace_for(const inference::LiveTraits& model, const TranscribeOptions& options,
                    const LiveOptions& live) {
  check_range("pause", live.pause, 0.1, 10);
  check_range("step", live.step, 0, 10);
  return {.step = live.step > 0 ? live.step : model.step,
          .pause = live.pause,
          .context = model.context,
          .keeps_context_across_pauses = model.keeps_context_across_pauses,
          .sure = model.sure_probability,
          .vad_threshold = options.vad ? std::optional(options.vad_threshold) : std::nullopt};
}

live::Stream::Setup setup_for(const std::shared_ptr<api::Core>& core, TranscribeOptions options,
                              const LiveOptions& live) {
  for (const auto& [name, is_given] :
       {std::pair("speakers", !options.speakers.empty()),
        {"split_channels", options.split_channels},
        {"nbest", options.nbest > 0},
        {"on_segment", bool(options.on_segment)},
        {"on_progress", bool(options.on_progress)},
        {"staged", own(state_of(core, "Transcriber")).backend->options().staged}}) {
    if (is_given) fail(ErrorCode::invalid_argument, name, " does not work with a live stream");
  }
  options.word_timestamps = true;
  const search::WindowOptions planned = core->plan(options);
  core->backend->fetch(Part::encoder);
  audio::Choice choice = inference::audio_choice(options);
  choice.channels = audio::Channels::mixed;
  return {.choice = std::move(choice),
          .pace = pace_for(core->backend->model().capabilities().live, options, live),
          .is_real_time = live.real_time,
          .make_transcribe =
              [weak = std::weak_ptr(core), planned](std::stop_token stop) {
                return LiveRunSubmitter(weak, planned, std::move(stop));
              },
          .warnings = planned.warnings};
}

live::Stream& stream_of(const std::unique_ptr<live::Stream>& stream) {
  return own(state_of(stream, "LiveStream"));
}

}  // namespace

LiveStream Transcriber::live(const SampleLayout& layout, TranscribeOptions options,
                             const LiveOptions& live) {
  return with_errors([&] {
    auto setup = setup_for(core_, std::move(options), live);
    setup.input = layout;
    return LiveStream(std::make_unique<live::Stream>(std::move(setup)));
  });
}

LiveStream Transcriber::live_from(Audio audio, TranscribeOptions options, const LiveOptions& live) {
  return with_errors([&] {
    auto setup = setup_for(core_, std::move(options), live);
    setup.input = audio::opener(std::move(audio), setup.choice);
    return LiveStream(std::make_unique<live::Stream>(std::move(setup)));
  });
}

LiveStream::LiveStream(std::unique_ptr<live::Stream> stream) : stream_(std::move(stream)) {}
LiveStream::~LiveStream() {
  if (stream_ && stream_->process.is_forked_child()) std::ignore = stream_.release();
}

LiveStream::LiveStream(LiveStream&& other) noexcept = default;

LiveStream& LiveStream::operator=(LiveStream&& other) noexcept {
  LiveStream replaced(std::move(other));
  stream_.swap(replaced.stream_);
  return *this;
}

bool LiveStream::push(std::span<const float> samples) {
  return with_errors([&] { return stream_of(stream_).push(samples); });
}

bool LiveStream::push_bytes(std::string_view bytes) {
  return with_errors([&] { return stream_of(stream_).push_bytes(bytes); });
}

bool LiveStream::wait_for_room(std::chrono::milliseconds timeout) const {
  return stream_of(stream_).wait_for_room(timeout);
}

void LiveStream::flush() {
  stream_of(stream_).mark(live::Stream::Mark::flush);
}

void LiveStream::discard() {
  stream_of(stream_).mark(live::Stream::Mark::discard);
}

void LiveStream::close() {
  stream_of(stream_).close();
}

std::optional<LiveEvent> LiveStream::next_event() {
  return stream_of(stream_).next_event();
}

bool LiveStream::wait_for_event(std::chrono::milliseconds timeout) const {
  return stream_of(stream_).wait_for_event(timeout);
}

}  // namespace pinna
