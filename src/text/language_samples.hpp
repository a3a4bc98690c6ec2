#pragma once

#include <span>
#include <string_view>

namespace pinna::text {

struct LanguageSample {
  std::string_view code;
  std::string_view text;
};

/// A sentence of common words in each of Parakeet TDT v3's languages.
std::span<const LanguageSample> language_samples();

}  // namespace pinna::text
