#include "aligning/correction.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <map>
#include <utility>

#include "aligning/labels.hpp"
#include "aligning/marks.hpp"
#include "aligning/moves.hpp"
#include "aligning/room.hpp"
#include "aligning/turns.hpp"
#include "base/error.hpp"
#include "editing/closed_gaps.hpp"
#include "editing/retime.hpp"
#include "editing/tags.hpp"
#include "text/unicode.hpp"

namespace pinna::aligning {
namespace {

// Who says a segment, and on which channel.
struct Label {
  std::string speaker;
  int channel = 0;

  friend bool operator==(const Label&, const Label&) = default;
};

// A run of edited tokens with one owner and one label.
struct Piece {
  Run tokens;
  Owner owner;
  Label label;
};

bool marks(double time, const Gap& gap) {
  return time > gap.start - 1 && time < gap.end + 1;
}

// A mark is one that Pinna wrote only if the stored words lack it, and if it stands for a gap.
Script read_edited(const Transcript& stored, std::string_view edited) {
  if (is_subtitles(edited)) {
    fail(ErrorCode::invalid_argument,
         "corrections are taken from txt or md, and not from subtitles, whose times and breaks "
         "would be lost; to time their words again, align them");
  }
  std::string odd_texts;
  for (bool was_odd = false; const Segment& segment : stored.segments) {
    const bool is_odd = segment.text.find_first_of("[({*_#:") != std::string::npos ||
                        segment.text.find("---") != std::string::npos;
    if (std::exchange(was_odd, is_odd) || is_odd) (odd_texts += segment.text) += ' ';
  }
  return read_script(edited, [&](std::string_view mark) {
    std::string_view rest = mark;
    const std::optional<double> time = take_inaudible(rest);
    if (time) return std::ranges::none_of(stored.gaps, std::bind_front(marks, *time));
    const bool has_channels = !stored.segments.empty() && stored.segments.front().channel != 0;
    const bool is_channel = has_channels && mark.starts_with('[') && mark.size() <= 4;
    return !is_channel && odd_texts.find(mark) != std::string::npos;
  });
}

// Whether two runs of tokens are the same text, however it is wrapped.
bool are_same(const Tokens& a, Run in_a, const Tokens& b, Run in_b) {
  const auto squeezed = [](std::string text) {
    text = text::on_one_line(text);
    const auto extra =
        std::ranges::unique(text, [](char x, char y) { return x == ' ' && y == ' '; });
    text.erase(extra.begin(), extra.end());
    return text;
  };
  const std::string first = a.text(in_a.first, in_a.end);
  const std::string second = b.text(in_b.first, in_b.end);
  return first == second || squeezed(first) == squeezed(second);
}

// Such as: "We go now" at 3.0 s.
std::string described(const Segment& segment) {
  Tokens tokens;
  tokens.add(segment.text, 0, true);
  return concat('"', opening_of(tokens), "\" at ", std::fixed, std::setprecision(1), segment.start,
                " s");
}

// The seconds of a gap that words take up.
double covered(const Gap& gap, std::span<const Segment> segments) {
  double seconds = 0;
  const auto overlap = [&](const auto& timed) {
    return std::max(std::min(timed.end, gap.end) - std::max(timed.start, gap.start), 0.0);
  };
  for (const Segment& segment : segments) {
    if (overlap(segment) == 0) continue;
    if (segment.words.empty()) seconds += overlap(segment);
    for (const Word& word : segment.words) seconds += overlap(word);
  }
  return seconds;
}

Turn turn_of(const Segment& segment) {
  return {segment.start, segment.end, segment.speaker, segment.channel};
}

class Corrector {
 public:
  Corrector(const Transcript& stored, std::string_view edited)
      : stored_(stored), script_(read_edited(stored, edited)) {
    std::ranges::remove_copy_if(stored.segments, std::back_inserter(base_), editing::is_unscripted);
    shows_gaps_ = std::ranges::any_of(
        script_, [](const Line& line) { return line.is_timed || line.inaudible; });
    std::ranges::copy_if(stored.gaps, std::back_inserter(unmarked_), [&](const Gap& gap) {
      return std::ranges::none_of(
          script_, [&](const Line& line) { return line.inaudible && marks(*line.inaudible, gap); });
    });
    std::set<std::string> names;
    for (const Segment& segment : base_) {
      const std::size_t first = old_.size();
      old_.add(segment.text, runs_.size(), true);
      runs_.push_back({first, old_.size()});
      if (!segment.speaker.empty()) names.insert(text::on_one_line(segment.speaker));
    }
    settle_labels(script_, old_, names);
    fresh_ = tokens_of(script_);
  }

  Transcript correct() {
    if (fresh_.size() == 0 && old_.size() == 0) return stored_;
    if (fresh_.size() == 0) fail(ErrorCode::invalid_argument, "the edited text is empty");
    const std::vector<Match> matches = match_tokens(fresh_, old_);
    if (!belong_together(fresh_, old_, matches)) {
      fail(ErrorCode::invalid_argument,
           "the edited text no longer fits the transcript: it starts \"", opening_of(fresh_),
           "\", and the transcript \"", opening_of(old_),
           "\"; if it is of the same recording, align it instead");
    }
    const std::vector<Owner> owners = find_owners(fresh_, old_, matches);
    if (const auto moved = find_moved(fresh_, old_, runs_, matches, owners)) {
      fail(ErrorCode::invalid_argument, "the edited text has moved ", described(base_[*moved]),
           ", but a transcript keeps the order of its recording; move it back");
    }
    const std::vector<Piece> pieces = pieces_of(owners);
    find_renames(pieces);
    auto rest = pieces.begin();
    for (std::size_t index = 0; index <= base_.size(); ++index) {
      for (const bool is_added : {true, false}) {
        const auto end = std::find_if(rest, pieces.end(), [&](const Piece& piece) {
          return piece.owner != Owner{index, is_added};
        });
        const std::span own(std::exchange(rest, end), end);
        if (is_added && !own.empty()) add_sentences(index, own);
        if (!is_added && index < base_.size()) revise(index, own);
      }
    }
    return finish();
  }

 private:
  // A text cannot show that a segment has no label, so the one before it is then no change.
  [[nodiscard]] Label label_for(Owner owner, const Line& line,
                                const std::vector<Label>& shown) const {
    const std::size_t index =
        owner.is_added ? std::max<std::size_t>(owner.segment, 1) - 1 : owner.segment;
    const Segment& segment = base_[index];
    const bool keeps_speaker =
        line.speaker.empty() || (!owner.is_added && line.speaker == shown[index].speaker);
    const bool keeps_channel =
        line.channel == 0 || (!owner.is_added && line.channel == shown[index].channel);
    return {keeps_speaker ? segment.speaker : line.speaker,
            keeps_channel ? segment.channel : line.channel};
  }

  [[nodiscard]] std::vector<Piece> pieces_of(const std::vector<Owner>& owners) const {
    std::vector<Label> shown;
    for (Label label; const Segment& segment : base_) {
      if (!segment.speaker.empty()) label.speaker = text::on_one_line(segment.speaker);
      if (segment.channel != 0) label.channel = segment.channel;
      shown.push_back(label);
    }
    std::vector<Piece> pieces;
    for (std::size_t i = 0; i < fresh_.size(); ++i) {
      const bool is_new =
          i == 0 || owners[i] != owners[i - 1] || (owners[i].is_added && fresh_.starts_sentence(i));
      if (is_new || fresh_[i].source != fresh_[i - 1].source) {
        Label label = label_for(owners[i], script_[fresh_[i].source], shown);
        if (is_new || label != pieces.back().label)
          pieces.push_back({{i}, owners[i], std::move(label)});
      }
      pieces.back().tokens.end = i + 1;
    }
    return pieces;
  }

  // A speaker who keeps none of their words has the name that most of them went to.
  void find_renames(std::span<const Piece> pieces) {
    std::map<std::string, std::map<std::string, std::size_t>> tokens;
    for (const auto& [run, owner, label] : pieces) {
      if (!owner.is_added) tokens[base_[owner.segment].speaker][label.speaker] += run.size();
    }
    for (const auto& [name, heirs] : tokens) {
      if (name.empty() || heirs.contains(name)) continue;
      renames_[name] =
          std::ranges::max_element(heirs, {}, [](const auto& heir) { return heir.second; })->first;
    }
  }

  [[nodiscard]] std::string renamed(const std::string& speaker) const {
    const auto found = renames_.find(speaker);
    return found == renames_.end() ? speaker : found->second;
  }

  // The time between the segments that are done and the stored one at `next`.
  [[nodiscard]] std::pair<double, double> room_before(std::size_t next) const {
    const double from = segments_.empty() ? 0 : segments_.back().end;
    if (next == base_.size()) return {from, std::max(from, stored_.duration)};
    return {std::min(from, base_[next].start), base_[next].start};
  }

  [[nodiscard]] std::vector<Gap> unmarked_on(int channel) const {
    std::vector<Gap> gaps = unmarked_;
    std::erase_if(gaps, [&](const Gap& gap) { return gap.channel != 0 && gap.channel != channel; });
    return gaps;
  }

  // Lengthens a segment that is too short for its text, at its neighbours' cost.
  void fit(Segment& segment, std::size_t next) {
    if (make_room(segment, segments_.empty() ? nullptr : &segments_.back(),
                  next < base_.size() ? &base_[next] : nullptr))
      return;
    fail(ErrorCode::invalid_argument, "the edited text has more words than can have been said in ",
         described(segment), "; take out what is not speech, or align the text instead");
  }

  // They go into a gap if there is one, and else follow the segment before them.
  void add_sentences(std::size_t index, std::span<const Piece> pieces) {
    const Run run{pieces.front().tokens.first, pieces.back().tokens.end};
    const auto [from, to] = room_before(index);
    const double length = kUsualLetter * std::max(weight_of(fresh_, run), 1.0F);
    const std::vector<Gap> gaps = unmarked_on(pieces.front().label.channel);
    const auto gap = std::ranges::find_if(
        gaps, [from, to](const Gap& each) { return each.start < to && each.end > from; });
    double start = segments_.empty() ? to - length : from;
    if (gap != gaps.end()) start = gap->start;
    const double end =
        std::clamp(std::max(start + length, gap != gaps.end() ? gap->end : 0), from, to);
    Segment whole{.start = std::max(from, std::min(start, end - length)),
                  .end = end,
                  .text = fresh_.text(run.first, run.end)};
    fit(whole, index);
    if (!base_.front().words.empty()) whole.words = {{whole.start, whole.end, "…"}};
    editing::retime(whole);
    for (Segment& part : divide(whole, pieces)) {
      gained_.push_back(turn_of(part));
      segments_.push_back(std::move(part));
    }
    is_edited_ = true;
  }

  // Its new words may reach into the silence around it. It then shrinks to the words that it has.
  void rewrite(Segment& segment, std::string text, std::size_t index) {
    const Segment old = segment;
    if (old.words.empty()) segment.words = {{old.start, old.end, old.text}};
    segment.text = std::move(text);
    segment.tokens.clear();
    segment.token_scores.clear();
    segment.start = std::min(old.start, room_before(index).first);
    segment.end = std::max(old.end, room_before(index + 1).second);
    if (segment.text.size() > old.text.size()) fit(segment, index + 1);
    editing::retime(segment, unmarked_on(segment.channel));
    segment.start = segment.words.front().start;
    segment.end = segment.words.back().end;
    if (old.words.empty()) {
      segment.words.clear();
      segment.start = std::min(segment.start, old.start);
      segment.end = std::max(segment.end, old.end);
    }
    is_edited_ = true;
  }

  void revise(std::size_t index, std::span<const Piece> pieces) {
    Segment segment = base_[index];
    if (renames_.contains(segment.speaker)) set_speaker(segment, renamed(segment.speaker));
    if (runs_[index].size() == 0 && pieces.empty()) return segments_.push_back(std::move(segment));
    if (pieces.empty()) {
      is_edited_ = true;
      removed_.push_back(index);
      return lost_.push_back(turn_of(segment));
    }
    const Run run{pieces.front().tokens.first, pieces.back().tokens.end};
    const Turn before = turn_of(segment);
    if (!are_same(fresh_, run, old_, runs_[index]))
      rewrite(segment, fresh_.text(run.first, run.end), index);
    for (Segment& part : divide(segment, pieces)) {
      const bool is_reassigned = part.speaker != before.speaker || part.channel != before.channel;
      if (is_reassigned) lost_.push_back({part.start, part.end, before.speaker, before.channel});
      if (is_reassigned || part.start < before.start || part.end > before.end)
        gained_.push_back(turn_of(part));
      segments_.push_back(std::move(part));
    }
  }

  // A segment for each of the pieces that spell `whole`, with its share of the words or the time.
  [[nodiscard]] std::vector<Segment> divide(const Segment& whole,
                                            std::span<const Piece> pieces) const {
    std::vector<Segment> parts;
    const auto first = static_cast<double>(pieces.front().tokens.first);
    const auto time_at = [&](std::size_t token) {
      return std::lerp(whole.start, whole.end,
                       (static_cast<double>(token) - first) /
                           (static_cast<double>(pieces.back().tokens.end) - first));
    };
    std::span<const Word> words = whole.words;
    Segment pattern = whole;
    if (pieces.size() > 1) {
      pattern.text = {};
      pattern.tokens = {};
      pattern.token_scores = {};
      pattern.words = {};
    }
    for (const auto& [run, owner, label] : pieces) {
      Segment& part = parts.emplace_back(pattern);
      pattern.tags.erase(editing::kBreakTag);
      if (pieces.size() > 1) {
        part.text = fresh_.text(run.first, run.end);
        std::size_t bytes = 0;
        for (std::size_t i = run.first; i < run.end; ++i) bytes += fresh_[i].text.size();
        for (std::size_t taken = 0; taken < bytes && !words.empty(); words = words.subspan(1))
          taken += part.words.emplace_back(words.front()).text.size();
        part.start = part.words.empty() ? time_at(run.first) : part.words.front().start;
        part.end = part.words.empty() ? time_at(run.end) : part.words.back().end;
      }
      part.channel = label.channel;
      if (part.speaker != label.speaker) set_speaker(part, label.speaker);
    }
    return parts;
  }

  // A gap ends with its mark. In a text that shows no marks, it ends when it gets words.
  [[nodiscard]] bool is_closed(const Gap& gap) const {
    constexpr double kShortestWord = 0.05;
    return std::ranges::count(unmarked_, gap) > 0 &&
           (shows_gaps_ ||
            covered(gap, segments_) > covered(gap, stored_.segments) + kShortestWord);
  }

  Transcript finish() {
    Transcript result = stored_;
    if (is_edited_) result.text = editing::whole_text(segments_);
    std::erase_if(result.gaps, [&](const Gap& gap) { return is_closed(gap); });
    editing::forget_closed_gaps(result);
    if (!removed_.empty()) {
      result.warnings.push_back(
          concat("the edited text leaves out ", counted(removed_.size(), "segment"),
                 removed_.size() > 1 ? ", from " : ", ", described(base_[removed_.front()]),
                 removed_.size() > 1 ? " on" : ""));
    }
    std::erase_if(result.segments, std::not_fn(editing::is_unscripted));
    for (Segment& segment : result.segments) set_speaker(segment, renamed(segment.speaker));
    std::ranges::move(segments_, std::back_inserter(result.segments));
    std::ranges::stable_sort(result.segments, {}, &Segment::start);
    result.speakers.clear();
    for (const auto& [name, voice] : stored_.speakers) {
      if (std::ranges::count(result.speakers, renamed(name), &Speaker::name) == 0)
        result.speakers.push_back({renamed(name), voice});
    }
    if (result.turns) {
      for (Turn& turn : *result.turns) turn.speaker = renamed(turn.speaker);
      follow_changes(*result.turns, result.segments, lost_, gained_);
    } else if (has_speakers(script_) && (!gained_.empty() || !renames_.empty())) {
      result.turns = turns_of(result.segments);
    }
    return result;
  }

  const Transcript& stored_;
  std::vector<Segment> base_;  // The stored segments that a text shows.
  Script script_;
  bool shows_gaps_ = false;
  std::vector<Gap> unmarked_;
  Tokens old_;
  std::vector<Run> runs_;  // Each stored segment's tokens.
  Tokens fresh_;
  std::map<std::string, std::string> renames_;
  std::vector<Segment> segments_;
  std::vector<Turn> lost_;
  std::vector<Turn> gained_;
  std::vector<std::size_t> removed_;
  bool is_edited_ = false;
};

}  // namespace

Transcript corrected(const Transcript& stored, std::string_view edited) {
  return Corrector(stored, edited).correct();
}

}  // namespace pinna::aligning
