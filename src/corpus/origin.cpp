#include "corpus/origin.hpp"

#include <fcntl.h>

#include "hub/checkpoint.hpp"
#include "manifest/fields.hpp"
#include "manifest/reader.hpp"
#include "text/unicode.hpp"

namespace pinna::corpus {

std::string audio_mark(const std::filesystem::path& file) try {
  constexpr std::uint64_t kSampleBytes = 4096;
  constexpr std::uint64_t kSamples = 4;
  const File audio(file, O_RDONLY | O_NONBLOCK);
  const std::uint64_t size = audio.size();
  std::string samples = std::to_string(size);
  for (std::uint64_t i = 0; i < kSamples; ++i) {
    samples += audio.bytes_at(i * (size / kSamples), std::min(kSampleBytes, size / kSamples));
  }
  return hub::fingerprint(samples);
} catch (const Error&) {
  return {};
}

std::string origin_of(const BatchOptions& options) {
  const manifest::Reader reader(options.manifest, options.reading);
  return text::valid_utf8(canonical("." / reader.root()).string());
}

void check_same_recordings(const BatchOptions& options, const ResultIndex& results,
                           const Heartbeat& heartbeat) {
  Claims claims(results);
  LineTexts text_of(results);
  for (manifest::Reader reader(options.manifest, options.reading);
       const auto row = reader.next();) {
    heartbeat();
    const StoredLine* line = claims.take(row->key);
    const bool is_listed = row->line > 0;
    if (line == nullptr || line->failed || (is_listed && row->file.starts_with('/'))) continue;
    const manifest::Fields stored = manifest::parse_object(text_of(*line));
    const auto field = [&](const char* name) {
      return stored.contains(name) && stored[name].is_string() ? stored[name].get<std::string>()
                                                               : "";
    };
    // A result from before there were marks still tells where a folder's file was.
    const std::string then = is_listed || stored.contains("audio_mark") ? field("audio_mark")
                                                                        : audio_mark(field("file"));
    if (then.empty()) continue;
    if (const std::string now = audio_mark(row->path); now.empty() || now == then) continue;
    fail(ErrorCode::invalid_argument, options.output.string(), " has a transcript of ",
         field("file"), ", but ", row->path.string(),
         " is another recording, of another folder; give each ", "folder an output of its own");
  }
}

}  // namespace pinna::corpus
