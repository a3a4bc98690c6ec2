#include "audio/sound_track.hpp"

#include <algorithm>
#include <span>

#include "base/error.hpp"

namespace pinna::audio {
namespace {

std::string describe(const std::vector<AVStream*>& tracks, const AVStream* chosen) {
  std::vector<std::string> labels;
  labels.reserve(tracks.size());
  for (const AVStream* track : tracks) {
    labels.push_back(language_of(*track).empty() ? "unlabelled" : language_of(*track));
  }
  return concat("there are ", tracks.size(), " sound tracks (", join(labels), "), and number ",
                std::ranges::find(tracks, chosen) - tracks.begin() + 1,
                " was transcribed; the option audio_track chooses another");
}

}  // namespace

std::string language_of(const AVStream& stream) {
  const AVDictionaryEntry* entry = av_dict_get(stream.metadata, "language", nullptr, 0);
  std::string label = std::string(entry != nullptr ? entry->value : "").substr(0, 20);
  std::erase_if(label, [](char c) { return !std::isalpha(c, std::locale::classic()) && c != '-'; });
  return label == "und" ? "" : label;
}

bool is_commentary(const AVStream& stream) {
  constexpr int kCommentary =
      AV_DISPOSITION_COMMENT | AV_DISPOSITION_VISUAL_IMPAIRED | AV_DISPOSITION_DESCRIPTIONS;
  return (stream.disposition & kCommentary) != 0;
}

bool is_broadcast(const AVFormatContext& format) {
  const std::string_view kind = format.iformat->name;
  return kind == "mpegts" || kind == "mpeg";
}

SoundTrack choose_sound_track(AVFormatContext& format, const std::string& name,
                              const Choice& choice) {
  const int usual = av_find_best_stream(&format, AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0);
  std::vector<AVStream*> tracks;
  for (AVStream* stream : std::span(format.streams, format.nb_streams)) {
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) tracks.push_back(stream);
  }
  // av_find_best_stream skips a stream that has had no packet yet, which a broadcast may have.
  if (tracks.empty() || (usual < 0 && !is_broadcast(format))) {
    fail(ErrorCode::bad_audio, name, " has no audio stream");
  }
  check_sound_track(name, choice, tracks.size());
  if (choice.sound_track > 0) return {tracks[choice.sound_track - 1], ""};
  if (tracks.size() == 1) return {tracks.front(), ""};

  AVStream* chosen = std::ranges::max(tracks, {}, [&](const AVStream* track) {
    const bool is_wanted = choice.wants_language && track->codecpar->sample_rate > 0 &&
                           choice.wants_language(language_of(*track));
    return std::tuple(is_wanted, track->index == usual, !is_commentary(*track));
  });
  return {chosen, describe(tracks, chosen)};
}

}  // namespace pinna::audio
