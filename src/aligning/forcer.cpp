#include "aligning/forcer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <ranges>

#include "audio/source.hpp"
#include "search/ctc/forcing.hpp"
#include "text/words.hpp"

namespace pinna::aligning {
namespace {

float widened(std::uint16_t bits, hub::StoredType type) {
  if (type == hub::StoredType::bf16) return std::bit_cast<float>(std::uint32_t{bits} << 16U);
  // An f16 in a float's places is too small by the difference of their exponents' biases.
  constexpr float kBias = 0x1p112F;
  return kBias * std::bit_cast<float>(((bits & 0x8000U) << 16U) | ((bits & 0x7FFFU) << 13U));
}

std::vector<float> rows_of(const inference::Encoding& encoding, Run rows) {
  const auto width = static_cast<std::size_t>(encoding.width);
  std::vector<float> values(rows.size() * width);
  if (encoding.type == hub::StoredType::f32) {
    std::memcpy(values.data(), &encoding.bytes[rows.first * width * 4], values.size() * 4);
    return values;
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, &encoding.bytes[((rows.first * width) + i) * 2], 2);
    values[i] = widened(bits, encoding.type);
  }
  return values;
}

// The runs of tokens that were not heard as they are written, each with the sure token on either
// side. A passage that only one side has divides them, since nothing can be found for it.
std::vector<Run> find_doubts(const Alignment& alignment) {
  const std::vector<Timing>& times = alignment.placement.times;
  const auto is_sure = [&](std::size_t i) {
    const std::optional<std::size_t> heard = times[i].heard;
    return times[i].is_matched && heard && alignment.spoken.keys[i] == alignment.heard.keys[*heard];
  };
  const auto joins_previous = [&](std::size_t i) {
    return i > 0 && i < times.size() && times[i - 1].fit != Fit::unspoken &&
           times[i].fit != Fit::unspoken && times[i].start >= times[i - 1].start &&
           !std::ranges::binary_search(alignment.placement.unscripted, i, {}, &Unscripted::before);
  };
  std::vector<Run> doubts;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (is_sure(i) || times[i].fit == Fit::unspoken) continue;
    Run run{joins_previous(i) ? i - 1 : i, joins_previous(i + 1) ? i + 2 : i + 1};
    if (!doubts.empty() && doubts.back().end > run.first) {
      doubts.back().end = run.end;
    } else {
      doubts.push_back(run);
    }
  }
  return doubts;
}

class Forcer final : public assembly::Listener {
 public:
  Forcer(const inference::Model& model, inference::EmissionFrames frames, Alignment& alignment,
         std::vector<Run> doubts)
      : frames_(frames),
        forcing_(model.emission_spellings()),
        spoken_(alignment.spoken),
        doubts_(std::move(doubts)),
        paired_(alignment.placement.times),
        forced_(paired_),
        result_(alignment.placement.times) {}

  std::optional<assembly::WindowTranscript> recall(windowing::Excerpt& excerpt) const override {
    if (!doubts_within(excerpt).empty()) return std::nullopt;
    return assembly::WindowTranscript{excerpt.track, excerpt.begin, excerpt.length()};
  }

  void take(const windowing::Excerpt& excerpt, const assembly::WindowTranscript& /*result*/,
            const assembly::Coverage& /*coverage*/) override {
    if (!excerpt.window.encoding) return;
    for (const Run run : doubts_within(excerpt)) force(excerpt, *excerpt.window.encoding, run);
  }

  // With several tracks, the words might have been sought in the wrong one.
  void finish(const assembly::Coverage& coverage, Transcript& /*transcript*/) override {
    if (coverage.tracks == 1) result_ = forced_;
  }

 private:
  // Pairing has put each token in some window, which is where it is sought.
  [[nodiscard]] std::vector<Run> doubts_within(const windowing::Excerpt& excerpt) const {
    const auto is_before = [&](std::size_t i, std::int64_t sample) {
      return std::midpoint(paired_[i].start, paired_[i].end) < audio::seconds(sample);
    };
    std::vector<Run> runs;
    for (Run run : doubts_) {
      if (is_before(run.end - 1, excerpt.begin)) continue;
      while (is_before(run.first, excerpt.begin)) ++run.first;
      while (run.size() > 0 && !is_before(run.end - 1, excerpt.end)) --run.end;
      if (run.size() > 0) runs.push_back(run);
    }
    return runs;
  }

  // The time within which the run must lie, so that it stays in order with its neighbours.
  [[nodiscard]] search::Interval bounds_of(Run run) const {
    const Timing& first = paired_[run.first];
    const Timing& last = paired_[run.end - 1];
    const double earliest = run.first > 0 ? paired_[run.first - 1].end : 0;
    const double latest = run.end < paired_.size() ? paired_[run.end].start : HUGE_VAL;
    return {first.is_matched ? first.start : earliest, last.is_matched ? last.end : latest};
  }

  void force(const windowing::Excerpt& excerpt, const inference::Encoding& encoding, Run run) {
    const auto time_of = [&](std::size_t first, std::size_t end) {
      return excerpt.word_on_recording({static_cast<double>(first) * frames_.seconds,
                                        static_cast<double>(end) * frames_.seconds});
    };
    const auto middle = [&](std::size_t frame) {
      const search::Interval time = time_of(frame, frame + 1);
      return std::midpoint(time.start, time.end);
    };
    const search::Interval bounds = bounds_of(run);
    const auto all = std::views::iota(std::size_t{0}, encoding.frames - frames_.first);
    const auto frame_at = [&](double time) -> std::size_t {
      return std::ranges::lower_bound(all, time, {}, middle) - all.begin();
    };
    const Run frames{frame_at(bounds.start), frame_at(bounds.end)};
    if (frames.end <= frames.first) return;

    // The later digits of a number that is spelled out have no letters of their own.
    std::vector<std::u32string> words;
    std::vector<Run> owners;
    for (std::size_t i = run.first; i < run.end; ++i) {
      if (!spoken_[i].text.empty()) {
        words.push_back(text::letters_of(spoken_[i].text));
        owners.push_back({i});
      }
      if (!owners.empty()) owners.back().end = i + 1;
    }
    const auto found = forcing_.force(
        rows_of(encoding, {frames_.first + frames.first, frames_.first + frames.end}), words);
    if (!found) return;
    for (std::size_t k = 0; k < owners.size(); ++k) {
      const auto [first, end, probability] = (*found)[k];
      const search::Interval time = time_of(frames.first + first, frames.first + end);
      spread(spoken_, owners[k], std::max(time.start, bounds.start), std::min(time.end, bounds.end),
             forced_);
      for (std::size_t i = owners[k].first; i < owners[k].end; ++i)
        forced_[i].probability = probability;
    }
  }

  inference::EmissionFrames frames_;
  search::Forcing forcing_;
  const Tokens& spoken_;
  const std::vector<Run> doubts_;
  const std::vector<Timing> paired_;  // A copy, since a reader may call `recall` after a failure.
  std::vector<Timing> forced_;
  std::vector<Timing>& result_;
};

}  // namespace

std::unique_ptr<assembly::Listener> make_forcer(const inference::Model& model,
                                                Alignment& alignment) {
  const auto frames = model.emission_frames();
  std::vector<Run> doubts = frames ? find_doubts(alignment) : std::vector<Run>();
  if (!frames || doubts.empty()) return nullptr;
  return std::make_unique<Forcer>(model, *frames, alignment, std::move(doubts));
}

}  // namespace pinna::aligning
