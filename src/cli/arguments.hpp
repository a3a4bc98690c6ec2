#pragma once

#include <filesystem>
#include <optional>
#include <pinna/pinna.hpp>
#include <string>
#include <vector>

#include "cli/inputs.hpp"
#include "cli/status.hpp"
#include "server/server.hpp"

namespace cli {

enum class Command {
  transcribe,
  batch,
  merge,
  eval,
  serve,
  encode,
  decode,
  pull,
  devices,
  speakers,
  live,
  align,
  detect,
  models
};

inline constexpr double kDefaultCollar = 0.25;

struct LiveArguments {
  std::string input = "-";
  std::optional<pinna::SampleLayout> raw;
  bool from_microphone = false;
  pinna::LiveOptions options;
};

struct Arguments {
  Command command = Command::transcribe;
  std::vector<Input> inputs;
  pinna::ModelOptions model;
  pinna::TranscribeOptions transcription;
  std::vector<std::pair<std::string, std::filesystem::path>> speaker_samples;  ///< By name.
  std::vector<pinna::Format> formats{pinna::Format::txt};
  pinna::SubtitleOptions subtitles;
  std::filesystem::path output;  ///< That of -o, until it has become one of these two.
  std::filesystem::path output_dir;
  std::filesystem::path output_file;
  std::optional<double> offset;
  std::optional<double> duration;
  std::optional<std::string> model_to_remove;
  bool overwrites = false;
  bool skips_existing = false;
  std::filesystem::path script;     ///< The text to align.
  std::filesystem::path reference;  ///< With it, decode sweeps over `grid`.
  pinna::SweepGrid grid;
  pinna::BatchOptions batch;
  bool finds_shard = false;                    ///< In the environment.
  std::vector<std::filesystem::path> results;  ///< For merge and eval.
  pinna::EvaluationOptions evaluation;
  std::optional<double> collar;  ///< With it, eval scores speakers.
  server::Options server;
  LiveArguments live;
  bool checks_devices = false;
  bool timings = false;
  bool quiet = false;
  bool verbose = false;
  std::vector<std::string> warnings;  ///< Of the call itself.
};

/// Gives nothing where the help or the version was all that was wanted, and has been printed.
/// Throws `invalid_argument` for a wrong call.
std::optional<Arguments> parse_arguments(std::vector<std::string> words);

}  // namespace cli
