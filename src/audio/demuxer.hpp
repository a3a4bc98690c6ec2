#pragma once

#include <map>
#include <optional>
#include <string>

#include "audio/container_end.hpp"
#include "audio/headers.hpp"
#include "audio/sound_track.hpp"
#include "audio/track_follower.hpp"

namespace pinna::audio {

/// The packets of one sound track of a file. FFmpeg sees only the bytes of the one descriptor:
/// it is told no name and may open nothing, so a playlist cannot reach other files or URLs.
class Demuxer {
 public:
  Demuxer(int descriptor, std::string name, const Choice& choice, std::stop_token abandoned);

  [[nodiscard]] const std::string& name() const { return bytes_.name(); }
  /// That of the last packet. In a broadcast it may change, and so may its codec.
  [[nodiscard]] const AVStream& stream() const {
    return follower_ ? follower_->stream() : *track_.stream;
  }
  [[nodiscard]] bool is_broadcast() const { return follower_.has_value(); }

  /// FFmpeg's status: 0 with a packet, `AVERROR_EOF` at the end.
  int read(AVPacket& packet);

  /// Whether it is only a run of frames, such as MP3, whose times are found by counting them.
  [[nodiscard]] bool is_bare() const { return is_bare_; }
  /// Whether its time stamps were recorded, and not worked out by FFmpeg.
  [[nodiscard]] bool has_clock() const { return has_clock_; }
  /// At most how long a broadcast's picture went on without sound before the last packet.
  [[nodiscard]] double mute_picture() const { return follower_ ? follower_->mute_picture() : 0; }
  /// The longest jump of the time stamps, at the last packet, that can be a dropout.
  [[nodiscard]] double longest_hole() const;
  /// Whether its times run on steadily, and its bytes can be read again.
  [[nodiscard]] bool can_seek() const;
  /// Goes to a packet at or before this time of the recording.
  [[nodiscard]] bool seek_before(double seconds);
  /// The time stamp, in seconds, at which the recording starts.
  [[nodiscard]] std::optional<double> start() const;

  /// The length that the file states, or FFmpeg's guess from the bit rate.
  [[nodiscard]] std::optional<double> duration() const { return duration_; }
  [[nodiscard]] bool guesses_duration() const {
    return end_.is_chained || format_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE;
  }
  /// The length of this very track, if a header states it.
  [[nodiscard]] std::optional<double> stated_end() const;
  /// Whether so many seconds are all that the header states.
  [[nodiscard]] bool is_whole_after(double seconds) const;
  /// About the length of so many bytes of the track, or 0.
  [[nodiscard]] double seconds_in(std::int64_t bytes) const;

  /// Once it has been read to its end: whether its container shows that it is cut short.
  [[nodiscard]] bool is_cut() const;
  /// Those that are of no damage.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  using Format = FfmpegPointer<AVFormatContext, avformat_close_input>;

  static Format open_container(ByteStream& bytes);
  void read_duration();
  void correct_byte_order();
  [[nodiscard]] bool may_reset_clock() const;
  int read_any(AVPacket& packet);
  int read_broadcast(TrackFollower& follower, AVPacket& packet);
  void cut_tags(AVPacket& packet);
  void check_mp3_frame(const AVPacket& packet);

  ByteStream bytes_;
  WavHeader wav_;
  ContainerEnd end_;
  Format format_;
  SoundTrack track_;
  std::optional<TrackFollower> follower_;
  std::optional<int> last_status_;  // Once a broadcast has no more packets.
  bool is_bare_;
  bool has_clock_;
  std::optional<double> duration_;
  std::optional<double> stated_;
  std::map<int, int> mp3_frame_sizes_;  // By the fields of a frame's header that decide it.
  bool is_in_mp3_frame_ = false;
  std::size_t tag_left_ = 0;
};

}  // namespace pinna::audio
