#include "text/dictionary.hpp"

#include <unicode/brkiter.h>
#include <unicode/utext.h>

#include <cstdint>
#include <memory>

#include "base/error.hpp"

namespace pinna::text {

std::vector<std::size_t> word_boundaries(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUTextPointer bytes(
      utext_openUTF8(nullptr, text.data(), static_cast<std::int64_t>(text.size()), &status));
  const std::unique_ptr<icu::BreakIterator> words(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  if (!words) fail(ErrorCode::internal, "ICU cannot find words: ", u_errorName(status));
  words->setText(bytes.getAlias(), status);
  std::vector<std::size_t> boundaries;
  for (int at = words->first(); at != icu::BreakIterator::DONE; at = words->next()) {
    boundaries.push_back(at);
  }
  return boundaries;
}

}  // namespace pinna::text
