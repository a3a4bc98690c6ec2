#pragma once

#include <memory>

#include "aligning/alignment.hpp"
#include "assembly/listener.hpp"

namespace pinna::aligning {

/// A listener for a job that encodes the recording again. Where the text differs from what was
/// heard, it finds the text's own words in the window's scores, and corrects their times when the
/// job finishes. Other windows are not encoded. The alignment must outlive the job.
///
/// Null if the model gives no such scores, or if nothing differs.
std::unique_ptr<assembly::Listener> make_forcer(const inference::Model& model,
                                                Alignment& alignment);

}  // namespace pinna::aligning
