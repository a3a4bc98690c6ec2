#pragma once

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"

namespace cli {

/// For a command that gives one text, with no speakers or channels.
void remove_speaker_options(CLI::App& app);

/// Turns the labels on where another option needs them, and has their models loaded at the start.
void settle_speakers(Arguments& arguments);

/// The transcription options, with the voices of the samples.
pinna::TranscribeOptions with_known_speakers(const Arguments& arguments,
                                             pinna::Transcriber& transcriber);

}  // namespace cli
