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
  f32,        ///< Plain ATen: the reference.
  f16,
  bf16,
  int8,  ///< Pinna's own kernels; CPU only.
  int4,  ///< The same, with most weights in 4 bits.
};

/// "auto", or the enumerator's name.
PINNA_API std::string_view to_string(Precision precision) noexcept;

/// A CTC model's encoder holds all its weights; its decoder only picks the tokens. The language
/// model is a part where it is a neural one. The last two tell speakers apart.
enum class Part { encoder, decoder, language_model, speaker_model, segmentation_model };
inline constexpr std::array kAllParts{Part::encoder, Part::decoder, Part::language_model,
                                      Part::speaker_model, Part::segmentation_model};

/// As `ModelOptions::model`, for a transcriber that only tells speakers apart.
inline constexpr const char* kNoSpeechModel = "none";

/// What a `Transcriber` loads, and how it runs it.
struct ModelOptions {
  /// A local folder, a Hugging Face name with any "@REVISION", or a short name such as "turbo".
  std::string model = "openai/whisper-small";
  /// A language model: an ARPA file, plain or gzipped, or a GPT-2's Hugging Face name or folder.
  std::string lm = {};

  /// A name for `Device::parse`; a list such as "cuda:0,cuda:1", for a replica on each; or "auto",
  /// for the accelerator with the most free memory, and the CPU where there is none.
  std::string device = "auto";
  std::string encoder_device = {};  ///< One device, in place of `device` for this part.
  std::string decoder_device = {};
  std::string lm_device = {};  ///< For a GPT-2. By default it is the decoder's.

  Precision precision = Precision::automatic;
  /// The most windows that a device works on together, up to 1024. With 0, it is 8 on a CPU and
  /// follows from an accelerator's free memory.
  int batch_size = 0;
  int threads = 0;  ///< Compute threads, up to 1024; 0 means the cores this process may use.
  /// The bytes that this process may hold on each of the model's devices; on the CPU, its resident
  /// memory. Batches are sized to keep within it. With 0, they are sized from what is free.
  std::size_t memory_limit = 0;
  /// How many recordings take turns, up to 1024. With 1, those that were submitted earlier go
  /// first; with more, a short one does not wait behind a long one.
  int interleave = 1;
  /// Whisper's and Parakeet TDT's decoders run as graphs wherever the device can capture them. This
  /// refuses any other model or device, and `no_graphs` turns graphs off.
  bool graphs = false;
  /// Never holds the encoder together with the other parts, for when they do not fit: it encodes
  /// what is waiting, unloads, and decodes that. Nothing is preloaded.
  bool staged = false;
  /// The parts to load at once. Any other is loaded when it is first needed.
  std::vector<Part> preload = {Part::encoder, Part::decoder, Part::language_model};

  /// The transcriber keeps a copy until it is destroyed, so all that this refers to must live as
  /// long. Weights that are not preloaded may be downloaded later, within the call that first needs
  /// them. It always runs on the caller's thread.
  DownloadCallback on_download = {};

  bool no_graphs = false;
  /// The seconds for which caches and graphs are kept after the last job, ready for the next.
  double keep_warm = 0;

  /// The folder that keeps the CPU's packed weights for later runs, or "off". By default it is
  /// $PINNA_WEIGHT_CACHE, or else pinna/weights in the user's cache folder.
  std::string weight_cache = {};
  std::size_t weight_cache_size = std::size_t{8} << 30U;  ///< In bytes.

  /// For `TranscribeOptions::speakers`: CAM++, as a Hugging Face name, a folder or its weights'
  /// file. By default it is Resemblyzer's encoder, which is built in.
  std::string speaker_model = {};
  /// Likewise pyannote's segmentation-3.0, which also finds overlap. By default it is the voice
  /// activity detector.
  std::string segmentation_model = {};
  std::string speaker_device = {};       ///< By default the encoder's.
  std::string segmentation_device = {};  ///< By default the speaker model's.
};

enum class Task { transcribe, translate };

/// The enumerator's name.
PINNA_API std::string_view to_string(Task task) noexcept;

struct Progress {
  double transcribed = 0;          ///< Seconds of the recording that are done.
  std::optional<double> duration;  ///< An estimate until all is read; a pipe may have none.
  bool duration_is_guess = false;  ///< It is from the bit rate, and can be many times too long.
};

/// How to transcribe one recording.
///
/// A job's callbacks run on the library's threads, one at a time and in order, and never after the
/// job has been waited for. Those of different jobs may run at once. They may cancel a job but must
/// not submit or wait for one. An exception from one fails its job alone.
struct TranscribeOptions {
  /// A code or a name such as "de" or "German", "auto" to detect it, or a list such as "de,en" to
  /// detect it among those. "zh-CN" and "zh-TW" also choose the script.
  std::string language = "auto";
  bool language_per_window = false;  ///< Detects it anew for each window of up to 30 s.
  Task task = Task::transcribe;      ///< `translate` gives English.
  bool timestamps = true;            ///< Off, each window is one segment.
  bool word_timestamps = false;
  bool itn = true;  ///< Off, SenseVoice writes no punctuation, and spells numbers out.

  /// Voice activity detection: only speech, with a margin, reaches the model.
  bool vad = true;
  double vad_threshold = 0.5;   ///< Between 0 and 1. A lower one takes more for speech.
  int channel = 0;              ///< The one to hear, counted from 1. With 0, all are heard.
  bool split_channels = false;  ///< Mixes no channels, and labels the segments.

  /// Against invented text, loops and lost speech. Off, each window gets one plain search.
  bool safeguards = true;
  /// 1 is greedy; up to 16 for Whisper, 64 for Parakeet TDT and 1000 for CTC. With 0 it is 1,
  /// unless hotwords, a lexicon, a language model or an n-best list need a beam: then it is 5, 8
  /// and 100.
  int beam_size = 0;
  /// For CTC and TDT: how far, in nats, a prefix may fall behind the best: 12, or 20 for a GPT-2.
  std::optional<double> beam_threshold = {};
  int nbest = 0;  ///< The most readings of each window to put in `Transcript::nbest`.

  /// Text that each window is taken to follow, to set style and spelling. Of one that is too long
  /// for the model, the end is used.
  std::string prompt = {};
  /// Up to 10,000 words or phrases to favour, of up to 200 bytes each and in any letter case.
  std::vector<std::string> hotwords = {};
  double hotword_boost = 1;               ///< How strongly, above 0 and up to 10.
  std::vector<std::string> lexicon = {};  ///< For CTC: the only words to write, in any letter case.
  /// A reading scores its acoustic log-probability, `lm_weight` times the language model's, and
  /// `word_bonus` for each word. Their defaults depend on the two models.
  std::optional<double> lm_weight = {};
  std::optional<double> word_bonus = {};

  std::function<void(const Segment&)> on_segment = {};
  std::function<void(const Progress&)> on_progress = {};

  bool digits = false;  ///< Writes spoken English numbers, dates, times and money as figures.
  /// The sound track of a video to hear, counted from 1. With 0, it is one that is labelled with
  /// `language`, or else the default one.
  int audio_track = 0;

  /// Labels who speaks: "auto", their number, or a range such as "2-5", up to 50. It implies word
  /// times, and the segments then come only once the whole recording has been heard.
  std::string speakers = {};
  /// Voices to call by their names, from `Transcriber::learn_speaker` or an earlier transcript.
  std::vector<Speaker> known_speakers = {};
};

/// Those of `TranscribeOptions` that bear on the encoder's output.
struct EncodeOptions {
  std::string language = "auto";  ///< It is stored, and decoding takes it unless told another.
  bool itn = true;
  bool vad = true;
  double vad_threshold = 0.5;
  int channel = 0;
  bool split_channels = false;
  std::function<void(const Progress&)> on_progress = {};
  int audio_track = 0;
};

PINNA_API EncodeOptions encode_options(const TranscribeOptions& options);

}  // namespace pinna
