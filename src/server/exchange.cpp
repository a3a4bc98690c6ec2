#include "server/exchange.hpp"

#include <cmath>

#include "server/openai_json.hpp"
#include "server/refusal.hpp"

namespace server {
namespace {

using namespace std::chrono_literals;

Refusal client_left() {
  return {499, "client_left", "the client has left"};
}

void send(const Exchange::Write& write, const std::string& data) {
  if (!write("data: " + data + "\n\n")) throw client_left();
}

}  // namespace

Exchange::~Exchange() {
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
  metrics_.count(status, taken.count(), audio_seconds_);
}

void Exchange::start(pinna::Transcriber& transcriber, const Upload& upload, double max_seconds) {
  max_seconds_ = max_seconds;
  pinna::TranscribeOptions options = wishes.options;
  learn_speakers(transcriber, options);
  options.on_progress = [this](const pinna::Progress& progress) {
    const std::scoped_lock lock(mutex_);
    known_seconds_ = progress.duration && !progress.duration_is_guess ? *progress.duration
                                                                      : progress.transcribed;
  };
  if (!upload.audio) throw Refusal(400, "missing_parameter", "the file is missing", "file");
  job_ = std::make_unique<pinna::Job>(
      transcriber.submit(upload.audio->audio("the file"), std::move(options)));
  while (!step()) {
    const std::scoped_lock lock(mutex_);
    if (known_seconds_) return;
  }
  wait();
}

void Exchange::learn_speakers(pinna::Transcriber& transcriber,
                              pinna::TranscribeOptions& options) const {
  constexpr const char* kParameter = "known_speaker_references";
  constexpr double kLongestSample = 120;
  for (std::size_t i = 0; i < wishes.speaker_names.size(); ++i) {
    const std::string& name = wishes.speaker_names[i];
    const Spool sample;
    sample.add(wishes.speaker_samples[i]);
    pinna::TranscribeOptions alone{.speakers = "1"};
    alone.on_progress = [](const pinna::Progress& progress) {
      if (progress.transcribed > kLongestSample)
        throw pinna::Error(pinna::ErrorCode::bad_audio,
                           "a speaker's sample is over the limit of 120 s");
    };
    try {
      const auto heard =
          transcriber.submit_speakers(sample.audio("a speaker's sample"), alone).get();
      if (!heard.complete)
        throw Refusal(400, "bad_audio", "a speaker's sample is cut short or damaged", kParameter);
      if (heard.speakers.empty())
        throw Refusal(400, "bad_audio", "a speaker's sample holds no speech", kParameter);
      options.known_speakers.push_back({name, heard.speakers.front().voice});
      transcriber.check(options);
    } catch (const pinna::Error& error) {
      const Refusal cause(error);
      if (cause.status() != 400) throw;
      throw Refusal(
          400, "unsupported_value", error.what(),
          error.code() == pinna::ErrorCode::bad_audio ? kParameter : "known_speaker_names");
    }
  }
}

// True once the job has ended.
bool Exchange::step() {
  const bool ended = job_->wait_for(50ms);
  if (has_left_()) throw client_left();
  const std::scoped_lock lock(mutex_);
  if (known_seconds_ > max_seconds_) {
    throw Refusal(
        413, "audio_too_long",
        "the audio is over the limit of " + std::to_string(std::lround(max_seconds_)) + " s",
        "file");
  }
  return ended;
}

pinna::Transcript Exchange::wait() {
  while (!step()) {
  }
  pinna::Transcript transcript = job_->get();
  audio_seconds_ = transcript.duration;
  return transcript;
}

void Exchange::send_segments(const Write& write) {
  while (job_->wait_for_segment({})) {
    auto segment = job_->next_segment();
    if (!segment) return;
    send(write, dump(delta_event(wishes, last_sent_ ? &*last_sent_ : nullptr, *segment)));
    if (wishes.reply == Reply::diarized_json)
      send(write, dump(diarized_segment(sent_++, *segment)));
    last_sent_ = std::move(segment);
  }
}

void Exchange::stream(const Write& write) {
  constexpr int kStepsBetweenSigns = 300;  // A proxy would close a stream that stays silent.
  try {
    for (int steps = 1; !step(); ++steps) {
      send_segments(write);
      if (steps % kStepsBetweenSigns == 0) write(": at work\n");
    }
    send_segments(write);
    send(write, dump(done_event(wishes, wait())));
    status = 200;
    write("data: [DONE]\n\n");
  } catch (...) {
    const Refusal refusal = current_refusal();
    status = refusal.status();
    write("data: " + refusal.json() + "\n\n");
  }
}

}  // namespace server
