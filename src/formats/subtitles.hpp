#pragma once

#include <string>
#include <string_view>

#include "pinna/formats.hpp"

namespace pinna::formats {

constexpr std::string_view kVttHeader = "WEBVTT\n\n";

/// These return the cues that follow those already `written`, and update it.
std::string srt_cues(const Transcript& transcript, const SubtitleOptions& limits,
                     detail::SubtitleState& written);
std::string vtt_cues(const Transcript& transcript, const SubtitleOptions& limits,
                     detail::SubtitleState& written);

std::string to_srt(const Transcript& transcript, const SubtitleOptions& limits);
std::string to_vtt(const Transcript& transcript, const SubtitleOptions& limits);

}  // namespace pinna::formats
