#include "options/encoding.hpp"

namespace pinna {
namespace {

template <class To, class From>
To with_encoder_options(const From& from) {
  return {.language = from.language,
          .itn = from.itn,
          .vad = from.vad,
          .vad_threshold = from.vad_threshold,
          .channel = from.channel,
          .split_channels = from.split_channels,
          .on_progress = from.on_progress,
          .audio_track = from.audio_track};
}

}  // namespace

EncodeOptions encode_options(const TranscribeOptions& options) {
  return with_encoder_options<EncodeOptions>(options);
}

TranscribeOptions options::as_transcription(const EncodeOptions& options) {
  return with_encoder_options<TranscribeOptions>(options);
}

}  // namespace pinna
