#include "audio/source.hpp"

#include <fcntl.h>

#include <algorithm>

#include "audio/backend.hpp"
#include "audio/track_splitter.hpp"
#include "base/error.hpp"
#include "base/file.hpp"

namespace pinna::audio {
namespace {

class MemorySource final : public Source {
 public:
  MemorySource(Samples samples, Channels channels)
      : samples_(std::move(samples)), rest_(samples_.values), splitter_(kName, channels) {
    check_layout(kName, samples_.rate, samples_.channels);
    if (rest_.size() % samples_.channels != 0) {
      fail(ErrorCode::bad_audio, rest_.size(), " samples do not divide into ", samples_.channels,
           " channels");
    }
  }

  bool read(Tracks& out) override {
    if (rest_.empty()) {
      splitter_.flush(out);
      return false;
    }
    const std::size_t count = std::min(rest_.size(), kBlockFrames * samples_.channels);
    splitter_.push(rest_.first(count), samples_.rate, samples_.channels, out);
    rest_ = rest_.subspan(count);
    return true;
  }

  [[nodiscard]] std::optional<double> expected_duration() const override {
    return static_cast<double>(samples_.values.size()) / samples_.channels / samples_.rate;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override { return splitter_.warnings(); }

 private:
  static constexpr const char* kName = "the audio";
  static constexpr std::size_t kBlockFrames = 8192;

  Samples samples_;
  std::span<const float> rest_;
  TrackSplitter splitter_;
};

}  // namespace

Opener opener(Audio audio, Channels channels) {
  if (auto* samples = std::get_if<Samples>(&audio)) {
    return [held = std::move(*samples), channels](const Abandoned& /*abandoned*/) mutable {
      return std::make_unique<MemorySource>(std::move(held), channels);
    };
  }
  if (const auto* descriptor = std::get_if<FileDescriptor>(&audio)) {
    const int number = descriptor->number;
    std::string name = descriptor->name;
    if (name.empty()) name = number == 0 ? "standard input" : concat("descriptor ", number);
    return [file = std::make_shared<File>(number, name), channels](const Abandoned& abandoned) {
      return open_encoded(file, channels, abandoned);
    };
  }
  return [path = std::get<std::filesystem::path>(audio), channels](const Abandoned& abandoned) {
    // Non-blocking, so that a named pipe with no writer can still be cancelled.
    return open_encoded(std::make_shared<File>(path, O_RDONLY | O_NONBLOCK), channels, abandoned);
  };
}

void check_layout(const std::string& name, int rate, int channels) {
  if (rate < kMinRate || rate > kMaxRate) {
    fail(ErrorCode::bad_audio, name, " has a sample rate of ", rate, " Hz; the limits are ",
         kMinRate, " and ", kMaxRate);
  }
  if (channels < 1 || channels > kMaxChannels) {
    fail(ErrorCode::bad_audio, name, " has ", channels, " channels; the limits are 1 and ",
         kMaxChannels);
  }
}

}  // namespace pinna::audio
