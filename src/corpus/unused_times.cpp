#include "corpus/unused_times.hpp"

#include <cmath>

#include "manifest/reader.hpp"
#include "manifest/times.hpp"

namespace pinna::corpus {

bool must_ignore_start_end(const BatchOptions& options, const ResultIndex& results) {
  manifest::Reader with_times(options.manifest, {options.reading.audio_root});
  manifest::Reader without(options.manifest, {options.reading.audio_root, false});
  Claims claims(results);
  LineTexts text_of(results);
  bool has_to = false;
  while (const auto before = without.next()) {
    const auto row = with_times.next();
    if (!row || row->key == before->key) continue;
    const StoredLine* line = claims.take(before->key);
    has_to |= line != nullptr || options.shard.count > 1;  // A key also decides a row's shard.
    if (line == nullptr || line->outcome != Outcome::complete || row->fault) continue;
    const auto length =
        manifest::parse_object(text_of(*line)).value("duration", manifest::Fields());
    const bool is_whole =
        row->duration ? length.is_number() &&
                            std::abs(length.get<double>() - *row->duration) <= audio::kRounding
                      : row->offset.value_or(0) == 0;
    if (is_whole) continue;
    fail(ErrorCode::invalid_argument, options.output.string(),
         " was begun with whole files, but line ", row->line,
         " of the manifest names a part of one; use another output, or go on with --no-start-end");
  }
  return has_to;
}

}  // namespace pinna::corpus
