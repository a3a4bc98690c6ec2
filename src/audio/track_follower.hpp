#pragma once

#include <array>
#include <deque>
#include <map>

#include "audio/ffmpeg.hpp"

namespace pinna::audio {

/// Picks the packets of one sound track from a broadcast, which may move it to another stream.
/// It has moved when it falls silent, and a stream goes on that did not run beside it. One that
/// did is another track, and takes over only if the programme no longer lists this one.
class TrackFollower {
 public:
  /// A track that `is_numbered` by the user is followed only from its own first packet.
  TrackFollower(AVFormatContext& format, AVStream& track, bool is_numbered);

  /// That of the packets which `pop` gives.
  [[nodiscard]] const AVStream& stream() const { return *current_; }

  /// Whether the sound has moved, and no other has run beside it.
  [[nodiscard]] bool was_one_track() const;

  /// At most how long the picture went on without sound before the last packet, or 0.
  [[nodiscard]] double mute_picture() const;

  /// Whether it is the track's next packet. If not, it may be taken and kept for `pop`.
  bool offer(AVPacket& packet);
  /// No more packets will come.
  void finish() { move_on(); }
  /// Gives a packet that the new stream had sent by the time that it took over.
  bool pop(AVPacket& packet);

 private:
  using Packet = FfmpegPointer<AVPacket, av_packet_free>;

  struct Other {
    std::deque<Packet> waiting;
    double alone = 0;   // Its seconds since the track's last packet.
    double beside = 0;  // Its seconds while the track went on.
  };

  void hear_track(const AVPacket& packet);
  void see_picture(const AVPacket& packet);
  void move_on();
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
  double last_stamp_ = 0;
  double picture_stamp_ = 0;
  // The picture's seconds before each of the track's last two PES packets, and since. A dropout
  // that begins within one shows only in the next one's stamp.
  std::array<double, 3> shown_{};
  std::map<int, Other> others_;  // By their index.
  std::deque<Packet> ready_;
};

}  // namespace pinna::audio
