// The hash keys that identify manifest rows. Results files store them, so they must never change.
#pragma once

#include <string_view>

#include "pinna/manifest.hpp"

namespace pinna::manifest {

inline constexpr std::size_t kKeyDigits = 16;

std::uint64_t key_of(const ManifestRow& row);
/// The key of a line that could not be parsed as a row.
std::uint64_t key_of_line(std::string_view text);

/// Formats a key in hexadecimal, since many JSON parsers round large integers.
std::string key_text(std::uint64_t key);
std::optional<std::uint64_t> parse_key(std::string_view text);

/// Formats a time as whole milliseconds, or as an empty string for nullopt.
std::string in_milliseconds(std::optional<double> seconds);

}  // namespace pinna::manifest
