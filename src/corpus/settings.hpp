#pragma once

#include <nlohmann/json.hpp>

#include "engine/model.hpp"

namespace pinna::corpus {

/// All that decides a job's text, by name. Where a value is an object, only its "fingerprint"
/// counts.
using Settings = nlohmann::ordered_json;

Settings named(const std::string& name, std::string_view content);

/// `window` holds the defaults that the model has filled in.
Settings option_settings(const TranscribeOptions& options, const engine::WindowOptions& window);

/// As "beam_size was 1 and is 5"; empty if there are none.
std::string differences(const Settings& before, const Settings& now);

}  // namespace pinna::corpus
