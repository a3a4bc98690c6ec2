#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/export.hpp"
#include "pinna/hub.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

enum class Precision {
  automatic,  ///< int8 on a CPU, f16 on CUDA, f32 on other devices.
  f32,        ///< Plain ATen: the reference implementation.
  f16,
  bf16,
  int8,  ///< Pinna's own kernels; CPU only.
  int4,  ///< Like int8, with most weights in 4 bits.
};

/// Returns "auto" for `automatic`, and otherwise the enumerator's name.
PINNA_API std::string_view to_string(Precision precision) noexcept;

/// A component that is loaded and placed on its own. A CTC model's encoder holds all its weights;
/// its decoder only picks the tokens. Only a neural language model counts as a part. The speaker
/// and segmentation models do diarization.
enum class Part { encoder, decoder, language_model, speaker_model, segmentation_model, aligner };
inline constexpr std::array kAllParts{Part::encoder,
                                      Part::decoder,
                                      Part::language_model,
                                      Part::speaker_model,
                                      Part::segmentation_model,
                                      Part::aligner};

/// The `ModelOptions::model` of a transcriber that only does diarization.
inline constexpr const char* kNoSpeechModel = "none";

/// What a `Transcriber` loads, and how it runs it.
struct ModelOptions {
  /// A local folder, a Hugging Face name with any "@REVISION", or a short name such as "turbo".
  std::string model = "openai/whisper-small";
  /// A language model: an ARPA file, plain or gzipped, or the Hugging Face name or folder of a
  /// GPT-2 or a Llama-style model.
  std::string lm = {};

  /// A name for `Device::parse`; a list such as "cuda:0,cuda:1", for a replica on each; or "auto",
  /// for the accelerator with the most free memory, or the CPU if there is none.
  std::string device = "auto";
  std::string encoder_device = {};  ///< One device, which overrides `device` for this part.
  std::string decoder_device = {};
  std::string lm_device = {};  ///< For a neural one. Defaults to the decoder's device.

  Precision precision = Precision::automatic;
  /// The maximum number of windows in a batch, up to 1024. 0 means 8 on a CPU (16 for Qwen3-ASR),
  /// and a size that fits the free memory on an accelerator.
  int batch_size = 0;
  int threads = 0;  ///< Compute threads, up to 1024; 0 means the cores this process may use.
  /// The bytes that this process may hold on each of the model's devices; on the CPU, its resident
  /// memory. Batches are sized to stay within it. 0 sizes them from the free memory.
  std::size_t memory_limit = 0;
  /// How many recordings are interleaved, up to 1024. With 1, recordings run in submission order;
  /// with more, a short one does not wait behind a long one.
  int interleave = 1;
  /// Requires CUDA graphs: a model or device that cannot use them is rejected. By default,
  /// all but CTC models use graphs wherever the device can capture them.
  bool graphs = false;
  /// Never loads the encoder together with the other parts, for when they do not fit: encodes the
  /// waiting windows, unloads the encoder, and then decodes them. Nothing is preloaded.
  bool staged = false;
  /// The parts that the constructor loads. The others are loaded on first use.
  std::vector<Part> preload = {Part::encoder, Part::decoder, Part::language_model, Part::aligner};

  /// Reports download progress, always on the caller's thread. Weights that are not preloaded may
  /// be downloaded later, in the call that first needs them, so whatever this refers to must
  /// outlive the transcriber.
  DownloadCallback on_download = {};

  /// Turns CUDA graphs off.
  bool no_graphs = false;
  /// How many seconds caches and graphs are kept after the last job, ready for the next.
  double keep_warm = 0;

  /// The folder that caches the CPU's packed weights for later runs, or "off". Defaults to
  /// $PINNA_WEIGHT_CACHE, or else pinna/weights in the user's cache folder.
  std::string weight_cache = {};
  std::size_t weight_cache_size = std::size_t{8} << 30U;  ///< The size limit, in bytes.

  /// The speaker embedding model for `TranscribeOptions::speakers`: CAM++, as a Hugging Face name,
  /// a folder or a weights file. Defaults to Resemblyzer's encoder, which is built in.
  std::string speaker_model = {};
  /// pyannote's segmentation-3.0, which also finds overlapping speech, as a name, folder or file.
  /// By default the voice activity detector segments the speech.
  std::string segmentation_model = {};
  std::string speaker_device = {};       ///< Defaults to the encoder's device.
  std::string segmentation_device = {};  ///< Defaults to the speaker model's device.

  /// Encodes all of the silence that pads a Whisper window to 30 s, as the reference does. By
  /// default each eight frames of it are pooled into one, which is much faster for short clips.
  bool full_frames = false;
  /// A CTC model, such as wav2vec2, that times the words of Canary or Qwen3-ASR.
  std::string aligner = {};
  std::string aligner_device = {};  ///< Defaults to the decoder's device.
};

enum class Task { transcribe, translate };

/// Returns the enumerator's name.
PINNA_API std::string_view to_string(Task task) noexcept;

struct Progress {
  double transcribed = 0;  ///< Seconds of the recording that are done.
  /// In seconds; an estimate until all is read. A pipe may have none.
  std::optional<double> duration;
  bool duration_is_guess = false;  ///< `duration` comes from the bit rate, and may be far too long.
};

/// How to transcribe one recording.
///
/// A job's callbacks run on the library's threads, one at a time and in order, and never after a
/// wait for the job has returned. Callbacks of different jobs may run concurrently. A callback may
/// cancel a job, but must not submit or wait for one. An exception from it fails only its own job.
struct TranscribeOptions {
  /// A code or a name such as "de" or "German", "auto" to detect the language, or a list such as
  /// "de,en" to detect it among those. "zh-CN" and "zh-TW" also choose the script.
  std::string language = "auto";
  bool language_per_window = false;  ///< Detects the language for each window of up to 30 s.
  Task task = Task::transcribe;      ///< `translate` translates into English.
  bool timestamps = true;            ///< If false, each window is one segment.
  bool word_timestamps = false;
  bool itn = true;  ///< SenseVoice's inverse text normalisation: punctuation, numbers as digits.

  /// Voice activity detection: only speech, with a margin, reaches the model.
  bool vad = true;
  double vad_threshold = 0.5;   ///< Between 0 and 1. Lower values count more as speech.
  int channel = 0;              ///< The channel to transcribe, counted from 1; 0 means all.
  bool split_channels = false;  ///< Transcribes channels separately, and labels the segments.

  /// Guards against hallucinations, repetition loops and missed speech. If false, each window is
  /// decoded once, with no checks.
  bool safeguards = true;
  /// 1 is greedy. The maximum is 64 for Parakeet TDT, 1000 for CTC and 16 for the others. 0 means
  /// 8, 100 and 4 (5 for Whisper) if hotwords, a lexicon, a language model or `nbest` need a beam.
  /// Otherwise it is greedy, except that Whisper keeps up to three hypotheses where it is in doubt.
  int beam_size = 0;
  /// For CTC and TDT: prunes prefixes this many nats behind the best. Default 12, or 20 to rescore.
  std::optional<double> beam_threshold = {};
  int nbest = 0;  ///< The maximum number of hypotheses per window in `Transcript::nbest`.

  /// Text given as the preceding context of each window, to set style and spelling. If it is too
  /// long for the model, its end is used.
  std::string prompt = {};
  /// Up to 10,000 words or phrases to favour, of up to 200 bytes each and in any letter case.
  std::vector<std::string> hotwords = {};
  double hotword_boost = 1;               ///< The hotwords' strength, above 0 and up to 10.
  std::vector<std::string> lexicon = {};  ///< For CTC: the only words allowed, in any letter case.
  /// A hypothesis's score is its acoustic log-probability, plus `lm_weight` times its language
  /// model log-probability, plus `word_bonus` for each word. The defaults depend on the two models.
  std::optional<double> lm_weight = {};
  std::optional<double> word_bonus = {};

  /// Called with each segment, in order, as soon as it is final.
  std::function<void(const Segment&)> on_segment = {};
  std::function<void(const Progress&)> on_progress = {};

  bool digits = false;  ///< Writes spoken English numbers, dates, times and money as digits.
  /// The audio track of a video to transcribe, counted from 1. 0 picks a track that is labelled
  /// with `language`, or else the default track.
  int audio_track = 0;

  /// Turns on diarization: "auto", the number of speakers, or a range such as "2-5", up to 50. It
  /// implies word timestamps, and delays all segments until the whole recording is transcribed. A
  /// live stream labels each utterance as it ends, and takes a number only as an upper limit.
  std::string speakers = {};
  /// Voices to label by name, from `Transcriber::learn_speaker` or an earlier transcript.
  std::vector<Speaker> known_speakers = {};

  bool fillers = true;  ///< If false, hesitations such as "uh" and "um" are left out.
  /// Up to 10,000 house spellings, each "HEARD = WRITTEN" or only the spelling. They match whole
  /// words in any letter case.
  std::vector<std::string> replace = {};
  /// The language to translate into. Whisper has only English. Canary translates into English from
  /// its other languages, and from English into them.
  std::string target_language = {};
};

/// The members of `TranscribeOptions` that affect the encoder's output.
struct EncodeOptions {
  std::string language = "auto";  ///< Stored in the file, as the default for decoding.
  bool itn = true;
  bool vad = true;
  double vad_threshold = 0.5;
  int channel = 0;
  bool split_channels = false;
  std::function<void(const Progress&)> on_progress = {};
  int audio_track = 0;
};

/// Returns the members of `options` that `EncodeOptions` has.
PINNA_API EncodeOptions encode_options(const TranscribeOptions& options);

}  // namespace pinna
