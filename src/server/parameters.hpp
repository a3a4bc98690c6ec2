#pragma once

#include <pinna/pinna.hpp>

namespace server {

using Fields = std::vector<std::pair<std::string, std::string>>;

inline constexpr const char* kWarningHeader = "X-Pinna-Warning";

enum class Reply { json, text, srt, vtt, verbose_json, diarized_json };

/// What a request asks for.
struct Wishes {
  pinna::TranscribeOptions options;
  Reply reply = Reply::json;
  bool streams = false;
  bool lists_segments = false;
  bool lists_words = false;
  bool lists_logprobs = false;
  std::vector<std::string> speaker_names = {};
  std::vector<std::string> speaker_samples = {};  ///< A file's bytes for each of those.
  std::vector<std::string> warnings = {};  ///< Of parameters that were taken, but have no effect.
};

/// Throws a `Refusal` unless this is the served model's name, or one of OpenAI's, which stand for
/// it.
void check_model(std::string_view name, const std::string& served);

/// Throws a `Refusal` that names any parameter which cannot be honoured.
Wishes read_wishes(const Fields& fields, const pinna::TranscribeOptions& defaults,
                   const std::string& served, const pinna::Transcriber& transcriber);

}  // namespace server
