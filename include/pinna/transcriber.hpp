#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "pinna/audio.hpp"
#include "pinna/detection.hpp"
#include "pinna/export.hpp"
#include "pinna/job.hpp"
#include "pinna/job_sequence.hpp"
#include "pinna/live.hpp"
#include "pinna/options.hpp"
#include "pinna/sample_stream.hpp"
#include "pinna/stages.hpp"
#include "pinna/statistics.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

namespace api {
class Core;
}

/// A loaded model. Safe to call from many threads; concurrent recordings share batches. The members
/// of a moved-from transcriber throw `invalid_argument`.
class PINNA_API Transcriber {
 public:
  /// Loads the model, downloading it first if it is not cached.
  explicit Transcriber(const ModelOptions& options = {});

  /// Cancels the unfinished jobs, and frees the model's memory.
  ~Transcriber();

  Transcriber(Transcriber&& other) noexcept;
  Transcriber& operator=(Transcriber&& other) noexcept;
  Transcriber(const Transcriber&) = delete;
  Transcriber& operator=(const Transcriber&) = delete;

  /// Transcribes one recording of any length, and blocks until it is done. The transcriber stays
  /// usable after an error.
  [[nodiscard]] Transcript transcribe(Audio audio, TranscribeOptions options = {});

  /// Queues a recording and returns its job. Blocks while 256 others are waiting to be read. Throws
  /// `invalid_argument` for options that the model does not support; `Job::get` throws audio
  /// errors.
  [[nodiscard]] Job submit(Audio audio, TranscribeOptions options = {});

  /// Like `submit`, for `duration` seconds of a regular file from `offset`, or to its end. Times
  /// are relative to the whole file, so the transcript's `duration` is the time at which the part
  /// ends.
  [[nodiscard]] Job submit_part(const std::filesystem::path& file, double offset,
                                std::optional<double> duration, TranscribeOptions options = {});

  /// Like `submit`, for samples that the caller pushes. A stream can be submitted only once.
  [[nodiscard]] Job submit_stream(SampleStream& stream, TranscribeOptions options = {});

  /// Opens a stream that reports words while they are spoken. Live streams share batches with each
  /// other and with recordings, and have priority. Throws `invalid_argument` with
  /// `split_channels`, `nbest` or a callback.
  [[nodiscard]] LiveStream live(const SampleLayout& layout = {},
                                const TranscribeOptions& options = {},
                                const LiveOptions& live = {});
  /// Like `live`, but the stream reads `audio`, such as a pipe, by itself and closes at its end.
  [[nodiscard]] LiveStream live_from(Audio audio, const TranscribeOptions& options = {},
                                     const LiveOptions& live = {});

  /// Transcribes many recordings in full batches, submitting only a bounded number at a time.
  /// Invalid options throw immediately; a recording's error is thrown by its own job.
  [[nodiscard]] JobSequence transcribe_all(std::vector<Audio> recordings,
                                           TranscribeOptions options = {},
                                           SequenceOptions sequence = {});
  /// Calls `next` for each recording when it is needed, until `next` returns nullopt.
  [[nodiscard]] JobSequence transcribe_all(std::function<std::optional<Audio>()> next,
                                           TranscribeOptions options = {},
                                           SequenceOptions sequence = {});
  /// Calls `submit_next` for each job when it is needed, until it returns nullopt. It must submit
  /// to this transcriber, and may give each job its own kind and options.
  [[nodiscard]] JobSequence transcribe_all(std::function<std::optional<Job>()> submit_next,
                                           SequenceOptions sequence = {});

  /// Queues diarization alone, without the speech model: the transcript has turns but no text.
  /// `speakers` defaults to "auto". Throws `invalid_argument` for options that affect only the
  /// text.
  [[nodiscard]] Job submit_speakers(Audio audio, TranscribeOptions options = {});
  /// Computes the embedding of a single speaker's sample, for `known_speakers`. Throws `bad_audio`
  /// if the sample has under 2 s of speech, or is truncated or damaged.
  [[nodiscard]] Speaker learn_speaker(std::string name, Audio sample);

  /// Like `pinna::align`, where `heard` is this model's transcript of `audio` with `options`. A CTC
  /// model then listens again wherever the text differs, and finds the text's own words there. That
  /// needs samples or a regular file, since a pipe can be read only once.
  [[nodiscard]] Transcript align(Audio audio, const Transcript& heard, std::string_view text,
                                 const TranscribeOptions& options = {});

  /// Returns a recording's language and spans of speech. Voice activity detection covers the whole
  /// recording, but the model runs only until the language is known.
  [[nodiscard]] Detection detect(Audio audio, TranscribeOptions options = {});

  /// Estimates the cost of a recording of `seconds`, for weighting progress. The unit is one second
  /// of a long recording. A short recording costs more than its length if the model pads each
  /// window, as Whisper does.
  [[nodiscard]] double expected_work(double seconds) const;

  /// Validates the options, and throws the error that `submit` would.
  void check(const TranscribeOptions& options) const;

  /// Runs only the encoder, and writes its output to `file` atomically. The job's transcript has
  /// only the duration and the warnings. An existing `file` is replaced only if it is this model's
  /// encoding of this recording; otherwise the call throws.
  [[nodiscard]] Job submit_encode(Audio audio, const std::filesystem::path& file,
                                  const EncodeOptions& options = {});
  /// Like `submit_encode`, but blocks until the file is written.
  void encode(Audio audio, const std::filesystem::path& file, const EncodeOptions& options = {});
  /// Whether `file` is an up-to-date encoding of `audio` with these options. Throws, as
  /// `submit_encode` does, if it belongs to another model or recording.
  [[nodiscard]] bool is_encoded(const Audio& audio, const std::filesystem::path& file,
                                const EncodeOptions& options = {}) const;

  /// Decodes a file from `encode`. The transcript is the same as from transcribing the audio
  /// directly. A CTC model needs none of its weights for this. Throws `bad_model` for another
  /// model's file, and `bad_audio` if `file` is not an encoded file.
  [[nodiscard]] Job submit_decode(const std::filesystem::path& file,
                                  TranscribeOptions options = {});
  /// Like `submit_decode`, but blocks and returns the transcript.
  [[nodiscard]] Transcript decode(const std::filesystem::path& file,
                                  TranscribeOptions options = {});
  /// Decodes the recordings with each pair of language model weights, and returns the word errors
  /// in grid order. Throws `invalid_argument` if there is no language model.
  [[nodiscard]] std::vector<SweepPoint> sweep(std::span<const KnownText> recordings,
                                              const SweepGrid& grid = {},
                                              const TranscribeOptions& options = {});

  /// Load or unload a part on every replica. Unloading frees the part's memory, and it is reloaded
  /// on its next use. These and `move` wait for the windows in flight, and must not be called from
  /// a callback.
  void load(Part part);
  void unload(Part part);

  /// Loads a part on another device, and then unloads the old copy. If loading fails, the old copy
  /// stays. Throws `invalid_argument` for a model with several replicas.
  void move(Part part, const Device& device);

  /// Returns the options in effect, with the automatic choices resolved. The precision stays
  /// `automatic` only if it differs between devices.
  [[nodiscard]] ModelOptions options() const;

  /// Returns the model's language codes, or an empty list if its checkpoint does not state them.
  [[nodiscard]] std::vector<std::string> languages() const;

  /// Returns the current memory use, and the batch counts and stage times so far.
  [[nodiscard]] Statistics statistics() const;

 private:
  friend struct api::Access;
  Transcriber(std::in_place_t tag, std::shared_ptr<api::Core> core);

  std::shared_ptr<api::Core> core_;
};

/// The last step of `Transcriber::learn_speaker`, for a caller that cannot wait. `heard` is the
/// result of `submit_speakers` on the sample, with `speakers` set to "1".
[[nodiscard]] PINNA_API Speaker speaker_of_sample(std::string name, Transcript heard);

}  // namespace pinna
