#pragma once

#include <sys/types.h>

#include <utility>

#include "audio/source.hpp"

namespace pinna::audio {

using PipeIdentity = std::pair<dev_t, ino_t>;
/// Opens a source that blocks on its pipe's writer until a stop is requested.
using BlockingOpener = std::function<std::unique_ptr<Source>(const std::stop_token&)>;

/// Returns a non-blocking source for a pipe. FFmpeg can only block, so each pipe gets a thread that
/// decodes a few seconds ahead. Sources on the same pipe read it one after the other.
std::unique_ptr<Source> read_pipe(PipeIdentity pipe, BlockingOpener open,
                                  std::function<void()> wake);

}  // namespace pinna::audio
