#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::aligning {

/// About 70 hours of speech.
inline constexpr std::size_t kMaxScriptBytes = 4 << 20;
/// JSON takes about thirty times the room of its text.
inline constexpr std::size_t kMaxJsonBytes = 128 << 20;

/// What comes before a line. `wrap` is a line break that only keeps prose to a width.
enum class Break { none, wrap, line, paragraph };

/// How Markdown sets a line's `name` apart.
enum class Markup { none, bold, heading };

/// A line of a user's text without its marks. A mark within a line divides it in two.
struct Line {
  std::string text;  ///< Has no space at its ends. May be empty until the labels are settled.
  Break before = Break::line;
  std::string speaker = {};
  int channel = 0;
  std::optional<double> inaudible = {};  ///< The time in an "[inaudible 00:23]" before it.
  /// What may be a speaker's name or a heading at the start of `text`, or may be spoken.
  std::string name = {};
  std::size_t label_bytes = 0;  ///< The length of that name with its colon or brackets.
  Markup markup = Markup::none;
  bool is_timed = false;  ///< It had a time in square brackets, as a paragraph of `md` has.
};

using Script = std::vector<Line>;

/// Whether something that looks like a mark, such as "[00:23]", is really a part of the words.
using IsWords = std::function<bool(std::string_view)>;

/// Reads plain text, SubRip, WebVTT, or Pinna's own txt, md or JSON. `settle_labels` must follow.
/// Throws `invalid_argument` for a text that is too long or is not UTF-8.
Script read_script(std::string_view text, const IsWords& is_words = {});

/// Whether `text` starts as JSON does.
bool is_json(std::string_view text);

/// Whether `text` starts as SubRip or WebVTT does.
bool is_subtitles(std::string_view text);

bool has_speakers(const Script& script);

/// The script's words, with their own spacing and line breaks.
std::string text_of(const Script& script);

}  // namespace pinna::aligning
