#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "inference/model.hpp"

namespace pinna::windowing {

/// A contiguous range of a recording's samples.
struct Span {
  std::int64_t begin = 0;
  std::int64_t length = 0;
};

/// A stretch of one track of a recording, and the window that is packed from its speech.
struct Excerpt {
  std::size_t track = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::vector<Span> spans = {};   ///< Where the window's samples come from, in order.
  inference::Window window = {};  ///< Has no samples if the excerpt has no speech.
  std::uint32_t checksum = 0;     ///< Of the window as planned; set only for resumable jobs.
  /// The position in cutting order, over all tracks. The first with speech decides the language.
  std::size_t order = 0;

  /// The window's length, in samples.
  [[nodiscard]] std::int64_t length() const;
  /// Moves the window's samples from `first` on into an excerpt of their own.
  Excerpt split(std::size_t first);

  /// Maps an interval of the window to seconds of the recording. If it crosses a removed pause, any
  /// side with too little speech is trimmed off.
  [[nodiscard]] search::Interval on_recording(search::Interval time) const;

  /// Like `on_recording`, but split at removed pauses.
  [[nodiscard]] std::vector<search::Interval> parts_on_recording(search::Interval time) const;

  /// Like `on_recording`, for a word, which never crosses a removed pause.
  [[nodiscard]] search::Interval word_on_recording(search::Interval time) const;
};

}  // namespace pinna::windowing
