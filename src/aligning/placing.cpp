#include "aligning/placing.hpp"

#include <algorithm>
#include <cmath>

#include "text/word_pairs.hpp"

namespace pinna::aligning {
namespace {

// What lies between two matches, or a part of that.
struct Hole {
  Run written;
  Run heard;
  double start = 0;
  double end = 0;
};

class Placer {
 public:
  Placer(const Tokens& written, const Tokens& heard, std::span<const Timing> heard_times,
         std::span<const Gap> gaps)
      : placement{.times = std::vector<Timing>(written.size())},
        written_(written),
        heard_(heard),
        heard_times_(heard_times),
        gaps_(gaps) {}

  // The end of one sentence and the start of another stay with their sentences. Only what is
  // between them may be missing from the recording.
  void fill(Hole hole) {
    const Run all = hole.written;
    Run middle = all;
    while (middle.first < all.end && !written_.starts_sentence(middle.first)) ++middle.first;
    while (middle.end > middle.first && !written_.starts_sentence(middle.end)) --middle.end;
    if (!are_comparable(hole) && written_.starts_sentence(middle.first)) {
      fill_part(split_off(hole, middle.first - all.first, true));
      const Hole tail = split_off(hole, all.end - middle.end, false);
      fill_part(hole);
      fill_part(tail);
    } else {
      fill_part(hole);
    }
  }

  // Words that found no time take some from the words beside them.
  void make_room() {
    std::vector<Timing>& times = placement.times;
    const auto is_cramped = [&](std::size_t i) {
      return !times[i].is_matched && times[i].fit != Fit::unspoken &&
             times[i].end - times[i].start < kFastestLetter * written_[i].weight / 2;
    };
    for (Run run; run.first < times.size(); run.first = std::max(run.end, run.first + 1)) {
      for (run.end = run.first; run.end < times.size() && is_cramped(run.end);) ++run.end;
      if (run.size() == 0) continue;
      const bool opens = written_.starts_sentence(run.first);
      const bool closes = written_.starts_sentence(run.end);
      const auto lends = [&](std::size_t i, std::size_t earlier) {
        constexpr double kTouching = 0.3;
        return i < times.size() && times[i].fit != Fit::unspoken &&
               std::abs(times[earlier + 1].start - times[earlier].end) < kTouching;
      };
      Run wider = run;
      for (std::size_t step = 0; step < run.size(); ++step) {
        if ((closes || !opens) && lends(wider.first - 1, wider.first - 1)) --wider.first;
        if ((opens || !closes) && lends(wider.end, wider.end - 1)) ++wider.end;
        const double length = times[wider.end - 1].end - times[wider.first].start;
        if (length >= kFastestLetter * weight_of(written_, wider)) break;
      }
      spread(written_, wider, times[wider.first].start, times[wider.end - 1].end, times);
    }
  }

  Placement placement;

 private:
  // Whether one side could be a mishearing of the other.
  [[nodiscard]] bool are_comparable(const Hole& hole) const {
    constexpr float kRatio = 2;
    constexpr float kSlack = 10;
    const auto [less, more] =
        std::minmax({weight_of(written_, hole.written), weight_of(heard_, hole.heard)});
    return less > 0 && more <= (kRatio * less) + kSlack;
  }

  // Removes `count` written tokens from an end of the hole, with their share of it.
  Hole split_off(Hole& hole, std::size_t count, bool is_head) const {
    if (count == 0) return {};
    const float whole = weight_of(written_, hole.written);
    Hole part = hole;
    const auto cut = [is_head](Run& taken, Run& rest, std::size_t tokens) {
      if (is_head) {
        taken.end = rest.first += tokens;
      } else {
        taken.first = rest.end -= tokens;
      }
    };
    cut(part.written, hole.written, count);
    const double weight = weight_of(written_, part.written);
    const double length = std::min(kUsualLetter * weight, (hole.end - hole.start) * weight / whole);
    // It takes the heard tokens that follow on from its sentence, up to its own weight.
    constexpr double kPause = 1;
    double edge = is_head ? hole.start : hole.end;
    std::size_t taken = 0;
    for (double sum = 0; sum < weight && taken < hole.heard.size(); ++taken) {
      const std::size_t i = is_head ? hole.heard.first + taken : hole.heard.end - 1 - taken;
      const Timing& time = heard_times_[i];
      if ((is_head ? time.start - edge : edge - time.end) > kPause) break;
      edge = std::clamp(is_head ? time.end : time.start, hole.start, hole.end);
      sum += heard_[i].weight;
    }
    cut(part.heard, hole.heard, taken);
    if (!are_comparable(part) && hole.heard.size() == 0) {
      const double share = hole.written.size() == 0 ? hole.end - hole.start : length;
      edge = is_head ? std::max(edge, hole.start + share) : std::min(edge, hole.end - share);
    } else if (taken == 0) {
      const double kept = std::min(length, kPause);
      edge += is_head ? kept : -kept;
    }
    (is_head ? part.end : part.start) = (is_head ? hole.start : hole.end) = edge;
    return part;
  }

  void fill_part(Hole hole) {
    if (are_comparable(hole)) {
      follow_speech(hole);
      return mark(hole.written, Fit::misheard);
    }
    if (weight_of(heard_, hole.heard) > weight_of(written_, hole.written)) {
      if (hole.written.size() > 0) follow_speech(split_off(hole, hole.written.size(), true));
      if (words_in(heard_, hole.heard) >= text::kMinPassageWords)
        placement.unscripted.push_back({hole.heard, hole.written.end});
    } else if (hole.written.size() > 0) {
      fill_silence(hole);
    }
  }

  // Shares the heard tokens' times among the written ones, and leaves out the pauses.
  void follow_speech(const Hole& hole) {
    if (hole.heard.size() == 0)
      return spread(written_, hole.written, hole.start, hole.end, placement.times);
    const bool is_one_to_one = hole.heard.size() == hole.written.size();
    const double scale = weight_of(heard_, hole.heard) / weight_of(written_, hole.written);
    std::size_t j = hole.heard.first;
    double used = 0;  // The part of token `j`'s weight that earlier tokens took.
    const auto now = [&] {
      return std::lerp(heard_times_[j].start, heard_times_[j].end,
                       std::min(used / heard_[j].weight, 1.0));
    };
    constexpr double kCrumb = 0.2;  // Less than this share of a token is not worth a pause.
    for (std::size_t i = hole.written.first; i < hole.written.end; ++i) {
      if (j + 1 < hole.heard.end && used > (1 - kCrumb) * heard_[j].weight) {
        used -= heard_[j++].weight;
      }
      Timing& time = placement.times[i];
      time.heard = j;
      time.start = std::max(now(), heard_times_[j].start);
      used += is_one_to_one ? heard_[j].weight : scale * written_[i].weight;
      while (j + 1 < hole.heard.end && used > (1 + kCrumb) * heard_[j].weight)
        used -= heard_[j++].weight;
      time.end = std::max(now(), time.start);
    }
  }

  // The text has much more than was heard. It goes where the recording is known to hold speech
  // without words, or else next to its sentence.
  void fill_silence(const Hole& hole) {
    const double weight = weight_of(written_, hole.written);
    double start = hole.heard.size() > 0 ? heard_times_[hole.heard.first].start : HUGE_VAL;
    double end = hole.heard.size() > 0 ? heard_times_[hole.heard.end - 1].end : -HUGE_VAL;
    for (const Gap& gap : gaps_) {
      if (gap.end <= hole.start || gap.start >= hole.end) continue;
      start = std::min(start, gap.start);
      end = std::max(end, gap.end);
    }
    const bool has_speech = start <= end;
    const bool opens = written_.starts_sentence(hole.written.first);
    if (!has_speech)
      start = end = opens && hole.written.end < written_.size() ? hole.end : hole.start;
    const double length = std::max(end - start, kUsualLetter * weight);
    end = std::clamp(start + length, hole.start, hole.end);
    start = std::clamp(end - length, hole.start, end);
    spread(written_, hole.written, start, end, placement.times);
    const bool is_whole = opens && written_.starts_sentence(hole.written.end);
    const bool has_room = end - start >= kFastestLetter * weight;
    mark(hole.written, has_room && (has_speech || !is_whole) ? Fit::misheard : Fit::unspoken);
  }

  void mark(Run run, Fit fit) {
    if (words_in(written_, run) < text::kMinPassageWords) return;
    for (std::size_t i = run.first; i < run.end; ++i) placement.times[i].fit = fit;
  }

  const Tokens& written_;
  const Tokens& heard_;
  std::span<const Timing> heard_times_;
  std::span<const Gap> gaps_;
};

}  // namespace

float weight_of(const Tokens& tokens, Run run) {
  float weight = 0;
  for (std::size_t i = run.first; i < run.end; ++i) weight += tokens[i].weight;
  return weight;
}

std::size_t words_in(const Tokens& tokens, Run run) {
  return std::ranges::count_if(std::span(tokens.list).subspan(run.first, run.size()),
                               &Token::starts_word);
}

std::vector<Run> words_of(const Tokens& tokens) {
  std::vector<Run> words;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].starts_word) words.push_back({i});
    words.back().end = i + 1;
  }
  return words;
}

std::vector<Timing> times_of(const Tokens& tokens, std::span<const Word* const> words) {
  std::vector<Timing> times(tokens.size());
  for (Run run; run.end < tokens.size(); run.first = run.end) {
    const std::size_t source = tokens[run.first].source;
    for (; run.end < tokens.size() && tokens[run.end].source == source; ++run.end)
      times[run.end].probability = words[source]->probability;
    spread(tokens, run, words[source]->start, words[source]->end, times);
  }
  return times;
}

void spread(const Tokens& tokens, Run run, double start, double end, std::span<Timing> times) {
  const double whole = weight_of(tokens, run);
  end = std::max(start, end);
  double before = 0;
  for (std::size_t i = run.first; i < run.end; ++i) {
    times[i].start = std::lerp(start, end, std::min(before / whole, 1.0));
    before += tokens[i].weight;
    times[i].end = i + 1 == run.end ? end : std::lerp(start, end, std::min(before / whole, 1.0));
  }
}

Placement place(const Tokens& written, const Tokens& heard, std::span<const Timing> heard_times,
                const std::vector<Match>& matches, const Transcript& recording) {
  Placer placer(written, heard, heard_times, recording.gaps);
  Match next;
  double now = 0;
  const auto fill_until = [&](Match match, double time) {
    if (match.written > next.written || match.heard > next.heard)
      placer.fill(
          {{next.written, match.written}, {next.heard, match.heard}, now, std::max(now, time)});
  };
  for (const Match& match : matches) {
    const Timing& time = heard_times[match.heard];
    fill_until(match, time.start);
    placer.placement.times[match.written] = {time.start, time.end,   time.probability,
                                             true,       Fit::heard, match.heard};
    next = {match.written + 1, match.heard + 1};
    now = time.end;
  }
  fill_until({written.size(), heard.size()}, std::max(recording.duration, heard_times.back().end));
  placer.make_room();
  return std::move(placer.placement);
}

}  // namespace pinna::aligning
