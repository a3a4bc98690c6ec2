#pragma once

#include <array>
#include <deque>
#include <map>

#include "audio/ffmpeg.hpp"

namespace pinna::audio {

/// Selects the packets of one audio track from a broadcast, which may move the track to another
/// stream. The track has moved when its packets stop and a stream that did not overlap it
/// continues. A stream that did overlap is a different track, and takes over only if the programme
/// no longer lists the current one.
class TrackFollower {
 public:
  /// If the user chose the track by number, no other stream takes over before its first packet.
  TrackFollower(AVFormatContext& format, AVStream& track, bool is_numbered);

  /// The stream that currently carries the track.
  [[nodiscard]] const AVStream& stream() const { return *current_; }

  /// Whether the track has moved between streams, and no other audio stream overlapped it.
  [[nodiscard]] bool was_one_track() const;

  /// An upper bound on the seconds of video without audio before the last packet, or 0.
  [[nodiscard]] double video_without_audio() const;

  /// Returns true if this is the track's next packet. Otherwise it may be taken and kept for `pop`.
  bool offer(AVPacket& packet);
  /// Signals the end of the input.
  void finish() { switch_stream(); }
  /// Takes a packet that the new stream sent before it took over. Returns false if none is left.
  bool pop(AVPacket& packet);

 private:
  using Packet = FfmpegPointer<AVPacket, av_packet_free>;

  struct Other {
    std::deque<Packet> waiting;
    double alone = 0;    // Seconds of this stream since the track's last packet.
    double overlap = 0;  // Seconds of this stream that overlapped the track.
  };

  void on_track_packet(const AVPacket& packet);
  void on_video_packet(const AVPacket& packet);
  void switch_stream();
  [[nodiscard]] bool may_take_over(const AVStream& stream, const Other& other) const;
  [[nodiscard]] bool is_listed(const AVStream& stream) const;
  [[nodiscard]] double seconds(const AVPacket& packet, std::int64_t ticks) const;
  [[nodiscard]] double lead(const AVPacket& packet) const;

  AVFormatContext& format_;
  const AVStream& chosen_;
  const AVStream* current_;
  const AVProgram* programme_;
  bool may_move_;
  bool has_moved_ = false;
  double last_timestamp_ = 0;
  double video_timestamp_ = 0;
  // Seconds of video before each of the track's last two PES packets, and since the last. A dropout
  // that begins within a PES packet shows only in the next one's timestamp.
  std::array<double, 3> video_seconds_{};
  std::map<int, Other> others_;  // The other audio streams, by stream index.
  std::deque<Packet> ready_;
};

}  // namespace pinna::audio
