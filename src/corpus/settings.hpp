#pragma once

#include "api/core.hpp"
#include "base/json.hpp"
#include "pinna/batch.hpp"

namespace pinna::corpus {

/// All that decides a job's text, by name. Where a value is an object, only its "fingerprint"
/// counts.
using Settings = nlohmann::ordered_json;

/// Throws `invalid_argument` for options that the models cannot honour.
Settings settings_of(const api::Core& core, const TranscribeOptions& options,
                     const BatchOptions& job);

/// As "beam_size was 1 and is 5"; empty if there are none. An option that one side lacks is newer
/// than its job, which therefore ran with the default.
std::string differences(const Settings& before, const Settings& now);

}  // namespace pinna::corpus
