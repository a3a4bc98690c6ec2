// The option structs by name and by position, with their defaults; the enumerators; the lists.

#include <algorithm>
#include <pinna/hub.hpp>
#include <pinna/options.hpp>
#include <pinna/version.hpp>
#include <pinna/word_lists.hpp>
#include <tuple>

#include "check.hpp"
#include "parts.hpp"

namespace released {
namespace {

using pinna::Part;
using pinna::Precision;
using pinna::Task;
using Strings = std::vector<std::string>;

auto fields(const pinna::ModelOptions& o) {
  return std::tuple(o.model, o.lm, o.device, o.encoder_device, o.decoder_device, o.lm_device,
                    o.precision, o.batch_size, o.threads, o.memory_limit, o.interleave, o.graphs,
                    o.staged, o.preload, bool(o.on_download));
}

auto fields(const pinna::TranscribeOptions& o) {
  return std::tuple(o.language, o.language_per_window, o.task, o.timestamps, o.word_timestamps,
                    o.itn, o.vad, o.vad_threshold, o.channel, o.split_channels, o.safeguards,
                    o.beam_size, o.beam_threshold, o.nbest, o.prompt, o.hotwords, o.hotword_boost,
                    o.lexicon, o.lm_weight, o.word_bonus, bool(o.on_segment), bool(o.on_progress));
}

auto fields(const pinna::EncodeOptions& o) {
  return std::tuple(o.language, o.itn, o.vad, o.vad_threshold, o.channel, o.split_channels,
                    bool(o.on_progress));
}

void use_model_options() {
  const pinna::DownloadCallback on_download = [](const pinna::DownloadProgress&) {};
  const pinna::ModelOptions named{.model = "m",
                                  .lm = "l",
                                  .device = "d",
                                  .encoder_device = "e",
                                  .decoder_device = "f",
                                  .lm_device = "g",
                                  .precision = Precision::bf16,
                                  .batch_size = 2,
                                  .threads = 3,
                                  .memory_limit = 4,
                                  .interleave = 5,
                                  .graphs = true,
                                  .staged = false,
                                  .preload = {Part::decoder},
                                  .on_download = on_download};
  EXPECT(fields(named) == fields(pinna::ModelOptions{"m",
                                                     "l",
                                                     "d",
                                                     "e",
                                                     "f",
                                                     "g",
                                                     Precision::bf16,
                                                     2,
                                                     3,
                                                     4,
                                                     5,
                                                     true,
                                                     false,
                                                     {Part::decoder},
                                                     on_download}));
  EXPECT(fields(pinna::ModelOptions()) ==
         fields(pinna::ModelOptions{"openai/whisper-small",
                                    "",
                                    "auto",
                                    "",
                                    "",
                                    "",
                                    Precision::automatic,
                                    0,
                                    0,
                                    0,
                                    1,
                                    false,
                                    false,
                                    {Part::encoder, Part::decoder, Part::language_model},
                                    nullptr}));
}

void use_transcribe_options() {
  const auto on_segment = [](const pinna::Segment&) {};
  const auto on_progress = [](const pinna::Progress&) {};
  const pinna::TranscribeOptions named{.language = "de",
                                       .language_per_window = true,
                                       .task = Task::translate,
                                       .timestamps = false,
                                       .word_timestamps = true,
                                       .itn = false,
                                       .vad = true,
                                       .vad_threshold = 0.25,
                                       .channel = 2,
                                       .split_channels = true,
                                       .safeguards = false,
                                       .beam_size = 3,
                                       .beam_threshold = 4,
                                       .nbest = 5,
                                       .prompt = "p",
                                       .hotwords = {"h"},
                                       .hotword_boost = 6,
                                       .lexicon = {"w"},
                                       .lm_weight = 7,
                                       .word_bonus = 8,
                                       .on_segment = on_segment,
                                       .on_progress = on_progress};
  EXPECT(fields(named) == fields(pinna::TranscribeOptions{"de",       true,  Task::translate,
                                                          false,      true,  false,
                                                          true,       0.25,  2,
                                                          true,       false, 3,
                                                          4,          5,     "p",
                                                          {"h"},      6,     {"w"},
                                                          7,          8,     on_segment,
                                                          on_progress}));
  EXPECT(fields(pinna::TranscribeOptions()) == fields(pinna::TranscribeOptions{"auto",
                                                                               false,
                                                                               Task::transcribe,
                                                                               true,
                                                                               false,
                                                                               true,
                                                                               true,
                                                                               0.5,
                                                                               0,
                                                                               false,
                                                                               true,
                                                                               0,
                                                                               std::nullopt,
                                                                               0,
                                                                               "",
                                                                               {},
                                                                               1,
                                                                               {},
                                                                               std::nullopt,
                                                                               std::nullopt,
                                                                               nullptr,
                                                                               nullptr}));

  const pinna::EncodeOptions encoding{.language = "de",
                                      .itn = false,
                                      .vad = true,
                                      .vad_threshold = 0.25,
                                      .channel = 2,
                                      .split_channels = true,
                                      .on_progress = on_progress};
  EXPECT(fields(encoding) ==
         fields(pinna::EncodeOptions{"de", false, true, 0.25, 2, true, on_progress}));
  EXPECT(fields(pinna::EncodeOptions()) ==
         fields(pinna::EncodeOptions{"auto", true, true, 0.5, 0, false, nullptr}));

  const pinna::Progress progress{1, 2};
  EXPECT(progress.transcribed == 1 && progress.duration == 2);
}

void use_names() {
  EXPECT(to_string(Precision::automatic) == "auto" && to_string(Precision::f32) == "f32");
  EXPECT(to_string(Precision::f16) == "f16" && to_string(Precision::bf16) == "bf16");
  EXPECT(to_string(Precision::int8) == "int8");
  EXPECT(to_string(Task::transcribe) == "transcribe" && to_string(Task::translate) == "translate");

  using enum pinna::ErrorCode;
  EXPECT(to_string(invalid_argument) == "invalid_argument" && to_string(io) == "io");
  EXPECT(to_string(bad_audio) == "bad_audio" && to_string(bad_model) == "bad_model");
  EXPECT(to_string(download_failed) == "download_failed" && to_string(internal) == "internal");
  EXPECT(to_string(device_unavailable) == "device_unavailable");
  EXPECT(to_string(out_of_memory) == "out_of_memory" && to_string(cancelled) == "cancelled");
  const pinna::Error error(io, "why");
  const std::runtime_error& base = error;
  EXPECT(error.code() == io && std::string(base.what()) == "why");

  const std::string_view version = pinna::version();
  EXPECT(std::ranges::count(version, '.') == 2);
}

void use_lists_and_hub(const Folders& folders) {
  EXPECT(pinna::read_hotwords(folders.input("hotwords.txt")) == Strings{"ab", "c d"});
  EXPECT(pinna::read_lexicon(folders.input("lexicon.txt")) ==
         Strings{"a", "b", "ab", "w1", "w3", "w5", "w7"});
  EXPECT_THROWS(io, pinna::read_hotwords("absent.txt"));
  static_assert(pinna::kMostLexiconWords >= 2'000'000);

  const std::string model = folders.model("whisper").model;
  EXPECT(std::filesystem::equivalent(pinna::pull(model), model));
  EXPECT_THROWS(download_failed,
                pinna::pull("released/absent", [](const pinna::DownloadProgress&) {}));
  const pinna::DownloadProgress download{"file", 1, 2};
  EXPECT(download.file == "file" && download.received == 1 && download.total == 2);
}

}  // namespace

void use_options(const Folders& folders) {
  use_model_options();
  use_transcribe_options();
  use_names();
  use_lists_and_hub(folders);
}

}  // namespace released
