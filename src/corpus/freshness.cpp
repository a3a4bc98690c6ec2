#include "corpus/freshness.hpp"

#include <chrono>

#include "base/task_pool.hpp"
#include "corpus/audio_checksums.hpp"
#include "corpus/result_line.hpp"
#include "manifest/reader.hpp"
#include "text/unicode.hpp"

namespace pinna::corpus {
namespace {

struct FinishedRow {
  ManifestRow row;
  const StoredLine* line;
};

struct Findings {
  std::vector<std::uint64_t> stale;
  std::vector<Stamp> stamps;  // New stamps of the recordings whose content is unchanged.
  std::size_t compared = 0;
};

// Checks recordings on several threads, since each access may wait on a network file system.
class Inspector {
 public:
  Inspector(const ResultIndex& results, std::vector<Stamp> stamps, bool has_moved,
            const Heartbeat& heartbeat)
      : results_(results),
        stamps_(std::move(stamps)),
        has_moved_(has_moved),
        heartbeat_(heartbeat) {}
  ~Inspector() { stop_.request_stop(); }
  Inspector(const Inspector&) = delete;
  Inspector& operator=(const Inspector&) = delete;

  void submit(std::vector<FinishedRow> rows) {
    pending_.push_back(pool_.run([this, held = std::move(rows)] { return inspect(held); }));
  }

  [[nodiscard]] bool is_idle() const { return pending_.empty(); }
  [[nodiscard]] bool is_full() const { return pending_.size() > 2 * kThreads; }

  Findings next() {
    do {
      heartbeat_();
    } while (pending_.front().wait_for(std::chrono::milliseconds(100)) !=
             std::future_status::ready);
    Findings findings = pending_.front().get();
    pending_.pop_front();
    return findings;
  }

 private:
  static constexpr std::size_t kThreads = 8;

  Findings inspect(const std::vector<FinishedRow>& rows) {
    Findings findings;
    LineTexts text_of(results_);
    for (const auto& [row, line] : rows) {
      if (stop_.stop_requested()) break;
      const auto stamp = stamp_of(row.path);
      const auto known = std::ranges::lower_bound(stamps_, row.key, {}, &Stamp::key);
      const bool is_known = known != stamps_.end() && known->key == row.key;
      if (!stamp || (is_known && known->audio == *stamp)) continue;
      if (line->outcome == Outcome::failed) {
        if (is_known && !has_moved_) findings.stale.push_back(row.key);
        continue;
      }
      const std::string text = text_of(*line);
      std::string then = stored_field(text, "audio_mark");
      // An old result without a checksum still has a folder row's former path to compare with.
      if (then.empty() && !is_known && row.line == 0) {
        then = sampled_checksum(stored_field(text, "file"));
      }
      const std::string now = then.empty() ? "" : checksums_.like(then, row, stop_.get_token());
      if (!then.empty() && now.empty()) continue;
      ++findings.compared;
      // Without a full checksum, a new stamp counts as a change unless the corpus was moved.
      if (now != then || (!is_full_checksum(then) && is_known && !has_moved_)) {
        findings.stale.push_back(row.key);
      } else {
        findings.stamps.push_back({row.key, *stamp});
      }
    }
    return findings;
  }

  const ResultIndex& results_;
  std::vector<Stamp> stamps_;
  bool has_moved_;
  const Heartbeat& heartbeat_;
  AudioChecksums checksums_;
  std::stop_source stop_;
  std::deque<std::future<Findings>> pending_;
  TaskPool pool_{kThreads};  // Declared last, so that it is joined before the rest is destroyed.
};

bool has_transcript(const StoredLine* line) {
  return line != nullptr && line->outcome != Outcome::failed;
}

}  // namespace

std::string origin_of(const BatchOptions& options) {
  const manifest::Reader reader(options.manifest, options.reading);
  return text::valid_utf8(canonical("." / reader.root()).string());
}

// Stamps are ignored here: files of equal size that were unpacked together may share one.
void check_same_corpus(const BatchOptions& options, const ResultIndex& results,
                       const Heartbeat& heartbeat) {
  constexpr std::size_t kFirstRows = 16;
  Claims claims(results);
  manifest::Reader reader(options.manifest, options.reading);
  std::vector<FinishedRow> rows;
  while (rows.size() < std::min(kFirstRows, results.lines.size() - results.failed)) {
    heartbeat();
    auto row = reader.next();
    if (!row) break;
    const StoredLine* line = claims.take(row->key);
    if (has_transcript(line)) rows.push_back({std::move(*row), line});
  }
  std::erase_if(rows, [](const FinishedRow& each) {
    return each.row.line > 0 && each.row.file.starts_with('/');
  });
  Inspector inspector(results, {}, true, heartbeat);
  inspector.submit(rows);
  const Findings findings = inspector.next();
  if (findings.stale.empty() || 2 * findings.stale.size() < findings.compared) return;
  const auto& [row, line] = *std::ranges::find(
      rows, findings.stale.front(), [](const FinishedRow& each) { return each.row.key; });
  fail(ErrorCode::invalid_argument, options.output.string(), " has a transcript of ",
       stored_field(LineTexts(results)(*line), "file"), ", but ", row.path.string(),
       " is another recording, of another folder; give each folder an output of its own");
}

Freshness::Freshness(const BatchOptions& options, const ResultIndex& results,
                     const StateFolder& state, bool has_moved, const Heartbeat& heartbeat) {
  constexpr std::size_t kRowsAtOnce = 256;
  Inspector inspector(results, state.stamps(), has_moved, heartbeat);
  const auto collect = [&] {
    const Findings findings = inspector.next();
    stale.insert(findings.stale.begin(), findings.stale.end());
    state.add_stamps(findings.stamps);
  };
  Claims claims(results);
  std::vector<FinishedRow> rows;
  manifest::Reader reader(options.manifest, options.reading);
  // Once every line has been matched, any further row is new.
  for (std::size_t left = results.lines.size(), count = 1; auto row = reader.next(); ++count) {
    if (count % 4096 == 0) heartbeat();
    if (!belongs_to(*row, options.shard)) continue;
    const StoredLine* line = claims.take(row->key);
    has_new_rows |= line == nullptr;
    if (left == 0) break;
    left -= line != nullptr ? 1 : 0;
    if (line != nullptr) rows.push_back({std::move(*row), line});
    if (rows.size() == kRowsAtOnce) inspector.submit(std::exchange(rows, {}));
    if (inspector.is_full()) collect();
  }
  inspector.submit(std::move(rows));
  while (!inspector.is_idle()) collect();
}

}  // namespace pinna::corpus
