#pragma once

#include <optional>
#include <string>

#include "audio/gap_finder.hpp"
#include "audio/headers.hpp"
#include "audio/sound_track.hpp"

namespace pinna::audio {

/// The packets of one sound track of a file. FFmpeg sees only the bytes of the one descriptor:
/// it is told no name and may open nothing, so a playlist cannot reach other files or URLs.
class Demuxer {
 public:
  Demuxer(int descriptor, std::string name, const Choice& choice, std::stop_token abandoned);

  [[nodiscard]] const std::string& name() const { return bytes_.name(); }
  [[nodiscard]] const AVStream& stream() const { return *track_.stream; }

  /// FFmpeg's status: 0 with a packet, `AVERROR_EOF` at the end.
  int read(AVPacket& packet);

  /// Whether it is only a run of frames, such as MP3, whose times are found by counting them.
  [[nodiscard]] bool is_bare() const { return is_bare_; }
  /// Whether its times run on steadily, and its bytes can be read again.
  [[nodiscard]] bool can_seek() const;
  /// Goes to a packet at or before this time of the recording.
  [[nodiscard]] bool seek_before(double seconds);
  /// The time stamp, in seconds, at which the recording starts.
  [[nodiscard]] std::optional<double> start() const;

  /// The length that the file states, or FFmpeg's guess from the bit rate.
  [[nodiscard]] std::optional<double> duration() const { return duration_; }
  [[nodiscard]] bool guesses_duration() const {
    return format_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE;
  }
  /// Whether it is that of this very track.
  [[nodiscard]] bool duration_is_stated() const { return duration_is_stated_; }

  [[nodiscard]] GapFinder gap_finder() const;

  /// Whether a WAV file that has been read to its end is shorter than its header says.
  [[nodiscard]] bool is_cut_wav() const { return wav_.is_cut_short(); }
  /// Those that are of no damage.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  using Format = FfmpegPointer<AVFormatContext, avformat_close_input>;

  static Format open_container(ByteStream& bytes);
  void read_duration();
  void correct_byte_order();
  void cut_tags(AVPacket& packet);

  ByteStream bytes_;
  WavHeader wav_;
  Format format_;
  SoundTrack track_;
  bool is_bare_;
  std::optional<double> duration_;
  bool duration_is_stated_ = false;
  std::size_t tag_left_ = 0;
};

}  // namespace pinna::audio
