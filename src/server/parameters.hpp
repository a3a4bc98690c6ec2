// The parameters of OpenAI's transcription API, and Pinna's own options beside them.

#pragma once

#include "server/fields.hpp"
#include "server/service.hpp"

namespace server {

inline constexpr const char* kWarningHeader = "X-Pinna-Warning";

enum class ResponseFormat { json, text, srt, vtt, verbose_json, diarized_json, pinna_json };

struct RequestOptions {
  pinna::TranscribeOptions options;
  ResponseFormat format = ResponseFormat::json;
  bool streams = false;
  bool lists_segments = false;
  bool lists_words = false;
  bool lists_logprobs = false;
  std::vector<std::string> speaker_names = {};
  std::vector<std::string> speaker_samples = {};  ///< An audio file's bytes for each name.
  std::vector<std::string> warnings = {};  ///< About parameters that are accepted but not used.
  pinna::SubtitleOptions subtitles = {};
  std::string filename = {};  ///< The upload's, for `pinna_json`.
};

/// Throws an `HttpError` that names any parameter which cannot be honoured. `transcriber` is the
/// model that the fields choose.
RequestOptions parse_parameters(const Fields& fields, const pinna::Transcriber& transcriber,
                                const pinna::TranscribeOptions& defaults,
                                const pinna::SubtitleOptions& subtitles = {});

}  // namespace server
