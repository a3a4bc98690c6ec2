#include "corpus/plans.hpp"

#include "base/log.hpp"
#include "text/language_tag.hpp"

namespace pinna::corpus {

const search::WindowOptions& Plans::of(const ManifestRow& row) {
  constexpr std::size_t kMaxLanguages = 256;
  const std::tuple key(row.language, row.locale, row.channel);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  if (known_.size() == kMaxLanguages) known_.clear();
  TranscribeOptions options = options_;
  if (row.channel != 0) {
    options.channel = row.channel;
    options.split_channels = false;
  }
  return known_
      .emplace(key,
               row.language.empty() ? with_hint(row.locale, options) : in_language(row, options))
      .first->second;
}

search::WindowOptions Plans::in_language(const ManifestRow& row, TranscribeOptions options) const {
  // A row that only says "zh" keeps the job's script.
  if (row.locale != text::LanguageTag(options.language).code ||
      split_list(options.language).size() > 1) {
    options.language = row.locale;
  }
  options.language_per_window &= row.language == "auto" || split_list(row.language).size() > 1;
  return core_.plan(options);
}

// A locale is only a hint that replaces detection, since Common Voice has many that no model knows.
search::WindowOptions Plans::with_hint(const std::string& locale,
                                       const TranscribeOptions& options) const {
  if (!locale.empty() && options.language == "auto" && !options.language_per_window) {
    TranscribeOptions hinted = options;
    hinted.language = locale;
    try {
      return core_.plan(hinted);
    } catch (const Error& error) {
      log(LogLevel::warning, "the locale ", locale, " is not used: ", error.what());
    }
  }
  return core_.plan(options);
}

}  // namespace pinna::corpus
