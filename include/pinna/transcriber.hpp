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

/// A loaded model. Safe to call from many threads; concurrent recordings share batches. Once it has
/// been moved from, its members throw `invalid_argument`.
class PINNA_API Transcriber {
 public:
  /// Downloads the model if need be, and loads it.
  explicit Transcriber(const ModelOptions& options = {});

  /// Cancels the jobs that have not ended, and gives the model's memory back.
  ~Transcriber();

  Transcriber(Transcriber&& other) noexcept;
  Transcriber& operator=(Transcriber&& other) noexcept;
  Transcriber(const Transcriber&) = delete;
  Transcriber& operator=(const Transcriber&) = delete;

  /// Transcribes one recording of any length. After an error the transcriber stays usable.
  [[nodiscard]] Transcript transcribe(Audio audio, TranscribeOptions options = {});

  /// Queues a recording, and blocks while 256 others wait to be read. Throws `invalid_argument`
  /// for options that the model cannot honour; an error in the audio comes from `Job::get`.
  [[nodiscard]] Job submit(Audio audio, TranscribeOptions options = {});

  /// Like `submit`, for a part of a regular file, in seconds. The times are the whole file's,
  /// so the transcript's `duration` is where the part ends.
  [[nodiscard]] Job submit_part(const std::filesystem::path& file, double offset,
                                std::optional<double> duration, TranscribeOptions options = {});

  /// Like `submit`, for samples that are still to come. A stream can be submitted once.
  [[nodiscard]] Job submit_stream(SampleStream& stream, TranscribeOptions options = {});

  /// Gives words while they are spoken. Streams share batches with each other and with recordings,
  /// and go first. Speakers, split channels, n-best lists and callbacks are refused.
  [[nodiscard]] LiveStream live(const SampleLayout& layout = {}, TranscribeOptions options = {},
                                const LiveOptions& live = {});
  /// The same for a stream that reads a pipe or a file by itself, and closes at its end.
  [[nodiscard]] LiveStream live_from(Audio audio, TranscribeOptions options = {},
                                     const LiveOptions& live = {});

  /// Transcribes many recordings in full batches, with only a bounded number submitted at a time.
  /// Wrong options are refused at once; a recording's fault comes from its own job.
  [[nodiscard]] JobSequence transcribe_all(std::vector<Audio> recordings,
                                           TranscribeOptions options = {},
                                           SequenceOptions sequence = {});
  /// The same, with each recording asked for when it is needed, until `next` gives nothing.
  [[nodiscard]] JobSequence transcribe_all(std::function<std::optional<Audio>()> next,
                                           TranscribeOptions options = {},
                                           SequenceOptions sequence = {});
  /// The same for jobs of any kind, each with options of its own, which `submit_next` submits here.
  [[nodiscard]] JobSequence transcribe_all(std::function<std::optional<Job>()> submit_next,
                                           SequenceOptions sequence = {});

  /// Finds only who speaks when, with no speech model: the transcript has no text. `speakers` is
  /// "auto" unless it is given, and options that bear only on the text are refused.
  [[nodiscard]] Job submit_speakers(Audio audio, TranscribeOptions options = {});
  /// The voice in a sample of one speaker, for `known_speakers`. Throws `bad_audio` if it has none.
  [[nodiscard]] Speaker learn_speaker(std::string name, Audio sample);

  /// Finds the speech in all of a recording, but runs the model only until it knows the language.
  [[nodiscard]] Detection detect(Audio audio, TranscribeOptions options = {});

  /// About what a recording of so many seconds costs, in seconds of a long one. It is more than its
  /// length where the model pads each window, as Whisper does. It serves to weigh progress.
  [[nodiscard]] double expected_work(double seconds) const;

  /// Throws what `submit` would for these options.
  void check(const TranscribeOptions& options) const;

  /// Writes the encoder's output to `file`, atomically, with no need of the other parts. The job's
  /// transcript has only the duration and the warnings. Throws, rather than replace it, if `file`
  /// is anything but this model's encoding of this recording.
  [[nodiscard]] Job submit_encode(Audio audio, const std::filesystem::path& file,
                                  const EncodeOptions& options = {});
  void encode(Audio audio, const std::filesystem::path& file, const EncodeOptions& options = {});
  /// Whether that has been done with these options, since the recording last changed. Throws alike.
  [[nodiscard]] bool is_encoded(const Audio& audio, const std::filesystem::path& file,
                                const EncodeOptions& options = {}) const;

  /// Gives the transcript of a single run. A CTC model needs none of its weights for it. Throws
  /// `bad_model` for a file of another model, and `bad_audio` for one that is no such file.
  [[nodiscard]] Job submit_decode(const std::filesystem::path& file,
                                  TranscribeOptions options = {});
  [[nodiscard]] Transcript decode(const std::filesystem::path& file,
                                  TranscribeOptions options = {});
  /// The word errors of decoding with each pair of weights, in the order of the grid.
  [[nodiscard]] std::vector<SweepPoint> sweep(std::span<const KnownText> recordings,
                                              const SweepGrid& grid = {},
                                              const TranscribeOptions& options = {});

  /// These three wait for the windows in flight, act on every replica, and must not be called from
  /// a callback. An unloaded part gives its memory back, and is loaded again when it is needed.
  void load(Part part);
  void unload(Part part);

  /// Loads a part on another device, and then unloads the old copy, which a failure leaves in
  /// place. Throws `invalid_argument` for a model with several replicas.
  void move(Part part, const Device& device);

  /// The options in effect, with the automatic choices resolved. The precision stays automatic
  /// only where it differs between devices.
  [[nodiscard]] ModelOptions options() const;

  /// The codes of the languages that the model knows, or none if its checkpoint does not say.
  [[nodiscard]] std::vector<std::string> languages() const;

  [[nodiscard]] Statistics statistics() const;

 private:
  friend struct api::Access;
  Transcriber(std::in_place_t tag, std::shared_ptr<api::Core> core);

  std::shared_ptr<api::Core> core_;
};

}  // namespace pinna
