// Transcripts in the shapes of OpenAI's API.

#pragma once

#include <map>

#include "server/json.hpp"
#include "server/parameters.hpp"
#include "server/rendering.hpp"

namespace server {

Response transcript_response(const RequestOptions& request, const pinna::Transcript& transcript);

/// OpenAI's `languages` member: each distinct, known language of these codes.
Json languages_json(const std::vector<std::string>& codes);

/// Makes the entries of diarized_json. Unknown speakers are A, B and so on, as they first speak.
class DiarizedSegments {
 public:
  explicit DiarizedSegments(const std::vector<std::string>& known_names);

  Json next(const pinna::Segment& segment);

 private:
  std::map<std::string, std::string> labels_;  // By Pinna's name for the speaker.
  std::size_t letters_used_ = 0;
  std::size_t count_ = 0;
};

/// Makes the events of a streamed response.
class StreamEvents {
 public:
  /// `request` must outlive it.
  explicit StreamEvents(const RequestOptions& request)
      : request_(request), diarized_(request.speaker_names) {}

  std::vector<Json> next(const pinna::Segment& segment);
  /// Gives an event only for `pinna_json`, and only if it has news.
  std::optional<Json> next(const pinna::Progress& progress);
  [[nodiscard]] Json done(const pinna::Transcript& transcript) const;

 private:
  const RequestOptions& request_;
  DiarizedSegments diarized_;
  std::optional<pinna::Segment> previous_;
  Json last_progress_;
};

}  // namespace server
