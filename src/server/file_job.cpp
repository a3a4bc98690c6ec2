#include "server/file_job.hpp"

#include <cmath>

namespace server {
namespace {

constexpr const char* kReferences = "known_speaker_references";

RequestOptions options_of(const Service& service, const ServedModel& model, const Upload& upload,
                          pinna::Task task) {
  pinna::TranscribeOptions defaults = model.file_defaults;
  defaults.task = task;
  RequestOptions request =
      parse_parameters(upload.fields, model.transcriber, defaults, service.options.subtitles);
  if (!upload.audio) throw HttpError(400, "missing_parameter", "the file is missing", "file");
  request.filename = upload.filename;
  return request;
}

pinna::Job submit_sample(pinna::Transcriber& transcriber, const std::string& bytes) {
  constexpr double kMaxSampleSeconds = 120;
  const Spool sample;
  sample.add(bytes);
  pinna::TranscribeOptions options{.speakers = "1"};
  options.on_progress = [](const pinna::Progress& progress) {
    if (progress.transcribed > kMaxSampleSeconds)
      throw pinna::Error(pinna::ErrorCode::bad_audio,
                         "a speaker's sample is over the limit of 120 s");
  };
  return transcriber.submit_speakers(sample.audio("a speaker's sample"), options);
}

}  // namespace

FileJob::FileJob(Service& service, Upload upload, pinna::Task task, Wake wake)
    : service_(service),
      upload_(std::move(upload)),
      wake_(std::move(wake)),
      model_(service.models.chosen_by(upload_.fields)),
      request_(options_of(service, model_, upload_, task)),
      lease_(service.pool, model_, ModelPool::Holder::file, wake_) {}

void FileJob::submit_next() {
  if (learned_ < request_.speaker_samples.size()) {
    job_ = submit_sample(model_.transcriber, request_.speaker_samples[learned_]);
  } else if (upload_.audio) {
    pinna::TranscribeOptions options = request_.options;
    options.on_progress = [this](const pinna::Progress& progress) {
      const std::scoped_lock lock(progress_mutex_);
      progress_ = progress;
      wake_();
    };
    job_ = model_.transcriber.submit(upload_.audio->audio(upload_.name), std::move(options));
  }
  if (job_) job_->on_ready(wake_);
}

// Returns false while the current sample is still being processed.
bool FileJob::learn_speaker() try {
  if (!job_ || !job_->wait_for({})) return false;
  request_.options.known_speakers.push_back(
      pinna::speaker_of_sample(request_.speaker_names[learned_++], job_->get()));
  model_.transcriber.check(request_.options);
  return true;
} catch (const pinna::Error& error) {
  if (HttpError(error).status() != 400) throw;
  if (error.code() == pinna::ErrorCode::bad_audio)
    throw HttpError(400, "bad_audio", error.what(), kReferences);
  throw HttpError(400, "unsupported_value", error.what(), "known_speaker_names");
}

void FileJob::follow_progress(std::string& events) {
  const std::scoped_lock lock(progress_mutex_);
  if (!progress_) return;
  const pinna::Progress& progress = *progress_;
  has_started_ = true;
  const double known_seconds =
      progress.duration && !progress.duration_is_guess ? *progress.duration : progress.transcribed;
  if (const double limit = service_.options.max_audio_seconds; known_seconds > limit) {
    throw HttpError(413, "audio_too_long",
                    "the audio is over the limit of " + std::to_string(std::lround(limit)) + " s",
                    "file");
  }
  if (!request_.streams) return;
  if (const auto event = stream_.next(progress)) events += sse_event(dump(*event));
}

std::optional<pinna::Transcript> FileJob::advance(std::string& events) {
  if (!lease_.is_ready()) return std::nullopt;
  if (!job_) submit_next();
  while (learned_ < request_.speaker_samples.size()) {
    if (!learn_speaker()) return std::nullopt;
    submit_next();
  }
  if (!job_) return std::nullopt;
  const pinna::Job& job = *job_;
  const bool has_ended = job.wait_for({});
  follow_progress(events);
  while (request_.streams && job.wait_for_segment({})) {
    const auto segment = job.next_segment();
    if (!segment) break;
    for (const Json& event : stream_.next(*segment)) events += sse_event(dump(event));
  }
  if (!has_ended) return std::nullopt;
  pinna::Transcript transcript = job.get();
  if (request_.streams) events += sse_event(dump(stream_.done(transcript))) + sse_event("[DONE]");
  return transcript;
}

}  // namespace server
