// The constructor from `ModelOptions` needs LibTorch, and is in src/loader.

#include "pinna/transcriber.hpp"

#include <sys/stat.h>

#include "aligning/forcer.hpp"
#include "api/core.hpp"
#include "api/sweep.hpp"
#include "audio/file_part.hpp"
#include "audio/sample_feed.hpp"
#include "base/range.hpp"
#include "options/check.hpp"
#include "options/encoding.hpp"

namespace pinna {
namespace {

template <class Work>
auto with_core(const Transcriber& transcriber, const Work& work) {
  return with_errors([&] { return work(api::Access::core(transcriber)); });
}

// `open` runs after the options are checked, so invalid options leave the input untouched.
template <class Open>
engine::Request request_for(const api::Core& core, const TranscribeOptions& options,
                            const Open& open) {
  search::WindowOptions planned = core.plan(options);
  return {open(inference::audio_choice(options)), std::move(planned), options.on_segment,
          options.on_progress};
}

engine::Request audio_request(const api::Core& core, const TranscribeOptions& options,
                              Audio& audio) {
  return request_for(core, options, [&](const audio::Choice& choice) {
    return audio::opener(std::move(audio), choice);
  });
}

bool is_repeatable(const Audio& audio) {
  std::error_code unknown;
  if (const auto* file = std::get_if<std::filesystem::path>(&audio))
    return is_regular_file(*file, unknown);
  struct stat status{};
  const auto* descriptor = std::get_if<FileDescriptor>(&audio);
  return descriptor == nullptr ||
         (fstat(descriptor->number, &status) == 0 && S_ISREG(status.st_mode));
}

}  // namespace

Transcriber::Transcriber(std::in_place_t /*tag*/, std::shared_ptr<api::Core> core)
    : core_(std::move(core)) {}
Transcriber::~Transcriber() = default;
Transcriber::Transcriber(Transcriber&& other) noexcept = default;
Transcriber& Transcriber::operator=(Transcriber&& other) noexcept = default;

Transcript Transcriber::transcribe(Audio audio, TranscribeOptions options) {
  return submit(std::move(audio), std::move(options)).get();
}

Job Transcriber::submit(Audio audio, TranscribeOptions options) {
  return with_core(
      *this, [&](api::Core& core) { return core.submit(audio_request(core, options, audio)); });
}

Job Transcriber::submit_part(const std::filesystem::path& file, double offset,
                             std::optional<double> duration, TranscribeOptions options) {
  return with_core(*this, [&](api::Core& core) {
    check_range("offset", offset, 0, 1e8);
    check_range("duration", duration.value_or(1), 1e-3, 1e8);
    engine::Request request = request_for(core, options, [&](const audio::Choice& choice) {
      return audio::part_opener({file, offset, duration}, choice);
    });
    request.origin = offset;
    return core.submit(std::move(request));
  });
}

Job Transcriber::submit_stream(SampleStream& stream, TranscribeOptions options) {
  return with_core(*this, [&](api::Core& core) {
    return core.submit(request_for(core, options, [&](const audio::Choice& choice) {
      return state_of(stream.feed_, "SampleStream").opener(choice);
    }));
  });
}

JobSequence Transcriber::transcribe_all(std::vector<Audio> recordings, TranscribeOptions options,
                                        SequenceOptions sequence) {
  auto next = [all = std::move(recordings), given = std::size_t{0}]() mutable {
    return given < all.size() ? std::optional(std::move(all[given++])) : std::nullopt;
  };
  return transcribe_all(std::move(next), std::move(options), sequence);
}

JobSequence Transcriber::transcribe_all(std::function<std::optional<Audio>()> next,
                                        TranscribeOptions options, SequenceOptions sequence) {
  auto submit_next = [weak = std::weak_ptr(core_), next_audio = std::move(next),
                      planned =
                          with_core(*this, [&](api::Core& core) { return core.plan(options); }),
                      on_segment = std::move(options.on_segment),
                      on_progress = std::move(options.on_progress)]() -> std::optional<Job> {
    std::optional<Audio> audio = next_audio();
    if (!audio) return std::nullopt;
    const auto core = weak.lock();
    if (!core) throw engine::shutdown_error();
    try {
      return core->submit(
          {audio::opener(std::move(*audio), inference::audio_choice(*planned.asked)), planned,
           on_segment, on_progress});
    } catch (...) {
      return Job(current_error());
    }
  };
  return transcribe_all(std::move(submit_next), sequence);
}

JobSequence Transcriber::transcribe_all(std::function<std::optional<Job>()> submit_next,
                                        SequenceOptions sequence) {
  // Enough to fill the batches, without holding the results of a whole corpus.
  if (sequence.ahead == 0) {
    sequence.ahead = 64 + (16 * static_cast<std::size_t>(options().batch_size) *
                           api::Access::core(*this).replicas());
  }
  auto has_room = [weak = std::weak_ptr(core_)] {
    const auto core = weak.lock();
    return core && core->has_room();
  };
  return {std::move(submit_next), std::move(has_room), sequence};
}

Job Transcriber::submit_speakers(Audio audio, TranscribeOptions options) {
  return with_core(*this, [&](api::Core& core) {
    options::check_use(options, Use::speakers, "has no effect when only finding speakers");
    if (options.speakers.empty()) options.speakers = "auto";
    engine::Request request = audio_request(core, options, audio);
    request.stage = inference::Stage::speakers;
    return core.submit(std::move(request));
  });
}

Speaker Transcriber::learn_speaker(std::string name, Audio sample) {
  return speaker_of_sample(std::move(name),
                           submit_speakers(std::move(sample), {.speakers = "1"}).get());
}

Speaker speaker_of_sample(std::string name, Transcript heard) {
  constexpr int kLeastSeconds = 2;
  if (!heard.complete)
    fail(ErrorCode::bad_audio, "the sample of ", name, " is cut short or damaged");
  if (heard.speakers.empty())
    fail(ErrorCode::bad_audio, "the sample of ", name, " holds no speech");
  double seconds = 0;
  for (const Turn& turn : heard.turns.value_or(std::vector<Turn>()))
    seconds += turn.end - turn.start;
  if (seconds < kLeastSeconds) {
    fail(ErrorCode::bad_audio, "the sample of ", name, " holds less than ", kLeastSeconds,
         " s of speech; 10 s is best");
  }
  return {std::move(name), std::move(heard.speakers.front().voice)};
}

Transcript Transcriber::align(Audio audio, const Transcript& heard, std::string_view text,
                              const TranscribeOptions& options) {
  return with_core(*this, [&](api::Core& core) {
    aligning::Alignment alignment(heard, aligning::read_script_to_align(text));
    const inference::Model& model = core.backend->model();
    if (auto forcer = is_repeatable(audio) ? aligning::make_forcer(model, alignment) : nullptr) {
      TranscribeOptions cutting = options::as_transcription(encode_options(options));
      cutting.on_progress = {};
      engine::Request request = audio_request(core, cutting, audio);
      request.stage = inference::Stage::encode;
      request.listeners.push_back(std::move(forcer));
      std::ignore = core.submit(std::move(request)).get();
    }
    return aligning::transcript_of(alignment);
  });
}

double Transcriber::expected_work(double seconds) const {
  constexpr double kEncodersShare = 2.0 / 3;
  return with_core(*this, [&](api::Core& core) {
    const inference::Capabilities& model = core.backend->model().capabilities();
    const double share = core.backend->options().full_frames ? 1 : model.encoded_padding;
    const double window = audio::seconds(static_cast<std::int64_t>(model.windows.longest));
    return seconds + (kEncodersShare * share * std::max(window - seconds, 0.0));
  });
}

void Transcriber::check(const TranscribeOptions& options) const {
  with_core(*this, [&](api::Core& core) { std::ignore = core.plan(options); });
}

Job Transcriber::submit_encode(Audio audio, const std::filesystem::path& file,
                               const EncodeOptions& options) {
  return with_core(*this, [&](api::Core& core) {
    const TranscribeOptions cutting = options::as_transcription(options);
    std::unique_ptr<assembly::Listener> writer;
    engine::Request request = request_for(core, cutting, [&](const audio::Choice& choice) {
      core.backend->fetch(Part::encoder);  // The labels need the weights' fingerprints.
      writer = core.labels.writer(audio, file, cutting);
      return audio::opener(std::move(audio), choice);
    });
    request.stage = inference::Stage::encode;
    request.listeners.push_back(std::move(writer));
    return core.submit(std::move(request));
  });
}

void Transcriber::encode(Audio audio, const std::filesystem::path& file,
                         const EncodeOptions& options) {
  std::ignore = submit_encode(std::move(audio), file, options).get();
}

bool Transcriber::is_encoded(const Audio& audio, const std::filesystem::path& file,
                             const EncodeOptions& options) const {
  return with_core(*this, [&](api::Core& core) {
    return core.labels.is_current(audio, file, options::as_transcription(options));
  });
}

Job Transcriber::submit_decode(const std::filesystem::path& file, TranscribeOptions options) {
  return with_core(*this, [&](api::Core& core) {
    options::check(options);
    auto encoded = core.labels.open(file, options);
    return core.submit(
        request_for(core, options, [&](const audio::Choice& /*choice*/) { return encoded; }));
  });
}

Transcript Transcriber::decode(const std::filesystem::path& file, TranscribeOptions options) {
  return submit_decode(file, std::move(options)).get();
}

std::vector<SweepPoint> Transcriber::sweep(std::span<const KnownText> recordings,
                                           const SweepGrid& grid,
                                           const TranscribeOptions& options) {
  return with_core(*this, [&](api::Core& core) {
    if (core.backend->options().lm.empty())
      fail(ErrorCode::invalid_argument, "a sweep needs a language model");
    return api::sweep(*this, recordings, grid, options, core.plan(options));
  });
}

void Transcriber::load(Part part) {
  with_core(*this, [&](api::Core& core) {
    core.backend->fetch(part);
    core.with_each_runner([part](inference::Runner& runner) { runner.load(part); });
  });
}

void Transcriber::unload(Part part) {
  with_core(*this, [&](api::Core& core) {
    core.with_each_runner([part](inference::Runner& runner) { runner.unload(part); });
  });
}

void Transcriber::move(Part part, const Device& device) {
  with_core(*this, [&](api::Core& core) {
    core.backend->fetch(part);
    core.with_each_runner(
        [&](inference::Runner& runner) { core.backend->move(runner, part, device); });
  });
}

ModelOptions Transcriber::options() const {
  return with_core(*this, [](api::Core& core) { return core.backend->options(); });
}

std::vector<std::string> Transcriber::languages() const {
  return with_core(*this, [](api::Core& core) { return core.backend->model().languages(); });
}

Statistics Transcriber::statistics() const {
  return with_core(*this, [](api::Core& core) { return core.statistics(); });
}

}  // namespace pinna
