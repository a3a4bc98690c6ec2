#include <charconv>
#include <cstring>
#include <mutex>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "base/waiting.hpp"
#include "pinna/editing.hpp"
#include "pinna/formats.hpp"
#include "pinna/option_table.hpp"
#include "pinna/pinna.h"
#include "pinna/transcriber.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct pinna_options {
  pinna::ModelOptions model;
  pinna::TranscribeOptions transcription;
  pinna::LiveOptions live;
  bool has_preload = false;
};
struct pinna_transcriber : pinna::Transcriber {};
struct pinna_transcript : pinna::Transcript {};
struct pinna_stream : pinna::LiveStream {};
struct pinna_job {
  pinna_job(pinna::Transcriber& transcriber, pinna::Audio audio, pinna::TranscribeOptions options)
      : job(transcriber.submit(std::move(audio), reporting_here(std::move(options)))) {}

  pinna::TranscribeOptions reporting_here(pinna::TranscribeOptions options) {
    options.on_progress = [this](const pinna::Progress& now) {
      const std::scoped_lock lock(mutex);
      progress = now;
    };
    return options;
  }

  mutable std::mutex mutex;
  pinna::Progress progress;
  pinna::Job job;  // Last, so that its callbacks end before the rest is destroyed.
};
// NOLINTEND(readability-identifier-naming)

namespace pinna::c_api {
namespace {

static_assert(static_cast<int>(ErrorCode::internal) + 1 == PINNA_INTERNAL);

// A fixed buffer, so that a lack of memory can be reported too.
thread_local std::array<char, 1024> last_error{};

pinna_status failed(ErrorCode code, std::string_view cause) noexcept {
  last_error[cause.copy(last_error.data(), last_error.size() - 1)] = 0;
  return static_cast<pinna_status>(static_cast<int>(code) + 1);
}

template <class Work>
pinna_status guarded(const Work& work) noexcept {
  try {
    with_errors(work);
    return PINNA_OK;
  } catch (const Error& error) {
    return failed(error.code(), error.what());
  } catch (...) {
    return failed(ErrorCode::out_of_memory, "there is no memory left");
  }
}

template <class Value>
Value* given(Value* pointer) {
  if (pointer == nullptr) fail(ErrorCode::invalid_argument, "an argument is NULL");
  return pointer;
}

// The result is NULL after a failure.
template <class Value, class Make>
pinna_status give(Value** result, const Make& make) noexcept {
  return guarded([&] {
    *given(result) = nullptr;
    *result = make();
  });
}

char* copy_of(const std::string& text) {
  return std::strcpy(new char[text.size() + 1], text.c_str());  // NOLINT(clang-analyzer-security.*)
}

pinna_options or_defaults(const pinna_options* options) {
  return options != nullptr ? *options : pinna_options();
}

std::span<const float> span_of(const float* samples, std::size_t count) {
  return {count > 0 ? given(samples) : samples, count};
}

template <class Number>
Number number_of(std::string_view name, std::string_view text) {
  Number number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  if (fault != std::errc() || end != text.end())
    fail(ErrorCode::invalid_argument, name, " takes a number, not \"", text, '"');
  return number;
}

bool truth_of(std::string_view name, std::string_view text) {
  if (text != "true" && text != "false")
    fail(ErrorCode::invalid_argument, name, " takes true or false, not \"", text, '"');
  return text == "true";
}

OptionValue value_of(const OptionInfo& option, OptionValue before, std::string_view written) {
  using enum OptionType;
  const OptionType type = option.type;
  if (type == flag) return truth_of(option.name, written);
  if (type == number) return number_of<double>(option.name, written);
  if (type == integer || type == bytes) return number_of<std::int64_t>(option.name, written);
  if (type != list) return std::string(written);
  std::get<std::vector<std::string>>(before).emplace_back(written);
  return before;
}

template <class Options>
bool set_in(std::span<const Option<Options>> table, Options& options, std::string_view name,
            std::string_view text) {
  const Option<Options>* option = find_option(table, name);
  if (option != nullptr) option->set(options, value_of(*option, option->get(options), text));
  return option != nullptr;
}

void add_preload(pinna_options& options, std::string_view name) {
  constexpr std::array<std::string_view, kAllParts.size()> kNames{
      "encoder", "decoder", "language_model", "speaker_model", "segmentation_model", "aligner"};
  const std::size_t index = std::ranges::find(kNames, name) - kNames.begin();
  if (index == kNames.size() && !name.empty())
    fail(ErrorCode::invalid_argument, "preload takes ", join(kNames, ", "), ", not \"", name, '"');
  if (!std::exchange(options.has_preload, true)) options.model.preload.clear();
  if (!name.empty()) options.model.preload.push_back(kAllParts.at(index));
}

void set(pinna_options& options, std::string_view name, std::string_view text) {
  if (name == "pause" || name == "step") {
    (name == "pause" ? options.live.pause : options.live.step) = number_of<double>(name, text);
  } else if (name == "preload") {
    add_preload(options, text);
  } else if (name == "real_time") {
    options.live.real_time = truth_of(name, text);
  } else if (!set_in(model_option_table(), options.model, name, text) &&
             !set_in(transcribe_option_table(), options.transcription, name, text)) {
    fail(ErrorCode::invalid_argument, "there is no option \"", name, '"');
  }
}

pinna_transcript* transcript_of(pinna_transcriber* transcriber, Audio audio,
                                const pinna_options* options) {
  return new pinna_transcript{
      given(transcriber)->transcribe(std::move(audio), or_defaults(options).transcription)};
}

Samples samples_of(const float* samples, std::size_t count, int rate, int channels) {
  const auto values = span_of(samples, count);
  return {{values.begin(), values.end()}, rate, channels};
}

pinna_job* job_of(pinna_transcriber* transcriber, Audio audio, const pinna_options* options) {
  return new pinna_job(*given(transcriber), std::move(audio), or_defaults(options).transcription);
}

char* next_line(LiveStream& stream, std::chrono::milliseconds timeout) {
  const auto deadline = deadline_after(timeout);
  while (stream.wait_for_event(
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now()))) {
    const auto event = stream.next_event();
    if (!event) return nullptr;
    if (event->type == LiveEvent::Type::warning)
      return copy_of(nlohmann::json{{"type", "warning"}, {"text", event->text}}.dump() + '\n');
    const std::string line = LiveRenderer(Format::jsonl)(*event);
    if (!line.empty()) return copy_of(line);
  }
  return copy_of("");
}

}  // namespace
}  // namespace pinna::c_api

namespace c_api = pinna::c_api;

const char* pinna_last_error() {
  return c_api::last_error.data();
}

void pinna_free(char* text) {  // NOLINT(readability-non-const-parameter)
  delete[] text;
}

pinna_status pinna_options_new(pinna_options** options) {
  return c_api::give(options, [] { return new pinna_options; });
}

pinna_status pinna_options_set(pinna_options* options, const char* name, const char* value) {
  return c_api::guarded(
      [&] { c_api::set(*c_api::given(options), c_api::given(name), c_api::given(value)); });
}

void pinna_options_free(pinna_options* options) {
  delete options;
}

pinna_status pinna_transcriber_new(const pinna_options* options, pinna_transcriber** transcriber) {
  return c_api::give(transcriber, [&] {
    return new pinna_transcriber{pinna::Transcriber(c_api::or_defaults(options).model)};
  });
}

void pinna_transcriber_free(pinna_transcriber* transcriber) {
  delete transcriber;
}

pinna_status pinna_transcribe_file(pinna_transcriber* transcriber, const char* path,
                                   const pinna_options* options, pinna_transcript** transcript) {
  return c_api::give(
      transcript, [&] { return c_api::transcript_of(transcriber, c_api::given(path), options); });
}

pinna_status pinna_transcribe_samples(pinna_transcriber* transcriber, const float* samples,
                                      size_t count, int rate, int channels,
                                      const pinna_options* options, pinna_transcript** transcript) {
  return c_api::give(transcript, [&] {
    return c_api::transcript_of(transcriber, c_api::samples_of(samples, count, rate, channels),
                                options);
  });
}

pinna_status pinna_options_add_speaker(pinna_options* options, pinna_transcriber* transcriber,
                                       const char* name, const char* path) {
  return c_api::guarded([&] {
    c_api::given(options)->transcription.known_speakers.push_back(
        c_api::given(transcriber)->learn_speaker(c_api::given(name), c_api::given(path)));
  });
}

pinna_status pinna_submit_file(pinna_transcriber* transcriber, const char* path,
                               const pinna_options* options, pinna_job** job) {
  return c_api::give(job, [&] { return c_api::job_of(transcriber, c_api::given(path), options); });
}

pinna_status pinna_submit_samples(pinna_transcriber* transcriber, const float* samples,
                                  size_t count, int rate, int channels,
                                  const pinna_options* options, pinna_job** job) {
  return c_api::give(job, [&] {
    return c_api::job_of(transcriber, c_api::samples_of(samples, count, rate, channels), options);
  });
}

pinna_status pinna_job_wait(const pinna_job* job, int timeout_milliseconds, int* has_ended) {
  return c_api::guarded([&] {
    const bool ended =
        c_api::given(job)->job.wait_for(std::chrono::milliseconds(timeout_milliseconds));
    *c_api::given(has_ended) = ended ? 1 : 0;
  });
}

pinna_status pinna_job_progress(const pinna_job* job, double* transcribed, double* duration) {
  return c_api::guarded([&] {
    const std::scoped_lock lock(c_api::given(job)->mutex);
    *c_api::given(transcribed) = job->progress.transcribed;
    *c_api::given(duration) = job->progress.duration.value_or(-1);
  });
}

pinna_status pinna_job_next_text(const pinna_job* job, int timeout_milliseconds, char** text) {
  return c_api::give(text, [&]() -> char* {
    if (!c_api::given(job)->job.wait_for_segment(std::chrono::milliseconds(timeout_milliseconds)))
      return c_api::copy_of("");
    const auto segment = job->job.next_segment();
    return segment ? c_api::copy_of(segment->text) : nullptr;
  });
}

pinna_status pinna_job_cancel(const pinna_job* job) {
  return c_api::guarded([&] { c_api::given(job)->job.cancel(); });
}

pinna_status pinna_job_result(const pinna_job* job, pinna_transcript** transcript) {
  return c_api::give(transcript,
                     [&] { return new pinna_transcript{c_api::given(job)->job.get()}; });
}

void pinna_job_free(pinna_job* job) {
  delete job;
}

pinna_status pinna_transcript_read(const char* json, pinna_transcript** transcript) {
  return c_api::give(transcript, [&] {
    return new pinna_transcript{pinna::read_transcript(c_api::given(json)).transcript};
  });
}

pinna_status pinna_transcript_render(const pinna_transcript* transcript, const char* format,
                                     char** text) {
  return c_api::give(text, [&] {
    return c_api::copy_of(
        pinna::render(pinna::format_named(c_api::given(format)), "-", *c_api::given(transcript)));
  });
}

int pinna_transcript_complete(const pinna_transcript* transcript) {
  return transcript != nullptr && transcript->complete ? 1 : 0;
}

void pinna_transcript_free(pinna_transcript* transcript) {
  delete transcript;
}

pinna_status pinna_stream_new(pinna_transcriber* transcriber, int rate, int channels,
                              const pinna_options* options, pinna_stream** stream) {
  return c_api::give(stream, [&] {
    const pinna_options all = c_api::or_defaults(options);
    return new pinna_stream{
        c_api::given(transcriber)->live({rate, channels}, all.transcription, all.live)};
  });
}

pinna_status pinna_stream_push(pinna_stream* stream, const float* samples, size_t count) {
  return c_api::guarded([&] { c_api::given(stream)->push(c_api::span_of(samples, count)); });
}

pinna_status pinna_stream_flush(pinna_stream* stream) {
  return c_api::guarded([&] { c_api::given(stream)->flush(); });
}

pinna_status pinna_stream_close(pinna_stream* stream) {
  return c_api::guarded([&] { c_api::given(stream)->close(); });
}

pinna_status pinna_stream_next(pinna_stream* stream, int timeout_milliseconds, char** event) {
  return c_api::give(event, [&] {
    return c_api::next_line(*c_api::given(stream), std::chrono::milliseconds(timeout_milliseconds));
  });
}

void pinna_stream_free(pinna_stream* stream) {
  delete stream;
}
