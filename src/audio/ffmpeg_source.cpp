#include <algorithm>
#include <cmath>
#include <utility>

#include "audio/backend.hpp"
#include "audio/clock.hpp"
#include "audio/converter.hpp"
#include "audio/damage_log.hpp"
#include "audio/demuxer.hpp"
#include "audio/track_splitter.hpp"
#include "base/error.hpp"

namespace pinna::audio {
namespace {

constexpr std::int64_t kSilenceBlock = 4096;
constexpr double kAmrFrame = 0.02;

class FfmpegSource final : public Source {
 public:
  FfmpegSource(std::shared_ptr<File> file, const Choice& choice, std::stop_token abandoned)
      : file_(std::move(file)),
        choice_(choice),
        abandoned_(std::move(abandoned)),
        demuxer_(file_->descriptor(), file_->path().string(), choice, abandoned_),
        splitter_(demuxer_.name(), choice) {
    // A broadcast's sample rate and channels are known only once packets arrive.
    if (!demuxer_.is_broadcast()) {
      const AVCodecParameters& parameters = *demuxer_.stream().codecpar;
      check_layout(demuxer_.name(), parameters.sample_rate, parameters.ch_layout.nb_channels);
    }
    open_decoder();
  }

  // Each call emits one frame, or one block of the silence before a frame.
  Flow read(Tracks& out) override {
    if (!has_frame_ && !take_frame()) {
      splitter_.flush(out);
      ended_ = true;
      if (decoded_ == 0 && (damage_.is_in_damage() || !read_error_.empty())) {
        fail(ErrorCode::bad_audio, demuxer_.name(),
             " is damaged: none of its audio can be decoded");
      }
      if (decoded_ == 0 && demuxer_.is_broadcast()) {
        fail(ErrorCode::bad_audio, demuxer_.name(), " has no audio stream");
      }
      return Flow::ended;
    }
    if (silence_ > 0) {
      const std::int64_t count = std::min(silence_, kSilenceBlock);
      zeros_.resize(count * next_.channels);
      silence_ -= count;
      emit(zeros_, out);
    } else {
      emit(next_.samples, out);
      has_frame_ = false;
    }
    return Flow::more;
  }

  std::optional<double> skip_towards(double seconds) override {
    constexpr double kPreroll = 2;  // Seconds of pre-roll, for the decoder to settle.
    if (seconds < 5 || !demuxer_.can_seek()) return 0;
    if (!demuxer_.seek_before(seconds - kPreroll)) return std::nullopt;
    if (!receive_frame() || frame_->pts == AV_NOPTS_VALUE) return std::nullopt;
    damage_.clear();
    paused_ = 0;
    clock_ = Clock();
    clock_.push(make_frame());
    decoded_ = ticks_to_seconds(frame_->pts) - demuxer_.start().value_or(0);
    const double reached = std::ceil(decoded_);
    unwanted_frames_ = std::llround((reached - decoded_) * frame_->sample_rate);
    return reached <= seconds ? std::optional(reached) : std::nullopt;
  }

  [[nodiscard]] Reopener reopener() const override {
    if (!demuxer_.can_seek()) return {};
    Choice known = choice_;
    known.is_pcm = av_get_exact_bits_per_sample(decoder_->codec_id) >= 8;
    return std::bind_front(open_encoded, file_, known, abandoned_);
  }

  [[nodiscard]] std::optional<double> expected_duration() const override {
    return demuxer_.duration();
  }
  [[nodiscard]] bool guesses_duration() const override { return demuxer_.guesses_duration(); }

  [[nodiscard]] ReadReport report() const override {
    ReadReport report = damage_.report();
    const auto stated = demuxer_.stated_end();
    if (!read_error_.empty() || (ended_ && is_cut_short())) {
      const double end = std::max(stated.value_or(0), decoded_);
      report.add_gap(decoded_, end);
      report.warnings.push_back(
          concat(read_error_.empty() ? "the file is cut short" : "reading stopped", " at ",
                 in_seconds(decoded_), end > decoded_ ? " of " + in_seconds(end) : "",
                 read_error_.empty() ? "" : ": ", read_error_));
    }
    report.add(splitter_.report());
    report.add({demuxer_.warnings()});
    return report;
  }

 private:
  using Decoder = FfmpegPointer<AVCodecContext, avcodec_free_context>;

  void emit(std::span<const float> interleaved, Tracks& out) {
    const std::size_t dropped = std::min(unwanted_frames_, interleaved.size() / next_.channels);
    unwanted_frames_ -= dropped;
    splitter_.push(interleaved.subspan(dropped * next_.channels), next_.rate, next_.channels, out);
    decoded_ += static_cast<double>(interleaved.size()) / next_.channels / next_.rate;
  }

  [[nodiscard]] double ticks_to_seconds(std::int64_t ticks) const {
    return static_cast<double>(ticks) * av_q2d(decoder_->pkt_timebase);
  }

  // Bad data after the stated duration is not audio, so it does not count.
  [[nodiscard]] bool is_cut_short() const {
    if (demuxer_.is_cut() || is_cut_flac()) return true;
    const auto stated = demuxer_.stated_end();
    if (!stated || decoded_ > *stated + demuxer_.start().value_or(0) + kLengthTolerance) {
      return damage_.is_in_lost_audio();
    }
    // A capture that ends within a burst states its last timestamp as its duration.
    return !demuxer_.is_whole_after(decoded_ + paused_) &&
           !(last_end_ && demuxer_.is_whole_after(*last_end_ - demuxer_.start().value_or(0)));
  }

  // Each FLAC packet is one frame, and the decoder drops a truncated one without an error.
  [[nodiscard]] bool is_cut_flac() const {
    return decoder_->codec_id == AV_CODEC_ID_FLAC && packet_has_no_frame_;
  }

  // Phones send only comfort-noise and no-data frames in a pause, and FFmpeg cannot decode them.
  [[nodiscard]] bool is_amr_dtx() const {
    const AVCodecID codec = decoder_->codec_id;
    return (codec == AV_CODEC_ID_AMR_NB || codec == AV_CODEC_ID_AMR_WB) && packet_->size <= 6 &&
           (packet_->data[0] >> 3U & 15U) >= 8;
  }

  void open_decoder() {
    const AVCodecParameters& parameters = *demuxer_.stream().codecpar;
    const AVCodec* codec = avcodec_find_decoder(parameters.codec_id);
    if (parameters.codec_id == AV_CODEC_ID_NONE) {
      fail(ErrorCode::bad_audio, demuxer_.name(),
           " is in a sample format that FFmpeg does not know (", parameters.bits_per_coded_sample,
           " bits a sample)");
    }
    if (codec == nullptr) {
      fail(ErrorCode::bad_audio, demuxer_.name(), " is in a codec that FFmpeg cannot decode (",
           avcodec_get_name(parameters.codec_id), ')');
    }
    Decoder decoder(allocated(avcodec_alloc_context3(codec)));
    decoder->pkt_timebase = demuxer_.stream().time_base;
    int status = avcodec_parameters_to_context(decoder.get(), &parameters);
    if (status >= 0) status = avcodec_open2(decoder.get(), codec, nullptr);
    if (status < 0) {
      fail(ErrorCode::bad_audio, "cannot decode ", demuxer_.name(), ": ", ffmpeg_message(status));
    }
    decoder_ = std::move(decoder);
    opened_for_ = {demuxer_.stream().index, parameters.codec_id};
  }

  // False if a broadcast has changed to a codec that cannot be decoded.
  bool follow_codec() try {
    const AVStream& stream = demuxer_.stream();
    if (opened_for_ != std::pair(stream.index, stream.codecpar->codec_id)) open_decoder();
    return true;
  } catch (const Error&) {
    return false;
  }

  // Takes the clock's next frame. False once the stream has ended.
  bool take_frame() {
    std::optional<Frame> frame;
    while (!(frame = clock_.pop())) {
      if (is_drained_) return false;
      is_drained_ = !receive_frame();
      if (is_drained_) {
        clock_.finish();
      } else {
        clock_.push(make_frame());
      }
    }
    next_ = std::move(*frame);
    silence_ = std::llround((next_.pause + next_.hole) * next_.rate);
    damage_.frame(decoded_, next_);
    return has_frame_ = true;
  }

  // False once the stream has ended.
  bool receive_frame() {
    while (true) {
      int status = avcodec_receive_frame(decoder_.get(), frame_.get());
      if (status >= 0) break;
      if (status == AVERROR_EOF) return false;
      if (status == AVERROR(EAGAIN)) status = send_packet();
      if (status < 0) note_bad_packet();
    }
    check_layout(demuxer_.name(), frame_->sample_rate, frame_->ch_layout.nb_channels);
    packet_has_no_frame_ = false;
    return true;
  }

  Frame make_frame() {
    Frame frame{.samples = std::move(next_.samples),  // Reuses the buffer.
                .rate = frame_->sample_rate,
                .channels = frame_->ch_layout.nb_channels,
                .pause = std::exchange(paused_, 0),
                .max_hole = demuxer_.max_hole(),
                .tolerated_hole = demuxer_.video_without_audio(),
                .damage = damage_.end_damage()};
    // Without timestamps, only the amount of damaged data tells how much time has passed.
    if (frame.damage && !demuxer_.has_timestamps() && decoded_ > 0) {
      frame.pause = std::max(frame.pause, *frame.damage);
    }
    convert_frame(frame.samples);
    if (demuxer_.has_timestamps() && frame_->pts != AV_NOPTS_VALUE) {
      frame.timestamp = ticks_to_seconds(frame_->pts);
      last_end_ = *frame.timestamp + frame.duration();
    }
    return frame;
  }

  // The frames of an elementary stream start with a sync word, which padding and unknown tags lack.
  void note_bad_packet() {
    const AVPacket& packet = *packet_;
    const bool is_audio =
        !demuxer_.is_elementary_stream() || (packet.size > 0 && packet.data[0] == 0xFF);
    if (!demuxer_.has_timestamps()) paused_ += std::max(0.0, ticks_to_seconds(packet.duration));
    damage_.bad_packet(
        std::max(ticks_to_seconds(packet.duration),
                 demuxer_.is_elementary_stream() ? demuxer_.seconds_in(packet.size) : 0),
        is_audio);
  }

  int send_packet() {
    const int status = demuxer_.read(*packet_);
    if (status == 0) {
      if (packet_->size == 0) return 0;
      if (demuxer_.is_broadcast() && !follow_codec()) return AVERROR_DECODER_NOT_FOUND;
      if (is_amr_dtx()) {
        paused_ += kAmrFrame;
        return 0;
      }
      packet_has_no_frame_ = true;
      return avcodec_send_packet(decoder_.get(), packet_.get());
    }
    if (status != AVERROR_EOF) read_error_ = ffmpeg_message(status);
    return avcodec_send_packet(decoder_.get(), nullptr);  // Drains the decoder.
  }

  void convert_frame(std::vector<float>& interleaved) {
    const auto format = static_cast<AVSampleFormat>(frame_->format);
    const int channels = frame_->ch_layout.nb_channels;
    if (!to_float_ || !to_float_->takes(format, channels)) {
      to_float_ = std::make_unique<Converter>(format, channels, kSampleRate, kSampleRate);
    }
    interleaved.clear();
    to_float_->convert(const_cast<const std::uint8_t**>(frame_->extended_data), frame_->nb_samples,
                       interleaved);
  }

  std::shared_ptr<File> file_;
  Choice choice_;
  std::stop_token abandoned_;
  Demuxer demuxer_;
  TrackSplitter splitter_;
  Decoder decoder_;
  std::pair<int, AVCodecID> opened_for_;  // The decoder's stream index and codec.
  FfmpegPointer<AVPacket, av_packet_free> packet_{allocated(av_packet_alloc())};
  FfmpegPointer<AVFrame, av_frame_free> frame_{allocated(av_frame_alloc())};
  std::unique_ptr<Converter> to_float_;
  Clock clock_{demuxer_.start()};
  Frame next_;
  std::vector<float> zeros_;
  bool has_frame_ = false;
  bool is_drained_ = false;
  bool ended_ = false;
  bool packet_has_no_frame_ = false;
  std::int64_t silence_ = 0;  // Samples of silence still to emit before `next_`.
  // With discontinuous transmission (DTX), Opus sends a packet only every 0.4 s of a pause.
  DamageLog damage_{demuxer_.stream().codecpar->codec_id == AV_CODEC_ID_OPUS ? 0.5 : 0.1};
  std::size_t unwanted_frames_ = 0;  // After a seek, up to the next whole second.
  double decoded_ = 0;
  double paused_ = 0;               // Seconds of known silence since the last frame.
  std::optional<double> last_end_;  // End of the last frame, by its timestamp.
  std::string read_error_;
};

}  // namespace

std::unique_ptr<Source> open_encoded(const std::shared_ptr<File>& file, const Choice& choice,
                                     const std::stop_token& abandoned) {
  return std::make_unique<FfmpegSource>(file, choice, abandoned);
}

}  // namespace pinna::audio
