#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "inference/model.hpp"

namespace pinna::windowing {

/// Adjoining samples of a recording.
struct Span {
  std::int64_t begin = 0;
  std::int64_t length = 0;
};

/// A stretch of one track of a recording, and the window that its speech makes.
struct Excerpt {
  std::size_t track = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::vector<Span> spans = {};   ///< Where the window's samples come from, in order.
  inference::Window window = {};  ///< Has no samples where there is no speech.
  std::uint32_t checksum = 0;     ///< Of the window as it was planned, where it may be resumed.
  /// Counts the excerpts of all tracks as they are cut. The first with speech decides the language.
  std::size_t order = 0;

  /// Of the window, in samples.
  [[nodiscard]] std::int64_t length() const;
  /// Moves the window's samples from `first` on into an excerpt of their own.
  Excerpt split(std::size_t first);

  /// A time in the window, as seconds of the recording. One that lies across a pause that was cut
  /// out is drawn in to the side where its speech is.
  [[nodiscard]] search::Interval on_recording(search::Interval time) const;

  /// The same, with a part for each stretch between such pauses.
  [[nodiscard]] std::vector<search::Interval> parts_on_recording(search::Interval time) const;

  /// The same for a word, which never reaches across such a pause.
  [[nodiscard]] search::Interval word_on_recording(search::Interval time) const;
};

}  // namespace pinna::windowing
