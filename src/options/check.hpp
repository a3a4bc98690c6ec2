#pragma once

#include "pinna/option_table.hpp"

namespace pinna::options {

/// The maximum batch size and thread count.
inline constexpr int kLargestCount = 1024;

/// Both throw `invalid_argument` for options that are invalid with any model.
void check(const ModelOptions& options);
void check(const TranscribeOptions& options);

/// Throws `invalid_argument`, with the option's name and `reason`, if an option that does not apply
/// to `use` is set.
void check_use(const TranscribeOptions& options, Use use, std::string_view reason);

}  // namespace pinna::options
