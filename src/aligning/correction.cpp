#include "aligning/correction.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "aligning/labels.hpp"
#include "aligning/marks.hpp"
#include "aligning/owners.hpp"
#include "aligning/placing.hpp"
#include "aligning/turns.hpp"
#include "base/error.hpp"
#include "editing/retime.hpp"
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
  std::string odd_texts;
  for (const Segment& segment : stored.segments) {
    if (segment.text.find_first_of("[({*:") != std::string::npos)
      (odd_texts += segment.text) += '\n';
  }
  return read_script(edited, [&](std::string_view mark) {
    std::string_view rest = mark;
    const std::optional<double> time = take_inaudible(rest);
    if (time) return std::ranges::none_of(stored.gaps, std::bind_front(marks, *time));
    const bool has_channels = !stored.segments.empty() && stored.segments.front().channel != 0;
    return !(has_channels && mark.size() <= 4) && odd_texts.find(mark) != std::string::npos;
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

// The segment shrinks to the words that it has left.
void time_again(Segment& segment) {
  segment.tokens.clear();
  segment.token_scores.clear();
  editing::retime(segment);
  if (segment.words.empty()) return;
  segment.start = segment.words.front().start;
  segment.end = segment.words.back().end;
}

Turn turn_of(const Segment& segment) {
  return {segment.start, segment.end, segment.speaker, segment.channel};
}

class Corrector {
 public:
  Corrector(const Transcript& stored, std::string_view edited)
      : stored_(stored), script_(read_edited(stored, edited)) {
    std::set<std::string> names;
    for (const Segment& segment : stored.segments) {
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
    std::vector<Piece> pieces = pieces_of(find_owners(fresh_, old_, matches));
    find_renames(pieces);
    join_those_without_room(pieces);
    auto rest = pieces.begin();
    for (std::size_t index = 0; index <= stored_.segments.size(); ++index) {
      for (const bool is_added : {true, false}) {
        const auto end = std::find_if(rest, pieces.end(), [&](const Piece& piece) {
          return piece.owner != Owner{index, is_added};
        });
        const std::span own(std::exchange(rest, end), end);
        if (is_added && !own.empty()) add_sentences(index, own);
        if (!is_added && index < stored_.segments.size()) revise(index, own);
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
    const Segment& segment = stored_.segments[index];
    const bool keeps_speaker =
        line.speaker.empty() || (!owner.is_added && line.speaker == shown[index].speaker);
    const bool keeps_channel =
        line.channel == 0 || (!owner.is_added && line.channel == shown[index].channel);
    return {keeps_speaker ? segment.speaker : line.speaker,
            keeps_channel ? segment.channel : line.channel};
  }

  [[nodiscard]] std::vector<Piece> pieces_of(const std::vector<Owner>& owners) const {
    std::vector<Label> shown;
    for (Label label; const Segment& segment : stored_.segments) {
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
      if (!owner.is_added)
        tokens[stored_.segments[owner.segment].speaker][label.speaker] += run.size();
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

  // The time between a segment and the one before it.
  [[nodiscard]] std::pair<double, double> room_before(std::size_t index) const {
    const double start = index > 0 ? stored_.segments[index - 1].end : 0;
    return {start,
            index < stored_.segments.size() ? stored_.segments[index].start : stored_.duration};
  }

  // Sentences that could not be said between their neighbours were said during one of them.
  void join_those_without_room(std::vector<Piece>& pieces) const {
    constexpr double kLeastPerLetter = 0.015;
    for (std::size_t first = 0, end = 0; first < pieces.size(); first = end) {
      const Owner owner = pieces[first].owner;
      while (end < pieces.size() && pieces[end].owner == owner) ++end;
      if (!owner.is_added) continue;
      const auto [from, to] = room_before(owner.segment);
      const Run run{pieces[first].tokens.first, pieces[end - 1].tokens.end};
      if (to - from >= kLeastPerLetter * std::max(weight_of(fresh_, run), 1.0F)) continue;
      for (std::size_t i = first; i < end; ++i)
        pieces[i].owner = {std::max<std::size_t>(owner.segment, 1) - 1};
    }
    for (Piece& piece : std::exchange(pieces, {})) {
      if (!pieces.empty() && !piece.owner.is_added && piece.owner == pieces.back().owner &&
          piece.label == pieces.back().label) {
        pieces.back().tokens.end = piece.tokens.end;
      } else {
        pieces.push_back(std::move(piece));
      }
    }
  }

  // They go into a gap if there is one, and else follow the segment before them.
  void add_sentences(std::size_t index, std::span<const Piece> pieces) {
    const Run run{pieces.front().tokens.first, pieces.back().tokens.end};
    const auto [from, to] = room_before(index);
    const double length = kUsualLetter * std::max(weight_of(fresh_, run), 1.0F);
    const auto gap = std::ranges::find_if(
        stored_.gaps, [from, to](const Gap& each) { return each.start < to && each.end > from; });
    double start = index == 0 ? to - length : from;
    if (gap != stored_.gaps.end()) start = gap->start;
    const double end =
        std::clamp(std::max(start + length, gap != stored_.gaps.end() ? gap->end : 0), from, to);
    Segment whole{.start = std::max(from, std::min(start, end - length)),
                  .end = end,
                  .text = fresh_.text(run.first, run.end)};
    if (!stored_.segments.front().words.empty()) whole.words = {{whole.start, whole.end, "…"}};
    time_again(whole);
    added_.push_back(turn_of(whole));
    for (Segment& part : divide(whole, pieces)) {
      gained_.push_back(turn_of(part));
      segments_.push_back(std::move(part));
    }
    is_edited_ = true;
  }

  void revise(std::size_t index, std::span<const Piece> pieces) {
    Segment segment = stored_.segments[index];
    if (renames_.contains(segment.speaker)) set_speaker(segment, renamed(segment.speaker));
    if (pieces.empty() && (is_unscripted(segment) || runs_[index].size() == 0))
      return segments_.push_back(std::move(segment));  // The text never showed it.
    if (pieces.empty()) {
      is_edited_ = true;
      return lost_.push_back(turn_of(segment));
    }
    const Run run{pieces.front().tokens.first, pieces.back().tokens.end};
    const Turn before = turn_of(segment);
    if (!are_same(fresh_, run, old_, runs_[index])) {
      is_edited_ = true;
      segment.text = fresh_.text(run.first, run.end);
      time_again(segment);
    }
    for (Segment& part : divide(segment, pieces)) {
      if (part.speaker != before.speaker || part.channel != before.channel) {
        gained_.push_back(turn_of(part));
        lost_.push_back({part.start, part.end, before.speaker, before.channel});
      }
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
    for (const auto& [run, owner, label] : pieces) {
      Segment& part = parts.emplace_back(whole);
      if (pieces.size() > 1) {
        part.text = fresh_.text(run.first, run.end);
        part.tokens.clear();
        part.token_scores.clear();
        part.words.clear();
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

  // Speech that got no words is no gap once the text has some in place of its mark.
  [[nodiscard]] bool is_filled(const Gap& gap) const {
    const auto is_its_mark = [&](const Line& line) {
      return line.inaudible && marks(*line.inaudible, gap);
    };
    const auto is_in_it = [&](const Turn& turn) {
      return turn.start < gap.end && turn.end > gap.start;
    };
    return gap.reason == Gap::Reason::no_words && std::ranges::any_of(added_, is_in_it) &&
           std::ranges::none_of(script_, is_its_mark);
  }

  Transcript finish() {
    Transcript result = stored_;
    if (is_edited_) result.text = editing::whole_text(segments_);
    result.segments = std::move(segments_);
    std::ranges::stable_sort(result.segments, {}, &Segment::start);
    std::erase_if(result.gaps, [&](const Gap& gap) { return is_filled(gap); });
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
  Script script_;
  Tokens old_;
  std::vector<Run> runs_;  // Each stored segment's tokens.
  Tokens fresh_;
  std::map<std::string, std::string> renames_;
  std::vector<Segment> segments_;
  std::vector<Turn> lost_;
  std::vector<Turn> gained_;
  std::vector<Turn> added_;
  bool is_edited_ = false;
};

}  // namespace

Transcript corrected(const Transcript& stored, std::string_view edited) {
  return Corrector(stored, edited).correct();
}

}  // namespace pinna::aligning
