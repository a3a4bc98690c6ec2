#include "corpus/plans.hpp"

#include "base/log.hpp"
#include "text/language_tag.hpp"

namespace pinna::corpus {

const search::WindowOptions& Plans::of(const ManifestRow& row) {
  constexpr std::size_t kMaxLanguages = 256;
  const std::pair key(row.language, row.locale);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  if (known_.size() == kMaxLanguages) known_.clear();
  return known_.emplace(key, row.language.empty() ? with_hint(row.locale) : in_language(row))
      .first->second;
}

search::WindowOptions Plans::in_language(const ManifestRow& row) const {
  TranscribeOptions options = options_;
  // A row that only says "zh" keeps the job's script.
  if (row.locale != text::LanguageTag(options.language).code ||
      split_list(options.language).size() > 1) {
    options.language = row.locale;
  }
  options.language_per_window &= row.language == "auto" || split_list(row.language).size() > 1;
  return core_.plan(options);
}

// A locale is only a hint that replaces detection, since Common Voice has many that no model knows.
search::WindowOptions Plans::with_hint(const std::string& locale) const {
  if (!locale.empty() && options_.language == "auto" && !options_.language_per_window) {
    TranscribeOptions options = options_;
    options.language = locale;
    try {
      return core_.plan(options);
    } catch (const Error& error) {
      log(LogLevel::warning, "the locale ", locale, " is not used: ", error.what());
    }
  }
  return core_.plan(options_);
}

}  // namespace pinna::corpus
