#pragma once

#include "api/core.hpp"
#include "base/json.hpp"
#include "pinna/batch.hpp"

namespace pinna::corpus {

/// Every setting that affects a job's text, by name. An object with a "fingerprint" is compared by
/// that field alone.
using Settings = nlohmann::ordered_json;

/// Throws `invalid_argument` for options that the models do not support.
Settings settings_of(const api::Core& core, const TranscribeOptions& options,
                     const BatchOptions& job);

/// Returns the fingerprint that each result carries, so that its settings can be checked without
/// the state folder. Defaults are left out, so that adding an option changes no fingerprint.
std::string settings_mark(const Settings& settings);

/// Describes the differences, as in "beam_size was 1 and is 5", or returns "" if there are none. A
/// missing option is newer than its job, and so counts as having its default.
std::string differences(const Settings& before, const Settings& now);

}  // namespace pinna::corpus
