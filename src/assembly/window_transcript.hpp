#pragma once

#include "windowing/excerpt.hpp"

namespace pinna::assembly {

/// Everything that a window adds to its recording's transcript, so that a resumed job can reuse it.
struct WindowTranscript {
  std::size_t track = 0;  ///< `track`, `begin`, `length` and `checksum` are the excerpt's.
  std::int64_t begin = 0;
  std::int64_t length = 0;
  std::uint32_t checksum = 0;
  std::vector<Segment> segments = {};
  std::vector<NbestList> nbest = {};  ///< One at most.
  std::string language = {};
  std::string settled_language = {};  ///< The recording's language, once it is known.
  double language_probability = 0;
  std::vector<std::pair<double, double>> missed = {};  ///< Speech without words, in seconds.
  bool opens_with_common_word = false;
  std::string other_language = {};  ///< A language clearly detected, but not the one decoded.
  bool is_recalled = false;         ///< Restored from an earlier run.
};

WindowTranscript make_window_transcript(const inference::Model& model,
                                        const windowing::Excerpt& excerpt,
                                        const search::WindowResult& result,
                                        const TranscribeOptions& options);

/// The CRC-32 of the excerpt's samples and spans. Never 0.
std::uint32_t checksum_of(const windowing::Excerpt& excerpt);

}  // namespace pinna::assembly
