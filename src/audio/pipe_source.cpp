#include "audio/pipe_source.hpp"

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "base/thread.hpp"

namespace pinna::audio {
namespace {

// An exclusive lock on a pipe. Two readers at once would each get only some of the bytes.
class PipeClaim {
 public:
  PipeClaim(PipeIdentity pipe, const std::stop_token& stop) : pipe_(std::move(pipe)) {
    std::unique_lock lock(all().mutex);
    if (!all().freed.wait(lock, stop, [this] { return all().taken.insert(pipe_).second; })) {
      fail(ErrorCode::cancelled, "the pipe was abandoned");
    }
  }
  ~PipeClaim() {
    const std::scoped_lock lock(all().mutex);
    all().taken.erase(pipe_);
    all().freed.notify_all();
  }
  PipeClaim(const PipeClaim&) = delete;
  PipeClaim& operator=(const PipeClaim&) = delete;

 private:
  struct Claims {
    std::mutex mutex;
    std::condition_variable_any freed;
    std::set<PipeIdentity> taken;
  };

  static Claims& all() {
    static auto* const claims = new Claims;  // Leaked: a static Transcriber may use it at exit.
    return *claims;
  }

  PipeIdentity pipe_;
};

void move_to_end(Tracks& from, Tracks& to) {
  to.resize(std::max(to.size(), from.size()));
  for (std::size_t track = 0; track < from.size(); ++track) {
    to[track].insert(to[track].end(), from[track].begin(), from[track].end());
    from[track].clear();
  }
}

class PipeSource final : public Source {
 public:
  PipeSource(PipeIdentity pipe, BlockingOpener open, std::function<void()> wake)
      : wake_(std::move(wake)),
        thread_(start_thread([this, pipe, opener = std::move(open)](const std::stop_token& stop) {
          try {
            decode(pipe, opener, stop);
          } catch (...) {
            const std::scoped_lock lock(mutex_);
            error_ = current_error();
            wake_();
          }
        })) {}

  Flow read(Tracks& out) override {
    const std::scoped_lock lock(mutex_);
    if (held() == 0 && !has_ended_) {
      if (error_) throw Error(*error_);
      is_starved_ = true;
      return Flow::starved;
    }
    move_to_end(decoded_, out);
    not_full_.notify_one();
    return has_ended_ ? Flow::ended : Flow::more;
  }

  [[nodiscard]] std::optional<double> expected_duration() const override {
    const std::scoped_lock lock(mutex_);
    return duration_;
  }

  [[nodiscard]] bool guesses_duration() const override {
    const std::scoped_lock lock(mutex_);
    return guesses_duration_;
  }

  [[nodiscard]] ReadReport report() const override {
    const std::scoped_lock lock(mutex_);
    return report_;
  }

 private:
  static constexpr std::size_t kMaxBufferedSamples = std::size_t{10} * kSampleRate;

  [[nodiscard]] std::size_t held() const { return decoded_.empty() ? 0 : decoded_.front().size(); }

  void decode(PipeIdentity pipe, const BlockingOpener& open, const std::stop_token& stop) {
    const PipeClaim claim(pipe, stop);
    const auto source = open(stop);
    Tracks block;
    for (Flow flow = Flow::more; flow != Flow::ended && !stop.stop_requested();) {
      flow = source->read(block);
      std::unique_lock lock(mutex_);
      move_to_end(block, decoded_);
      duration_ = source->expected_duration();
      guesses_duration_ = source->guesses_duration();
      has_ended_ = flow == Flow::ended;
      if (has_ended_) report_ = source->report();
      if (std::exchange(is_starved_, false)) wake_();
      not_full_.wait(lock, stop, [this] { return has_ended_ || held() < kMaxBufferedSamples; });
    }
  }

  std::function<void()> wake_;
  mutable std::mutex mutex_;
  std::condition_variable_any not_full_;
  Tracks decoded_;
  std::optional<double> duration_;
  ReadReport report_;
  std::optional<Error> error_;
  bool guesses_duration_ = false;
  bool has_ended_ = false;
  bool is_starved_ = false;
  std::jthread thread_;  // Last, so that it is joined before other members are destroyed.
};

}  // namespace

std::unique_ptr<Source> read_pipe(PipeIdentity pipe, BlockingOpener open,
                                  std::function<void()> wake) {
  return std::make_unique<PipeSource>(pipe, std::move(open), std::move(wake));
}

}  // namespace pinna::audio
