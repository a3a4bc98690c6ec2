#include "audio/seek_points.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

namespace pinna::audio {
namespace {

struct SeekPoint {
  std::int64_t timestamp;
  std::int64_t position;
};

struct KnownPoints {
  static constexpr std::size_t kMaxPoints = 1 << 20;  // 16 MiB, for 290 hours.

  std::mutex mutex;
  std::map<FileIdentity, std::vector<SeekPoint>> by_file;
  std::size_t count = 0;
};

KnownPoints& known_points() {
  static auto* const known = new KnownPoints;  // Leaked: a static Transcriber may use it at exit.
  return *known;
}

}  // namespace

void recall_seek_point(const FileIdentity& file, AVStream& stream, std::int64_t timestamp) {
  KnownPoints& known = known_points();
  const std::scoped_lock lock(known.mutex);
  const auto found = known.by_file.find(file);
  if (found == known.by_file.end()) return;
  const auto after = std::ranges::upper_bound(found->second, timestamp, {}, &SeekPoint::timestamp);
  if (after == found->second.begin()) return;
  av_add_index_entry(&stream, after[-1].position, after[-1].timestamp, 0, 0, AVINDEX_KEYFRAME);
}

void remember_seek_points(const FileIdentity& file, AVStream& stream) {
  KnownPoints& known = known_points();
  const std::scoped_lock lock(known.mutex);
  if (known.count > KnownPoints::kMaxPoints) {
    known.by_file.clear();
    known.count = 0;
  }
  std::vector<SeekPoint>& points = known.by_file[file];
  const std::int64_t second = av_rescale(1, stream.time_base.den, stream.time_base.num);
  for (int i = 0; i < avformat_index_get_entries_count(&stream); ++i) {
    const AVIndexEntry& entry = *avformat_index_get_entry(&stream, i);
    if (!points.empty() && entry.timestamp < points.back().timestamp + second) continue;
    points.push_back({entry.timestamp, entry.pos});
    ++known.count;
  }
}

}  // namespace pinna::audio
