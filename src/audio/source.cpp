#include "audio/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "audio/backend.hpp"
#include "audio/pipe_source.hpp"
#include "audio/track_splitter.hpp"
#include "base/error.hpp"
#include "base/file.hpp"

namespace pinna::audio {
namespace {

class MemorySource final : public Source {
 public:
  MemorySource(std::shared_ptr<const Samples> samples, const Choice& choice)
      : samples_(std::move(samples)),
        choice_(choice),
        rest_(samples_->values),
        splitter_(kName, choice) {
    check_sound_track(kName, choice, 1);
    check_layout(kName, samples_->rate, samples_->channels);
    if (rest_.size() % samples_->channels != 0) {
      fail(ErrorCode::bad_audio, rest_.size(), " samples do not divide into ", samples_->channels,
           " channels");
    }
  }

  Flow read(Tracks& out) override {
    if (rest_.empty()) {
      splitter_.flush(out);
      return Flow::ended;
    }
    const std::size_t count = std::min(rest_.size(), kBlockFrames * samples_->channels);
    splitter_.push(rest_.first(count), samples_->rate, samples_->channels, out);
    rest_ = rest_.subspan(count);
    return Flow::more;
  }

  std::optional<double> skip_towards(double seconds) override {
    const std::size_t second = static_cast<std::size_t>(samples_->rate) * samples_->channels;
    const auto skipped = std::min(static_cast<std::size_t>(seconds), rest_.size() / second);
    rest_ = rest_.subspan(skipped * second);
    return skipped;
  }

  [[nodiscard]] Reopener reopener() const override {
    return [samples = samples_, choice = choice_] {
      return std::make_unique<MemorySource>(samples, choice);
    };
  }

  [[nodiscard]] std::optional<double> expected_duration() const override {
    return static_cast<double>(samples_->values.size()) / samples_->channels / samples_->rate;
  }

  [[nodiscard]] ReadReport report() const override { return splitter_.report(); }

 private:
  static constexpr const char* kName = "the audio";

  std::shared_ptr<const Samples> samples_;
  Choice choice_;
  std::span<const float> rest_;
  TrackSplitter splitter_;
};

std::unique_ptr<Source> open_file(const std::shared_ptr<File>& file, const Choice& choice,
                                  const Signals& signals) {
  struct stat status{};
  if (::fstat(file->descriptor(), &status) != 0 || S_ISREG(status.st_mode)) {
    return open_encoded(file, choice, signals.abandoned);
  }
  const auto open = [file, choice](const std::stop_token& stop) {
    return open_encoded(file, choice, stop);
  };
  return read_pipe({status.st_dev, status.st_ino}, open, signals.wake);
}

}  // namespace

Opener opener(Audio audio, const Choice& choice) {
  if (auto* samples = std::get_if<Samples>(&audio)) {
    return [held = std::move(*samples), choice](const Signals& /*signals*/) mutable {
      return std::make_unique<MemorySource>(std::make_shared<Samples>(std::move(held)), choice);
    };
  }
  if (const auto* descriptor = std::get_if<FileDescriptor>(&audio)) {
    const int number = descriptor->number;
    std::string name = descriptor->name;
    if (name.empty()) name = number == 0 ? "standard input" : concat("descriptor ", number);
    return [file = std::make_shared<File>(number, name), choice](const Signals& signals) {
      return open_file(file, choice, signals);
    };
  }
  return [path = std::get<std::filesystem::path>(audio), choice](const Signals& signals) {
    // Non-blocking, or a named pipe would wait here for its writer.
    return open_file(std::make_shared<File>(path, O_RDONLY | O_NONBLOCK), choice, signals);
  };
}

void check_sound_track(const std::string& name, const Choice& choice, std::size_t count) {
  if (std::cmp_less_equal(choice.sound_track, count)) return;
  fail(ErrorCode::bad_audio, name, " has no sound track ", choice.sound_track, ": it has ", count);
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

std::optional<double> pinna::stated_duration(const std::filesystem::path& file) noexcept try {
  return is_regular_file(file) ? audio::opener(file)({})->expected_duration() : std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;
}
