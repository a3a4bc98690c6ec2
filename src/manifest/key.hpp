// The keys of rows. Stored results hold them, so they must never change.
#pragma once

#include <string_view>

#include "pinna/manifest.hpp"

namespace pinna::manifest {

inline constexpr std::size_t kKeyDigits = 16;

std::uint64_t key_of(const ManifestRow& row);
/// For a line that is no row.
std::uint64_t key_of_line(std::string_view text);

/// In hexadecimal, since many readers of JSON round large numbers.
std::string key_text(std::uint64_t key);
std::optional<std::uint64_t> parse_key(std::string_view text);

/// Empty for nothing.
std::string in_milliseconds(std::optional<double> seconds);

}  // namespace pinna::manifest
