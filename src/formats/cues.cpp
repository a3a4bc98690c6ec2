#include "formats/cues.hpp"

#include <algorithm>
#include <array>

#include "formats/cue_times.hpp"
#include "formats/lines.hpp"
#include "formats/voices.hpp"
#include "text/unicode.hpp"

namespace pinna::formats {
namespace {

// Bounds the search when words have no width or duration.
constexpr std::size_t kMaxCueUnits = 300;

// One way to show all the units before some unit.
struct CuePlan {
  double cost = 0;
  std::int64_t free_from = 0;  // When the next cue can start, if all start as early as they may.
  std::uint32_t first = 0;     // The first unit of the last cue,
  std::uint32_t parent = 0;    // and which of that unit's plans this one extends.
};

// The best few plans that end at one unit. A dearer plan is kept if it leaves more time.
class CuePlans {
 public:
  [[nodiscard]] std::span<const CuePlan> all() const { return {plans_.data(), size_}; }

  void offer(const CuePlan& plan) {
    const auto beats = [](const CuePlan& one, const CuePlan& other) {
      return one.cost <= other.cost && one.free_from <= other.free_from;
    };
    if (std::ranges::any_of(all(), [&](const CuePlan& kept) { return beats(kept, plan); })) return;
    const auto beaten = std::ranges::remove_if(
        std::span(plans_.data(), size_), [&](const CuePlan& kept) { return beats(plan, kept); });
    size_ -= beaten.size();
    if (size_ < plans_.size()) {
      plans_[size_++] = plan;
    } else if (CuePlan& worst = *std::ranges::max_element(plans_, {}, burden);
               burden(plan) < burden(worst)) {
      worst = plan;
    }
  }

 private:
  static double burden(const CuePlan& plan) {
    return plan.cost + (2e-3 * static_cast<double>(plan.free_from));
  }

  std::array<CuePlan, 4> plans_;
  std::size_t size_ = 0;
};

// Any haste fails a check, and one cue that is far too fast is worse than two that are a little so.
// A break swallows a space, which must not pass for time gained where a space outlasts the gap.
double haste_cost(std::int64_t needed, std::int64_t shown, const Pace& pace) {
  if (shown >= needed) return 0;
  needed += std::max<std::int64_t>(pace.reading_time(1) - pace.gap, 0);
  const auto seen = static_cast<double>(std::max(shown, 1 + (needed / 10)));
  const double lack = static_cast<double>(needed) - seen;
  return 1.2 + (lack / 1000 * (0.5 + (3 * lack / seen)));
}

// Fewer cues are easier to follow, and so are cues that need no more time than their speech has.
double cue_cost(std::int64_t speech, std::int64_t needed, std::int64_t natural) {
  return 0.15 + (0.6 * std::max(0.0, 1 - (static_cast<double>(speech) / 1500))) +
         (0.3e-3 * static_cast<double>(std::max<std::int64_t>(needed - natural, 0)));
}

// Chooses the cues, their lines and their times together, by dynamic programming.
class CuePlanner {
 public:
  CuePlanner(const Transcript& transcript, const SubtitleOptions& limits,
             const detail::SubtitleState& written)
      : units_(units_in_turn(transcript)),
        written_(written),
        pace_(limits),
        wrapper_(limits),
        openings_(openings_of(units_, pace_, written.free_from, milliseconds(transcript.duration))),
        plans_(units_.size() + 1) {}

  std::vector<Cue> cues() {
    plans_.front().offer({.free_from = openings_.front().earliest});
    for (std::size_t first = 0; first < units_.size(); ++first) try_cues_from(first);

    std::vector<Cue> cues;
    std::vector<Slot> slots;
    CuePlan plan = *std::ranges::min_element(plans_.back().all(), {}, &CuePlan::cost);
    for (std::size_t end = units_.size(); end > 0;) {
      const std::size_t first = plan.first;
      plan = plans_[first].all()[plan.parent];
      cues.push_back(cue_of(first, end));
      slots.push_back({.opening = openings_[first],
                       .free_from = plan.free_from,
                       .speech_end = units_[end - 1].end,
                       .needed = std::min(needed_time(), pace_.longest)});
      end = first;
    }
    std::ranges::reverse(cues);
    std::ranges::reverse(slots);
    schedule(slots, pace_, written_.free_from, openings_.back().latest);
    for (std::size_t i = 0; i < cues.size(); ++i) {
      cues[i].start = slots[i].start;
      cues[i].end = slots[i].end;
    }
    return cues;
  }

 private:
  [[nodiscard]] std::string name_at(std::size_t first) const {
    const std::string& speaker = units_[first].speaker;
    const std::string& before = first > 0 ? units_[first - 1].speaker : written_.speaker;
    return speaker.empty() || speaker == before ? "" : '[' + speaker + "] ";
  }

  void start_cue(std::size_t first) {
    wrapper_.start(std::span(units_).subspan(first),
                   text::display_width(channel_label(units_[first].channel) + name_at(first)));
  }

  [[nodiscard]] std::int64_t needed_time() const {
    return std::max(pace_.reading_time(wrapper_.columns()), kBriefestCue);
  }

  Cue cue_of(std::size_t first, std::size_t end) {
    start_cue(first);
    for (std::size_t i = first; i < end; ++i) wrapper_.grow();
    return {.channel = units_[first].channel,
            .speaker = units_[first].speaker,
            .name = name_at(first),
            .lines = wrapper_.lines(),
            .columns = wrapper_.columns()};
  }

  void try_cues_from(std::size_t first) {
    start_cue(first);
    double passed = 0;  // For the good breaks that the cue leaves unused.
    for (std::size_t end = first + 1; end <= std::min(units_.size(), first + kMaxCueUnits); ++end) {
      const Unit& last = units_[end - 1];
      const std::int64_t speech = last.end - units_[first].start;
      if (end > first + 1 && (last.starts_cue || speech > pace_.longest)) break;
      if (!wrapper_.grow()) break;
      const double closing = end < units_.size() ? units_[end].break_cost : 0;
      const std::int64_t needed = needed_time();
      const std::int64_t natural = openings_[end].spoken - openings_[first].spoken - pace_.gap;
      extend_plans(first, end, needed,
                   cue_cost(speech, needed, natural) + wrapper_.cost() + passed + closing);
      passed += std::max(0.0, break_cost::kClause - closing);
    }
  }

  // Adds a cue to each plan that ends at `first`. The cue may end when it has been read, or as late
  // as the next cue allows, or in time for the next cue's speech.
  void extend_plans(std::size_t first, std::size_t end, std::int64_t needed, double cost) {
    const Opening& next = openings_[end];
    std::uint32_t parent = 0;
    for (const CuePlan& plan : plans_[first].all()) {
      const auto end_by = [&](std::int64_t free_from) {
        const std::int64_t shown = std::min(free_from - pace_.gap - plan.free_from, pace_.longest);
        plans_[end].offer({plan.cost + cost + haste_cost(needed, shown, pace_), free_from,
                           static_cast<std::uint32_t>(first), parent});
      };
      const std::int64_t soonest = plan.free_from + 1 + pace_.gap;
      const std::int64_t read = plan.free_from + std::min(needed, pace_.longest) + pace_.gap;
      const std::int64_t wanted = std::max(std::clamp(read, next.earliest, next.latest), soonest);
      end_by(wanted);
      if (wanted > next.spoken && next.spoken >= soonest) end_by(next.spoken);
      ++parent;
    }
  }

  std::vector<Unit> units_;
  detail::SubtitleState written_;
  Pace pace_;
  Wrapper wrapper_;
  std::vector<Opening> openings_;
  std::vector<CuePlans> plans_;  // By the number of units that they show.
};

}  // namespace

std::vector<Cue> make_cues(const Transcript& transcript, const SubtitleOptions& limits,
                           detail::SubtitleState& written) {
  check_limits(limits);
  std::vector<Cue> cues = CuePlanner(transcript, limits, written).cues();
  if (!cues.empty())
    written = {written.cues + cues.size(), cues.back().end + Pace(limits).gap, cues.back().speaker};
  return cues;
}

}  // namespace pinna::formats
