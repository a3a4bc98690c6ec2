#include "audio/file_part.hpp"

#include <algorithm>
#include <limits>

#include "audio/backend.hpp"
#include "base/error.hpp"

namespace pinna::audio {
namespace {

std::int64_t in_samples(double time) {
  return std::llround(time * kSampleRate);
}

class PartSource final : public Source {
 public:
  /// `position` is the current read position of `whole`, in seconds.
  PartSource(std::unique_ptr<Source> whole, FilePart part, double position)
      : whole_(std::move(whole)),
        part_(std::move(part)),
        position_(in_samples(position)),
        begin_(in_samples(part_.offset.value_or(0))) {
    const auto stated = whole_->expected_duration();
    if (!part_.duration) return;
    if (part_.offset || !stated || *stated > *part_.duration + kRounding) {
      end_ = begin_ + in_samples(*part_.duration);
    }
  }

  Flow read(Tracks& out) override {
    const bool more = whole_->read(block_) != Flow::ended;
    const std::int64_t count = block_.empty() ? 0 : std::ssize(block_.front());
    const auto within = [&](std::int64_t sample) {
      return std::clamp<std::int64_t>(sample - position_, 0, count);
    };
    out.resize(block_.size());
    for (std::size_t track = 0; track < block_.size(); ++track) {
      auto& samples = block_[track];
      out[track].insert(out[track].end(), samples.begin() + within(begin_),
                        samples.begin() + within(end_));
      samples.clear();
    }
    position_ += count;
    if (!more && begin_ > 0 && position_ <= begin_) {
      fail(ErrorCode::bad_audio, part_.path.string(), " ends at ", in_seconds(seconds(position_)),
           ", before the offset of ", in_seconds(seconds(begin_)));
    }
    has_ended_ = !more || position_ - in_samples(kLengthTolerance) > end_;
    return has_ended_ ? Flow::ended : Flow::more;
  }

  std::optional<double> skip_towards(double time) override {
    const auto reached = whole_->skip_towards(time + seconds(begin_));
    if (!reached) return std::nullopt;
    position_ = in_samples(*reached);
    return seconds(std::max<std::int64_t>(position_ - begin_, 0));
  }

  [[nodiscard]] Reopener reopener() const override {
    Reopener reopen = whole_->reopener();
    if (!reopen) return {};
    return [reopen = std::move(reopen), part = part_] {
      return std::make_unique<PartSource>(reopen(), part, 0);
    };
  }

  [[nodiscard]] std::optional<double> expected_duration() const override {
    const auto stated = whole_->expected_duration();
    if (!stated) return part_.duration;
    return std::max(0.0, std::min(*stated, seconds(end_)) - seconds(begin_));
  }

  [[nodiscard]] ReadReport report() const override {
    const ReadReport whole = whole_->report();
    ReadReport report;
    const double begin = seconds(begin_);
    const double end = seconds(end_);
    for (const Gap& gap : whole.gaps) {
      if (gap.end < begin || gap.start >= end) continue;
      report.add_gap(std::max(gap.start, begin) - begin, std::min(gap.end, end) - begin);
    }
    // Drop the warnings if all the damage lies outside the part.
    if (whole.gaps.empty() || !report.gaps.empty()) report.warnings = whole.warnings;
    if (!has_ended_ || !part_.duration || !part_.is_promised) return report;
    const double length = seconds(position_ - begin_);
    // A duration that the file states is more reliable than the manifest row's.
    const bool is_trusted =
        !part_.offset && whole_->expected_duration() && !whole_->guesses_duration();
    if (length < *part_.duration - kRounding && !is_trusted) {
      report.add_gap(length, *part_.duration);
      report.warnings.push_back(
          concat("the file ends ", in_seconds(*part_.duration - length), " before the row's end"));
    } else if (!part_.offset && position_ - in_samples(kLengthTolerance) > end_) {
      report.warnings.push_back(concat("the file goes on after the row's duration of ",
                                       in_seconds(*part_.duration), "; the rest was left out"));
    }
    return report;
  }

 private:
  std::unique_ptr<Source> whole_;
  FilePart part_;
  std::int64_t position_;
  std::int64_t begin_;
  std::int64_t end_ = std::numeric_limits<std::int64_t>::max() / 2;
  Tracks block_;
  bool has_ended_ = false;
};

}  // namespace

bool is_already_cut(const FilePart& part, const Choice& choice, const Signals& signals) {
  if (!part.duration) return false;
  const auto source = opener(part.path, choice)(signals);
  auto length = source->guesses_duration() ? std::nullopt : source->expected_duration();
  if (!length) {
    std::int64_t samples = 0;
    Flow flow = Flow::more;
    for (Tracks block; flow == Flow::more && seconds(samples) <= *part.duration + kRounding;) {
      flow = source->read(block);
      samples += block.empty() ? 0 : std::ssize(block.front());
      block.clear();
    }
    if (flow != Flow::ended) return false;
    length = seconds(samples);
  }
  const bool holds_part = *length + kLengthTolerance >= part.offset.value_or(0) + *part.duration;
  return std::abs(*length - *part.duration) <= (holds_part ? kLengthTolerance : kRounding);
}

Opener part_opener(FilePart part, const Choice& choice) {
  return [part = std::move(part), choice](const Signals& signals) -> std::unique_ptr<Source> {
    // A pipe could not be read again when a killed job resumes.
    if (std::error_code unknown; is_other(part.path, unknown)) {
      fail(ErrorCode::io, part.path.string(), " is a pipe or a device, not a file");
    }
    const Opener open = opener(part.path, choice);
    if (part.may_be_cut && is_already_cut(part, choice, signals)) return open(signals);
    auto whole = open(signals);
    const auto position = whole->skip_towards(part.offset.value_or(0));
    return std::make_unique<PartSource>(position ? std::move(whole) : open(signals), part,
                                        position.value_or(0));
  };
}

}  // namespace pinna::audio
