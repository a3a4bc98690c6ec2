#pragma once

#include <string>
#include <string_view>

#include "formats/timed_words.hpp"

namespace pinna::formats {

std::string to_tsv(const Transcript& transcript);
/// The recording ID in CTM and RTTM: the file's stem, with underscores for spaces.
std::string recording_name(std::string_view file);
std::string to_rttm(std::string_view file, const Transcript& transcript);
std::string to_ctm(std::string_view file, const Transcript& transcript);

}  // namespace pinna::formats
