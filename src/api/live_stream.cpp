#include "api/core.hpp"
#include "base/range.hpp"
#include "live/languages.hpp"
#include "live/stream.hpp"
#include "options/check.hpp"

namespace pinna {
namespace {

// Runs a stream's requests as jobs of live priority, and waits for each.
struct LiveJobs {
  std::weak_ptr<api::Core> core;
  std::stop_token stop;

  Transcript run(engine::Request request) const {
    const Job job = submit(std::move(request));
    const std::stop_callback cancel(stop, [&] { job.cancel(); });
    return job.get();
  }

  [[nodiscard]] Job submit(engine::Request request) const {
    const auto held = core.lock();
    if (!held) throw engine::shutdown_error();
    request.priority = engine::kLivePriority;
    return held->submit(std::move(request));
  }
};

engine::Request request_for(std::span<const float> samples, search::WindowOptions options) {
  return {audio::opener(Samples{{samples.begin(), samples.end()}}), std::move(options)};
}

live::TranscribeFunction transcriber_of(LiveJobs jobs, search::WindowOptions options) {
  options.speakers = nullptr;
  return [jobs = std::move(jobs), options = std::move(options),
          languages = live::Languages()](std::span<const float> samples) mutable {
    const auto run = [&](const std::vector<std::string>& allowed) {
      engine::Request request = request_for(samples, options);
      if (!allowed.empty()) request.options.allowed_languages = allowed;
      return jobs.run(std::move(request));
    };
    const bool follows = options.detect_language && !options.asked->language_per_window;
    return follows ? languages.follow(run) : run({});
  };
}

// A cancelled job may outlive its caller, so the voices are shared.
class VoiceCollector final : public assembly::Listener {
 public:
  explicit VoiceCollector(std::shared_ptr<speakers::Voices> voices) : voices_(std::move(voices)) {}

  void take_voices(const windowing::Excerpt& /*excerpt*/, const speakers::Voices& voices) override {
    voices_->insert(voices_->end(), voices.begin(), voices.end());
  }

 private:
  std::shared_ptr<speakers::Voices> voices_;
};

live::FindVoices voice_finder_of(LiveJobs jobs, search::WindowOptions options) {
  return [jobs = std::move(jobs), options = std::move(options)](std::span<const float> samples) {
    const auto voices = std::make_shared<speakers::Voices>();
    engine::Request request = request_for(samples, options);
    request.stage = inference::Stage::speakers;
    request.listeners.push_back(std::make_unique<VoiceCollector>(voices));
    jobs.run(std::move(request));
    return std::move(*voices);
  };
}

live::Pace pace_for(const inference::LiveTraits& model, const TranscribeOptions& options,
                    const LiveOptions& live) {
  // A label is never changed, and voices are hard to tell apart in less speech than this.
  constexpr double kOpeningWithSpeakers = 25;
  check_range("pause", live.pause, 0.1, 10);
  check_range("step", live.step, 0, 10);
  return {.step = live.step > 0 ? live.step : model.step,
          .pause = live.pause,
          .context = model.context,
          .keeps_context_across_pauses = model.keeps_context_across_pauses,
          .sure = model.sure_probability,
          .vad_threshold = options.vad ? std::optional(options.vad_threshold) : std::nullopt,
          .opening = options.speakers.empty() ? 0 : kOpeningWithSpeakers};
}

live::Stream::Settings settings_for(const std::weak_ptr<api::Core>& weak, TranscribeOptions options,
                                    const LiveOptions& live) {
  constexpr const char* kRefusal = "does not work with a live stream";
  options::check_use(options, Use::live, kRefusal);
  if (options.on_segment || options.on_progress)
    fail(ErrorCode::invalid_argument, options.on_segment ? "on_segment " : "on_progress ",
         kRefusal);
  const auto core = weak.lock();
  if (!core) throw engine::shutdown_error();
  options.word_timestamps = true;
  const search::WindowOptions planned = core->plan(options);
  if (!planned.why_untimed.empty()) {
    fail(ErrorCode::invalid_argument, "a live stream needs the times of words, but ",
         planned.why_untimed);
  }
  return {.pace = pace_for(core->backend->model().capabilities().live, options, live),
          .is_real_time = live.real_time,
          .make_transcribe =
              [weak, planned](std::stop_token stop) {
                return transcriber_of({weak, std::move(stop)}, planned);
              },
          .warnings = planned.warnings,
          .speakers = planned.speakers,
          .make_find_voices =
              [weak, planned](std::stop_token stop) {
                return voice_finder_of({weak, std::move(stop)}, planned);
              }};
}

live::Stream::Setup setup_for(const std::shared_ptr<api::Core>& core,
                              const TranscribeOptions& options, const LiveOptions& live) {
  const api::Backend& backend = *own(state_of(core, "Transcriber")).backend;
  live::Stream::Setup setup{.settings = settings_for(core, options, live)};
  backend.fetch(Part::encoder);
  setup.choice = inference::audio_choice(options);
  setup.plan = [weak = std::weak_ptr(core),
                input = std::pair(options.channel, options.audio_track)](
                   TranscribeOptions next, const LiveOptions& next_live) {
    if (std::pair(next.channel, next.audio_track) != input)
      fail(ErrorCode::invalid_argument, "channel and audio_track cannot change during a stream");
    return settings_for(weak, std::move(next), next_live);
  };
  return setup;
}

live::Stream& stream_of(const std::unique_ptr<live::Stream>& stream) {
  return own(state_of(stream, "LiveStream"));
}

}  // namespace

LiveStream Transcriber::live(const SampleLayout& layout, const TranscribeOptions& options,
                             const LiveOptions& live) {
  return with_errors([&] {
    auto setup = setup_for(core_, options, live);
    setup.input = layout;
    return LiveStream(std::make_unique<live::Stream>(std::move(setup)));
  });
}

LiveStream Transcriber::live_from(Audio audio, const TranscribeOptions& options,
                                  const LiveOptions& live) {
  return with_errors([&] {
    auto setup = setup_for(core_, options, live);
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

void LiveStream::update(TranscribeOptions options, const LiveOptions& live) {
  with_errors([&] { stream_of(stream_).update(std::move(options), live); });
}

void LiveStream::on_ready(std::function<void()> wake) {
  stream_of(stream_).on_ready(std::move(wake));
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
