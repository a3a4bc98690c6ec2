#pragma once

// The marks that plain texts and subtitles share. Each `take_` function removes what it finds from
// the start of `text`, and leaves `text` as it was if it finds nothing.

#include "aligning/script.hpp"

namespace pinna::aligning {

bool take(std::string_view& text, std::string_view prefix);
void take_spaces(std::string_view& text);
/// Such as "1:23" or "00:01:23,500", in seconds.
std::optional<double> take_time(std::string_view& text);
/// Such as "00:01.000 --> 00:02.000".
bool take_time_range(std::string_view& text);
/// A time or a range in square or round brackets.
bool take_time_mark(std::string_view& text);
/// Such as "[2] ". Returns 0 if there is none.
int take_channel(std::string_view& text);
/// Such as "[inaudible 00:23]". Returns the time.
std::optional<double> take_inaudible(std::string_view& text);

/// Whether the words before a colon are of the kind of "Note" and "Chorus", and so are no name.
bool is_rubric(std::string_view words);

/// Notes what may be a label at the line's start, as in "Ann: " or "Ann (01:23): ".
void note_name(Line& line);

}  // namespace pinna::aligning
