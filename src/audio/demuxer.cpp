#include "audio/demuxer.hpp"

#include <strings.h>

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>

#include "audio/backend.hpp"
#include "audio/headerless.hpp"
#include "audio/seek_points.hpp"
#include "base/error.hpp"

namespace pinna::audio {
namespace {

int refuse_to_open(AVFormatContext* /*format*/, AVIOContext** /*io*/, const char* /*url*/,
                   int /*flags*/, AVDictionary** /*options*/) {
  return AVERROR(EPERM);
}

ByteStream& without_tags(ByteStream& bytes) {
  // FFmpeg's log is process-wide, so silence it. Problems reach users as errors and warnings.
  static std::once_flag quiet;
  std::call_once(quiet, av_log_set_level, AV_LOG_QUIET);
  drop_trailing_tags(bytes);
  drop_leading_tags(bytes);
  return bytes;
}

// Raw samples can resemble any format, so only a confident probe overrides the extension.
const Headerless* headerless_kind(ByteStream& bytes) {
  const std::string extension = std::filesystem::path(bytes.name()).extension();
  const auto* kind = std::ranges::find_if(kHeaderless, [&](const Headerless& each) {
    return ::strcasecmp(std::string(each.extension).c_str(), extension.c_str()) == 0;
  });
  if (kind == kHeaderless.end()) return nullptr;
  std::string start = bytes.head(1 << 16);
  const auto size = static_cast<int>(start.size());
  start.append(AVPROBE_PADDING_SIZE, '\0');
  const AVProbeData probe{"", reinterpret_cast<unsigned char*>(start.data()), size, nullptr};
  int score = AVPROBE_SCORE_EXTENSION;
  return size > 0 && av_probe_input_format2(&probe, 1, &score) == nullptr ? kind : nullptr;
}

bool is_elementary_format(std::string_view name) {
  constexpr std::array kElementaryFormats{"mp3", "aac", "loas", "ac3", "eac3", "amr"};
  return std::ranges::count(kElementaryFormats, name) > 0;
}

bool stores_timestamps(const AVInputFormat& format) {
  const std::string_view name = format.name;
  return (format.flags & AVFMT_NOTIMESTAMPS) == 0 && !is_elementary_format(name) && name != "wav" &&
         name != "w64";
}

}  // namespace

Demuxer::Demuxer(int descriptor, std::string name, const Choice& choice, std::stop_token abandoned)
    : bytes_(descriptor, std::move(name), std::move(abandoned)),
      wav_(without_tags(bytes_)),
      end_(bytes_),
      format_(open_container(bytes_, choice)),
      track_(choose_sound_track(*format_, bytes_.name(), choice)),
      is_elementary_stream_(is_elementary_format(format_->iformat->name)),
      has_timestamps_(stores_timestamps(*format_->iformat)) {
  if (audio::is_broadcast(*format_)) {
    follower_.emplace(*format_, *track_.stream, choice.sound_track > 0);
  } else {
    for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
      if (stream != track_.stream) stream->discard = AVDISCARD_ALL;
    }
  }
  read_duration();
  if (wav_.is_big_endian()) correct_byte_order();
}

Demuxer::Format Demuxer::open_container(ByteStream& bytes, const Choice& choice) {
  const Headerless* kind = headerless_kind(bytes);
  AVIOContext& io = bytes.io();
  AVFormatContext* opening = allocated(avformat_alloc_context());
  opening->pb = &io;
  opening->io_open = refuse_to_open;
  opening->protocol_whitelist = av_strdup("none");
  if (choice.is_pcm) opening->max_probe_packets = 1;
  AVDictionary* options = nullptr;
  if (kind != nullptr) av_dict_set_int(&options, "sample_rate", kind->rate, 0);
  const int status = avformat_open_input(
      &opening, "", kind != nullptr ? av_find_input_format(kind->format) : nullptr, &options);
  av_dict_free(&options);
  Format format(opening);
  if (status >= 0) {
    // A failure here may concern another stream, such as broken cover art.
    avformat_find_stream_info(format.get(), nullptr);
    return format;
  }
  const std::string& name = bytes.name();
  if (io.error < 0) bytes.fail_to_read(io.error);
  if (io.bytes_read == 0) fail(ErrorCode::bad_audio, name, " is empty");
  if (status == AVERROR_PATCHWELCOME) {
    fail(ErrorCode::bad_audio, name, " is in a variant of its format that FFmpeg cannot read");
  }
  fail(ErrorCode::bad_audio, name, " is not an audio or video file, or its header is damaged (",
       ffmpeg_message(status), ')');
}

void Demuxer::read_duration() {
  if (stream().duration > 0) {
    duration_ = static_cast<double>(stream().duration) * av_q2d(stream().time_base);
  } else if (format_->duration > 0) {
    duration_ = static_cast<double>(format_->duration) / AV_TIME_BASE;
  }
  // An MPEG or Ogg duration comes from the last packets, so it cannot reveal truncation. A later
  // segment of a split AVI or FLAC file states the whole recording's duration, and every stream of
  // an ASF file states the longest stream's.
  const std::string_view kind = format_->iformat->name;
  if (format_->duration_estimation_method != AVFMT_DURATION_FROM_STREAM ||
      (format_->iformat->flags & AVFMT_TS_DISCONT) != 0 || kind == "avi" ||
      (kind == "asf" && format_->nb_streams > 1) || (kind == "flac" && start() > 0)) {
    return;
  }
  // With several streams, the container's length may be the video's.
  const AVDictionaryEntry* tag = av_dict_get(stream().metadata, "DURATION", nullptr, 0);
  if (stream().duration > 0 || format_->nb_streams == 1) {
    stated_ = duration_;
  } else if (std::int64_t time = 0;
             tag != nullptr && duration_ && av_parse_time(&time, tag->value, 1) == 0) {
    const double end = static_cast<double>(time) / AV_TIME_BASE;
    if (end <= *duration_ + kLengthTolerance) stated_ = end;
  }
}

// Uncompressed samples may well end in zeros.
bool Demuxer::is_cut() const {
  const bool is_compressed = av_get_bits_per_sample(stream().codecpar->codec_id) == 0;
  return wav_.missing_bytes() > 0 || end_.is_cut || is_in_mp3_frame_ ||
         (end_.is_unwritten && is_compressed && !stated_);
}

std::optional<double> Demuxer::stated_end() const {
  if (wav_.missing_bytes() > 0) return seconds_in(wav_.stated_bytes());
  return wav_.is_streamed() ? std::nullopt : stated_;
}

// A later segment of a split recording keeps the original timestamps, and may state its end time as
// its duration.
bool Demuxer::is_whole_after(double seconds) const {
  const auto reaches = [&](double end) {
    return end >= stated_end().value_or(0) - kLengthTolerance;
  };
  const double end = start().value_or(0) + seconds;
  return reaches(seconds) || (reaches(end) && end <= stated_end().value_or(0) + kLengthTolerance);
}

double Demuxer::seconds_in(std::int64_t bytes) const {
  const std::int64_t rate = stream().codecpar->bit_rate;
  return rate > 0 ? 8 * static_cast<double>(bytes) / static_cast<double>(rate) : 0;
}

// FFmpeg reads the header of a big-endian WAV file, but takes its samples for little-endian.
void Demuxer::correct_byte_order() {
  AVCodecID& codec = track_.stream->codecpar->codec_id;
  std::string name = avcodec_get_name(codec);
  if (!name.starts_with("pcm_") || !name.ends_with("le")) return;
  const auto* swapped =
      avcodec_descriptor_get_by_name(name.replace(name.size() - 2, 2, "be").c_str());
  codec = swapped != nullptr ? swapped->id : AV_CODEC_ID_NONE;
}

// Each programme of a broadcast has a clock of its own.
std::optional<double> Demuxer::start() const {
  const AVProgram* programme = av_find_program_from_stream(format_.get(), nullptr, stream().index);
  const std::int64_t time =
      std::max(format_->start_time, programme != nullptr ? programme->start_time : AV_NOPTS_VALUE);
  if (time == AV_NOPTS_VALUE) return std::nullopt;
  return static_cast<double>(time) / AV_TIME_BASE;
}

// Ogg sets AVFMT_TS_DISCONT only because of chained streams.
bool Demuxer::may_reset_clock() const {
  return (format_->iformat->flags & AVFMT_TS_DISCONT) != 0 &&
         (end_.is_chained || std::string_view(format_->iformat->name) != "ogg");
}

// Without video, a clock reset looks like a dropout, but a reset rarely jumps by only minutes.
double Demuxer::max_hole() const {
  constexpr double kUnproven = 600;
  constexpr double kDay = 86400;
  return may_reset_clock() ? std::clamp(video_without_audio(), kUnproven, kDay) : kDay;
}

bool Demuxer::can_seek() const {
  return bytes_.size() && !may_reset_clock();
}

bool Demuxer::seek_before(double seconds) {
  // Concatenated files state the duration of only one of their parts.
  if (!is_elementary_stream_ && duration_ && seconds > *duration_) return false;
  const std::int64_t timestamp =
      std::llround((start().value_or(0) + seconds) / av_q2d(stream().time_base));
  if (is_elementary_stream_) recall_seek_point(bytes_.identity(), *track_.stream, timestamp);
  const int status = av_seek_frame(format_.get(), stream().index, timestamp, AVSEEK_FLAG_BACKWARD);
  if (is_elementary_stream_) remember_seek_points(bytes_.identity(), *track_.stream);
  return status >= 0;
}

// Concatenated files have tags between their frames, which the decoder would report as damage.
void Demuxer::cut_tags(AVPacket& packet) {
  while (packet.size > 0) {
    const std::string_view rest(reinterpret_cast<const char*>(packet.data), packet.size);
    if (tag_left_ == 0) tag_left_ = tag_length(rest);
    if (tag_left_ == 0) return;
    const std::size_t count = std::min(tag_left_, rest.size());
    packet.data += count;
    packet.size -= static_cast<int>(count);
    tag_left_ -= count;
  }
}

// The decoder pads a truncated frame without an error. Frames with the same header fields differ in
// size by at most one byte, so a shorter one is truncated.
void Demuxer::check_mp3_frame(const AVPacket& packet) {
  if (packet.size < 3 || packet.data[0] != 0xFF) return;
  const int size =
      mp3_frame_sizes_.try_emplace((packet.data[1] << 8) | (packet.data[2] & 0xFC), packet.size)
          .first->second;
  is_in_mp3_frame_ = packet.size < size - 1;
}

int Demuxer::read_any(AVPacket& packet) {
  av_packet_unref(&packet);
  int status = 0;
  // The MPEG-TS demuxer returns EAGAIN after a stretch without packets. Retry while it advances.
  for (std::int64_t before = -1;
       std::exchange(before, avio_tell(format_->pb)) != avio_tell(format_->pb);) {
    status = av_read_frame(format_.get(), &packet);
    if (status != AVERROR(EAGAIN)) break;
  }
  return status < 0 && bytes_.io().error < 0 ? bytes_.io().error : status;
}

int Demuxer::read_broadcast(TrackFollower& follower, AVPacket& packet) {
  while (!follower.pop(packet)) {
    if (last_status_) return *last_status_;
    if (const int status = read_any(packet); status < 0) {
      last_status_ = status;
      follower.finish();
    } else if (follower.offer(packet)) {
      break;
    }
  }
  return 0;
}

int Demuxer::read(AVPacket& packet) {
  if (follower_) return read_broadcast(*follower_, packet);
  do {
    if (const int status = read_any(packet); status < 0) return status;
  } while (packet.stream_index != stream().index);
  if (std::string_view(format_->iformat->name) == "mp3") {
    cut_tags(packet);
    check_mp3_frame(packet);
  }
  return 0;
}

std::vector<std::string> Demuxer::warnings() const {
  std::vector<std::string> warnings;
  const bool is_one_track = follower_ && follower_->was_one_track();
  if (!track_.warning.empty() && !is_one_track) warnings.push_back(track_.warning);
  if (wav_.was_corrected()) {
    warnings.emplace_back("the file holds more than its header states; all of it was read");
  }
  return warnings;
}

}  // namespace pinna::audio
