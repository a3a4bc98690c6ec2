#include "audio/backend.hpp"
#include "base/error.hpp"

namespace pinna::audio {

std::unique_ptr<Source> open_encoded(const std::shared_ptr<File>& file, const Choice& /*choice*/,
                                     const std::stop_token& /*abandoned*/) {
  fail(ErrorCode::invalid_argument, "cannot decode ", file->path().string(),
       ": this build has no FFmpeg");
}

std::unique_ptr<Resampler> make_resampler(int rate) {
  fail(ErrorCode::invalid_argument, "cannot resample ", rate, " Hz to ", kSampleRate,
       " Hz: this build has no FFmpeg");
}

}  // namespace pinna::audio
