#pragma once

#include "engine/model.hpp"
#include "engine/stage_clock.hpp"
#include "engine/work_queue.hpp"

namespace pinna::engine {

/// Decodes the submitted recordings, a window at a turn, and queues their windows, until the queue
/// closes.
void read_submissions(WorkQueue& queue, const WindowLimits& limits, StageClock& clock);

}  // namespace pinna::engine
