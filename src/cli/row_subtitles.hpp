#pragma once

#include "cli/arguments.hpp"

namespace cli {

/// Has a corpus job write subtitles for each row. It replaces only files that are as it wrote them.
void write_row_subtitles(Arguments& arguments);

}  // namespace cli
