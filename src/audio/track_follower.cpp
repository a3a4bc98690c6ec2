#include "audio/track_follower.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>

#include "audio/sound_track.hpp"

namespace pinna::audio {
namespace {

// The maximum skew between the streams of a multiplex, in seconds.
constexpr double kSkew = 2;
// The minimum seconds that a packet counts for, so that packets without a duration cannot pile up.
constexpr double kShortestPacket = 0.01;

}  // namespace

TrackFollower::TrackFollower(AVFormatContext& format, AVStream& track, bool is_numbered)
    : format_(format),
      chosen_(track),
      current_(&track),
      programme_(av_find_program_from_stream(&format, nullptr, track.index)),
      may_move_(!is_numbered) {}

bool TrackFollower::was_one_track() const {
  return has_moved_ && std::ranges::none_of(
                           others_, [](const auto& entry) { return entry.second.overlap > kSkew; });
}

double TrackFollower::video_without_audio() const {
  const double shown = video_seconds_[0] + video_seconds_[1];
  return shown > kSkew ? shown + kSkew : 0;
}

bool TrackFollower::offer(AVPacket& packet) {
  AVStream& stream = *format_.streams[packet.stream_index];
  if (const AVMediaType type = stream.codecpar->codec_type; type != AVMEDIA_TYPE_AUDIO) {
    if (type == AVMEDIA_TYPE_VIDEO && is_listed(stream)) {
      on_video_packet(packet);
    } else if (&stream != &chosen_ && is_listed(*current_)) {
      stream.discard = AVDISCARD_ALL;
    }
    return false;
  }
  if (&stream == &chosen_) current_ = &chosen_;
  if (&stream == current_) {
    on_track_packet(packet);
    return true;
  }
  Other& other = others_[stream.index];
  // An overlapping stream that is not listed belongs to another programme.
  if (other.overlap > kSkew && !is_listed(stream)) stream.discard = AVDISCARD_ALL;
  other.alone += std::max(seconds(packet, packet.duration), kShortestPacket);
  if (!may_take_over(stream, other)) return false;
  other.waiting.emplace_back(allocated(av_packet_alloc()));
  av_packet_move_ref(other.waiting.back().get(), &packet);
  if (other.alone > kSkew) switch_stream();
  return false;
}

bool TrackFollower::pop(AVPacket& packet) {
  if (ready_.empty()) return false;
  av_packet_unref(&packet);
  av_packet_move_ref(&packet, ready_.front().get());
  ready_.pop_front();
  on_track_packet(packet);
  return true;
}

// A successor's first packets may arrive before the track's last, so keep those stamped later.
void TrackFollower::on_track_packet(const AVPacket& packet) {
  may_move_ = true;
  if (packet.pos >= 0) video_seconds_ = {video_seconds_[1], video_seconds_[2], 0};
  if (packet.pts != AV_NOPTS_VALUE) last_timestamp_ = seconds(packet, packet.pts);
  for (auto& [index, other] : others_) {
    other.overlap += std::min(std::exchange(other.alone, 0), kSkew);
    std::erase_if(other.waiting,
                  [&](const Packet& each) { return lead(*each) <= 0 || lead(*each) > kSkew; });
  }
}

void TrackFollower::on_video_packet(const AVPacket& packet) {
  // Only the timestamps matter, and parsing video frames would cost more than decoding the audio.
  AVCodecParserContext* parser = av_stream_get_parser(format_.streams[packet.stream_index]);
  if (parser != nullptr) parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
  if (packet.pts == AV_NOPTS_VALUE) return;
  const double timestamp = seconds(packet, packet.pts);
  const double step = timestamp - std::exchange(video_timestamp_, timestamp);
  if (std::abs(step) <= kSkew) video_seconds_[2] += step;
}

void TrackFollower::switch_stream() {
  const auto rank = [&](const std::pair<const int, Other>& entry) {
    const AVStream& stream = *format_.streams[entry.first];
    return std::tuple(!entry.second.waiting.empty() && may_take_over(stream, entry.second),
                      language_of(stream) == language_of(chosen_),
                      is_commentary(stream) == is_commentary(chosen_));
  };
  const auto next = std::ranges::max_element(others_, {}, rank);
  if (next == others_.end() || !std::get<0>(rank(*next))) return;
  has_moved_ = true;
  current_ = format_.streams[next->first];
  programme_ = av_find_program_from_stream(&format_, nullptr, next->first);
  ready_ = std::move(next->second.waiting);
  // Overlapping streams both carry the last moments, so drop the duplicates.
  if (next->second.overlap > 0) {
    std::erase_if(ready_,
                  [&](const Packet& each) { return lead(*each) <= 0 && lead(*each) > -kSkew; });
  }
  others_.erase(next);
}

bool TrackFollower::may_take_over(const AVStream& stream, const Other& other) const {
  if (!may_move_ || avcodec_find_decoder(stream.codecpar->codec_id) == nullptr) return false;
  if (other.overlap > kSkew) return !is_listed(*current_) && is_listed(stream);
  const std::string language = language_of(stream);
  const std::string wanted = language_of(chosen_);
  return !is_listed(*current_) || language.empty() || wanted.empty() || language == wanted;
}

// An MPEG program stream has no programme table, so all its streams count as listed.
bool TrackFollower::is_listed(const AVStream& stream) const {
  if (programme_ == nullptr) return true;
  const std::span listed(programme_->stream_index, programme_->nb_stream_indexes);
  return std::ranges::count(listed, static_cast<unsigned>(stream.index)) > 0;
}

double TrackFollower::seconds(const AVPacket& packet, std::int64_t ticks) const {
  return static_cast<double>(ticks) * av_q2d(format_.streams[packet.stream_index]->time_base);
}

// Seconds by which `packet` is ahead of the track's last packet.
double TrackFollower::lead(const AVPacket& packet) const {
  return seconds(packet, packet.pts) - last_timestamp_;
}

}  // namespace pinna::audio
