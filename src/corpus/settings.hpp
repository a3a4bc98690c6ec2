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

/// Each result carries this, so that it tells its settings even without the job's state. It leaves
/// out the defaults, so that a new option changes no mark.
std::string settings_mark(const Settings& settings);

/// As "beam_size was 1 and is 5"; empty if there are none. An option that one side lacks is newer
/// than its job, which therefore ran with the default.
std::string differences(const Settings& before, const Settings& now);

}  // namespace pinna::corpus
