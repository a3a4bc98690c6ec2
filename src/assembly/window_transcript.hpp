#pragma once

#include "windowing/excerpt.hpp"

namespace pinna::assembly {

/// All that a window adds to its recording's transcript, so that another run can take it over.
struct WindowTranscript {
  std::size_t track = 0;  ///< These four are the excerpt's.
  std::int64_t begin = 0;
  std::int64_t length = 0;
  std::uint32_t checksum = 0;
  std::vector<Segment> segments = {};
  std::vector<NbestList> nbest = {};  ///< One at most.
  std::string language = {};
  std::string settled_language = {};  ///< The whole recording's, once it is known.
  double language_probability = 0;
  std::vector<std::pair<double, double>> missed = {};  ///< Speech without words, in seconds.
  bool opens_with_common_word = false;
  std::string other_language = {};  ///< That is clearly spoken, though it was written as another.
  bool is_recalled = false;         ///< From an earlier run.
};

WindowTranscript make_window_transcript(const inference::Model& model,
                                        const windowing::Excerpt& excerpt,
                                        const search::WindowResult& result,
                                        const TranscribeOptions& options);

/// Never 0.
std::uint32_t checksum_of(const windowing::Excerpt& excerpt);

}  // namespace pinna::assembly
