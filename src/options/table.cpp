#include "audio/source.hpp"
#include "options/check.hpp"
#include "options/member.hpp"
#include "pinna/word_lists.hpp"

namespace pinna {

using options::option;

namespace {

std::vector<Use> every_use() {
  using enum Use;
  return {transcribe, live, align, encode, speakers, detect, serve};
}

}  // namespace

// clang-format off
std::span<const Option<ModelOptions>> model_option_table() {
  using M = ModelOptions;
  using enum Affects;
  using enum Use;
  constexpr double kMost = options::kLargestCount;
  // Never destroyed, since a static Transcriber might otherwise outlive the table.
  static const auto* const table = new std::vector{
    option<&M::model>({.name = "model", .help = "tiny, base, small, turbo, parakeet, a Hugging Face name or a folder", .affects = encoder, .letter = 'm', .is_path = true, .uses = {transcribe, live, align, encode, detect, serve}}),
    option<&M::device>({.name = "device", .help = "auto, cpu, cuda:1, or a list for a replica on each: cuda:0,cuda:1", .uses = every_use()}),
    option<&M::encoder_device>({.name = "encoder_device", .help = "One device for the encoder", .uses = {transcribe, live, align, encode, serve}}),
    option<&M::decoder_device>({.name = "decoder_device", .help = "One device for the decoder"}),
    option<&M::memory_limit>({.name = "memory_limit", .help = "The memory limit on each device, such as 2G or 600M", .uses = {transcribe, live, align, encode, speakers, serve}}),
    option<&M::precision>({.name = "precision", .help = "auto is int8 on a CPU and f16 on CUDA; int4 needs the least memory", .uses = every_use()}),
    option<&M::full_frames>({.name = "full_frames", .help = "Encode all of a window's padding, as the reference does, which is slower", .only_for = "Whisper", .uses = {transcribe, live, align, encode, detect, serve}}),
    option<&M::weight_cache>({.name = "weight_cache", .help = "The folder that keeps a CPU's packed weights between runs, or off", .is_path = true, .uses = {transcribe, live, align, encode, serve}}),
    option<&M::weight_cache_size>({.name = "weight_cache_size", .help = "The weight cache's size limit, such as 8G", .uses = {transcribe, live, align, encode, serve}}),
    option<&M::lm>({.name = "lm", .help = "A language model: an ARPA file, or a GPT-2 or Llama by its name or folder", .affects = text, .is_path = true}),
    option<&M::lm_device>({.name = "lm_device", .help = "One device for a neural language model"}),
    option<&M::aligner>({.name = "aligner", .help = "A CTC model that times the words, such as facebook/wav2vec2-base-960h", .affects = text, .only_for = "Canary and Qwen3-ASR", .is_path = true}),
    option<&M::aligner_device>({.name = "aligner_device", .help = "One device for the aligner"}),
    option<&M::speaker_model>({.name = "speaker_model", .help = "CAM++ by its name, folder or file, in place of the built-in speaker model", .affects = text, .is_path = true, .uses = {transcribe, live, speakers, serve}}),
    option<&M::segmentation_model>({.name = "segmentation_model", .help = "pyannote's segmentation-3.0 by its name, folder or file, which also finds overlap", .affects = text, .is_path = true, .uses = {transcribe, live, speakers, serve}}),
    option<&M::speaker_device>({.name = "speaker_device", .help = "One device for the speaker model", .uses = {transcribe, live, speakers, serve}}),
    option<&M::segmentation_device>({.name = "segmentation_device", .help = "One device for the segmentation model", .uses = {transcribe, live, speakers, serve}}),
    option<&M::staged>({.name = "staged", .help = "Encode, unload and then decode, where the parts do not fit together", .uses = {transcribe, align, serve}}),
    option<&M::graphs>({.name = "graphs", .help = "Insist on CUDA graphs, which are used by default where they can be", .only_for = "Whisper, Canary, Qwen3-ASR and Parakeet TDT"}),
    option<&M::no_graphs>({.name = "no_graphs", .help = "Launch the decoder's operators one by one, with no CUDA graphs"}),
    option<&M::keep_warm>({.name = "keep_warm", .help = "The idle seconds after which caches and graphs are freed", .range = {0, 1e7}, .uses = {transcribe, live, align, encode, serve}}),
    option<&M::batch_size>({.name = "batch_size", .help = "The maximum windows of 30 s in a batch; 0 chooses it for the model and the free memory", .range = {0, kMost}, .uses = {transcribe, live, align, encode, speakers, serve}}),
    option<&M::threads>({.name = "threads", .help = "Compute threads; 0 uses the cores that are allowed", .range = {0, kMost}, .uses = every_use()}),
    option<&M::interleave>({.name = "interleave", .help = "How many recordings are interleaved, so that short ones need not wait", .range = {1, kMost}, .uses = {transcribe, align, encode, speakers}}),
  };
  return *table;
}

std::span<const Option<TranscribeOptions>> transcribe_option_table() {
  using T = TranscribeOptions;
  using enum Affects;
  using enum Use;
  static const auto* const table = new std::vector{
    option<&T::language>({.name = "language", .help = "Such as de, German or zh-TW, auto to detect it, or a list to detect it among: de,en", .affects = encoder, .letter = 'l', .uses = {transcribe, live, align, encode, detect, serve}}),
    option<&T::language_per_window>({.name = "language_per_window", .help = "Detect the language anew every 30 s", .affects = text, .only_for = "multilingual Whisper, Canary, Qwen3-ASR and SenseVoice"}),
    option<&T::task>({.name = "task", .help = "translate gives English", .affects = text, .only_for = "multilingual Whisper and Canary", .uses = {transcribe, live}}),
    option<&T::target_language>({.name = "target_language", .help = "The language to translate into", .affects = text, .only_for = "multilingual Whisper and Canary", .uses = {transcribe, live, serve}}),
    option<&T::timestamps>({.name = "timestamps", .help = "Timed segments within a window, which some tuned models lack", .affects = text}),
    option<&T::word_timestamps>({.name = "word_timestamps", .help = "Time each word; srt, vtt and ctm always do", .affects = text, .uses = {transcribe, live, serve}}),
    option<&T::speakers>({.name = "speakers", .help = "Label who speaks: auto, their number, or a range such as 2-5", .affects = text, .range = {0, 16}, .uses = {transcribe, live, speakers, serve}}),
    option<&T::beam_size>({.name = "beam_size", .help = "1 is greedy; 0 chooses a search for the model and the other options", .affects = text, .range = {0, 1000}}),
    option<&T::beam_threshold>({.name = "beam_threshold", .help = "How far a prefix may fall behind, in nats: 12, or 20 with a neural language model", .affects = text, .range = {1, 100}, .only_for = "CTC models and Parakeet TDT"}),
    option<&T::nbest>({.name = "nbest", .help = "List this many hypotheses of each window in json and jsonl", .affects = text, .range = {0, 1000}, .uses = {transcribe}}),
    option<&T::lexicon>({.name = "lexicon", .help = "The only words to write", .affects = text, .range = {0, kMostLexiconWords}, .only_for = "CTC models", .read_list = read_lexicon}),
    option<&T::itn>({.name = "itn", .help = "Punctuation and numbers as figures", .affects = encoder, .only_for = "SenseVoice", .uses = {transcribe, live, align, encode, serve}}),
    option<&T::digits>({.name = "digits", .help = "Write spoken English numbers, dates and money as figures", .affects = text}),
    option<&T::fillers>({.name = "fillers", .help = "Hesitations such as uh and um", .affects = text}),
    option<&T::replace>({.name = "replace", .help = "House spellings, as HEARD = WRITTEN", .affects = text, .range = {0, 10000}, .read_list = read_spellings}),
    option<&T::prompt>({.name = "prompt", .help = "Text that sets the style and spelling", .affects = text, .range = {0, 8192}, .only_for = "Whisper and Qwen3-ASR"}),
    option<&T::hotwords>({.name = "hotwords", .help = "Words or phrases to favour", .affects = text, .range = {0, 10000}, .read_list = read_hotwords}),
    option<&T::hotword_boost>({.name = "hotword_boost", .help = "How strongly hotwords are favoured", .affects = text, .range = {0, 10, true}}),
    option<&T::vad>({.name = "vad", .help = "Voice activity detection, which gives the model only the speech", .affects = encoder, .uses = {transcribe, live, align, encode, serve}}),
    option<&T::vad_threshold>({.name = "vad_threshold", .help = "Lower values count more of the audio as speech", .affects = encoder, .range = {0, 1, true, true}, .uses = every_use()}),
    option<&T::safeguards>({.name = "safeguards", .help = "Checks for hallucinations, loops and lost speech", .affects = text}),
    option<&T::audio_track>({.name = "audio_track", .help = "The sound track of a video, from 1; 0 picks by language, or else the default track", .affects = encoder, .range = {0, 1000}, .uses = every_use()}),
    option<&T::channel>({.name = "channel", .help = "The channel to transcribe, from 1; 0 means all", .affects = encoder, .range = {0, audio::kMaxChannels}, .uses = every_use()}),
    option<&T::split_channels>({.name = "split_channels", .help = "Transcribe each channel separately, and label it", .affects = encoder, .uses = {transcribe, encode, speakers, serve}}),
    option<&T::lm_weight>({.name = "lm_weight", .help = "The weight of the language model's score", .affects = text, .range = {0, 100}}),
    option<&T::word_bonus>({.name = "word_bonus", .help = "Added for each word, with a language model", .affects = text, .range = {-100, 100}}),
  };
  return *table;
}
// clang-format on

}  // namespace pinna
