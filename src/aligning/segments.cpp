#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <utility>

#include "aligning/alignment.hpp"
#include "aligning/turns.hpp"
#include "base/strings.hpp"
#include "editing/closed_gaps.hpp"
#include "editing/tags.hpp"
#include "text/punctuation.hpp"
#include "text/word_pairs.hpp"
#include "text/words.hpp"

namespace pinna::aligning {
namespace {

// A word of the script.
struct PlacedWord {
  Word word;
  Run tokens;
  std::size_t next_spoken = 0;  // The first spoken token that is not in an earlier word.
  bool is_spoken = false;       // False for a mark that stands alone, such as a dash.
  Fit fit = Fit::heard;
  const Segment* heard_in = nullptr;
  int channel = 0;
};

PlacedWord place_word(const Alignment& alignment, Run run, std::size_t& spoken) {
  PlacedWord placed{{.text = alignment.tokens.text(run.first, run.end)}, run, spoken};
  for (std::size_t i = run.first; i < run.end; ++i) {
    if (alignment.tokens[i].weight == 0) continue;
    const Timing& time = alignment.placement.times[spoken++];
    if (!std::exchange(placed.is_spoken, true)) placed.word.start = time.start;
    placed.word.end = std::max(placed.word.end, time.end);
    placed.word.probability += time.probability;
    placed.fit = std::max(placed.fit, time.fit);
    if (time.heard && placed.heard_in == nullptr)
      placed.heard_in = alignment.heard_segments[alignment.heard[*time.heard].source];
  }
  if (placed.is_spoken) placed.word.probability /= static_cast<double>(spoken - placed.next_spoken);
  return placed;
}

// A word that was not heard has its sentence's speaker, and a mark also has the nearest word's
// time.
void fill_from_neighbours(const Tokens& tokens, std::vector<PlacedWord>& words) {
  std::vector<bool> is_timed(words.size());
  for (std::size_t i = 0; i < words.size(); ++i) is_timed[i] = words[i].is_spoken;
  const auto follow = [&](std::size_t i, std::size_t other) {
    if (words[i].heard_in == nullptr) words[i].heard_in = words[other].heard_in;
    if (is_timed[i] || !is_timed[other]) return;
    is_timed[i] = true;
    words[i].word.start = words[i].word.end =
        other < i ? words[other].word.end : words[other].word.start;
    words[i].word.probability = 1;
    words[i].fit = words[other].fit;
  };
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (!tokens.starts_sentence(words[i].tokens.first)) follow(i, i - 1);
  }
  for (std::size_t i = words.size() - 1; i > 0; --i) follow(i - 1, i);
  for (std::size_t i = 1; i < words.size(); ++i) follow(i, i - 1);
}

std::vector<PlacedWord> placed_words(const Alignment& alignment, bool has_labels) {
  const Tokens& tokens = alignment.tokens;
  std::vector<PlacedWord> words;
  std::size_t spoken = 0;
  for (const Run run : words_of(tokens)) words.push_back(place_word(alignment, run, spoken));
  fill_from_neighbours(tokens, words);
  for (PlacedWord& placed : words) {
    const Line& line = alignment.script[tokens[placed.tokens.first].source];
    const Segment* heard = placed.heard_in;
    placed.word.speaker = has_labels || heard == nullptr ? line.speaker : heard->speaker;
    placed.channel = line.channel != 0 || heard == nullptr ? line.channel : heard->channel;
  }
  return words;
}

class SegmentBuilder {
 public:
  SegmentBuilder(const Alignment& alignment, Transcript& transcript)
      : alignment_(alignment), transcript_(transcript) {}

  void add_all(std::span<const PlacedWord> words) {
    std::span<const Unscripted> unscripted = alignment_.placement.unscripted;
    const auto is_due = [&](std::size_t i) {
      return !unscripted.empty() &&
             (i == words.size() || unscripted.front().before <= words[i].next_spoken) &&
             (i == 0 || i == words.size() || words[i].is_spoken || starts_sentence(words[i]));
    };
    for (std::size_t first = 0, i = 0; i <= words.size(); ++i) {
      const auto open = words.first(i).subspan(first);
      if (!open.empty() &&
          (i == words.size() || is_due(i) || ends_before(open, words.subspan(i)))) {
        add(open);
        first = i;
      } else if (!open.empty() && words[i].word.end - open.front().word.start > kMaxSeconds) {
        const std::size_t count = best_cut(words.first(i + 1).subspan(first));
        add(open.first(count));
        first += count;
      }
      for (; is_due(i); unscripted = unscripted.subspan(1))
        add_unscripted(unscripted.front().heard);
    }
  }

 private:
  static constexpr double kMaxSeconds = 30;

  [[nodiscard]] bool starts_sentence(const PlacedWord& word) const {
    return alignment_.tokens.starts_sentence(word.tokens.first);
  }

  // Whether the sentence has enough words on both sides to be divided, and leave no stray ones.
  [[nodiscard]] bool may_divide(std::span<const PlacedWord> open,
                                std::span<const PlacedWord> rest) const {
    return std::min(open.size(), rest.size()) >= text::kMinPassageWords &&
           std::ranges::none_of(rest.first(text::kMinPassageWords),
                                [&](const PlacedWord& word) { return starts_sentence(word); });
  }

  [[nodiscard]] bool ends_before(std::span<const PlacedWord> open,
                                 std::span<const PlacedWord> rest) const {
    constexpr double kPause = 2;
    const PlacedWord& last = open.back();
    const PlacedWord& next = rest.front();
    if (last.word.speaker != next.word.speaker || last.channel != next.channel ||
        next.word.end < last.word.end)
      return true;
    if (((last.fit == Fit::unspoken) != (next.fit == Fit::unspoken) ||
         next.word.start - last.word.end > kPause) &&
        may_divide(open, rest))
      return true;
    const std::size_t line = alignment_.tokens[next.tokens.first].source;
    if (line != alignment_.tokens[last.tokens.first].source && alignment_.script[line].inaudible)
      return true;
    // Marks alone, such as "* * *", make no segment.
    return starts_sentence(next) && next.next_spoken > open.front().next_spoken &&
           next.next_spoken < alignment_.spoken.size();
  }

  // How many of the words to cut off: up to a pause or a clause's end, after the first third.
  static std::size_t best_cut(std::span<const PlacedWord> words) {
    constexpr double kClause = 0.3;
    const auto pause = [&](std::size_t i) {
      const text::Closing closing = text::closing_of(words[i - 1].word.text);
      if (closing == text::Closing::title || !words[i].is_spoken) return -1.0;
      return words[i].word.start - words[i - 1].word.end +
             (closing == text::Closing::clause ? kClause : 0);
    };
    std::size_t best = words.size() - 1;
    for (std::size_t i = best; i > words.size() / 3; --i) {
      if (pause(i) > pause(best)) best = i;
    }
    return best;
  }

  void add(std::span<const PlacedWord> words) {
    constexpr double kLeastProbability = 0.01;
    Segment& segment = transcript_.segments.emplace_back(
        Segment{.start = words.front().word.start,
                .end = words.back().word.end,
                .text = alignment_.tokens.text(words.front().tokens.first, words.back().tokens.end),
                .channel = words.front().channel,
                .speaker = words.front().word.speaker});
    for (const PlacedWord& placed : words) {
      segment.words.push_back(placed.word);
      segment.start = std::min(segment.start, placed.word.start);
      segment.avg_logprob += std::log(std::max(placed.word.probability, kLeastProbability)) /
                             static_cast<double>(words.size());
    }
    if (std::ranges::count(words, Fit::heard, &PlacedWord::fit) < std::ssize(words)) {
      const auto unspoken = std::ranges::count(words, Fit::unspoken, &PlacedWord::fit);
      segment.tags[editing::kAlignmentTag] =
          2 * unspoken > std::ssize(words) ? "unspoken" : "misheard";
    }
    if (const Break before = break_before(words.front()); before >= Break::line)
      segment.tags[editing::kBreakTag] = before == Break::line ? "line" : "paragraph";
  }

  // A new speaker starts a line in any case.
  [[nodiscard]] Break break_before(const PlacedWord& word) const {
    const std::size_t token = word.tokens.first;
    if (token == 0) return Break::none;
    const Line& own = alignment_.script[alignment_.tokens[token].source];
    const Line& last = alignment_.script[alignment_.tokens[token - 1].source];
    return &own == &last || own.speaker != last.speaker ? Break::none : own.before;
  }

  void add_unscripted(Run run) {
    const std::size_t first = alignment_.heard[run.first].source;
    const std::size_t last = alignment_.heard[run.end - 1].source;
    std::vector<Segment>& segments = transcript_.segments;
    const Segment* source = nullptr;
    for (std::size_t i = first; i <= last; ++i) {
      const Word* word = alignment_.heard_words[i];
      const Segment* within = alignment_.heard_segments[i];
      if (std::exchange(source, within) != within) {
        segments.push_back({.start = word->start,
                            .avg_logprob = within->avg_logprob,
                            .channel = within->channel,
                            .tags = {{editing::kAlignmentTag, "unscripted"}},
                            .speaker = within->speaker});
      }
      Segment& segment = segments.back();
      (segment.text += text::separator(segment.text, word->text)) += word->text;
      segment.words.push_back(*word);
      segment.end = word->end;
    }
  }

  const Alignment& alignment_;
  Transcript& transcript_;
};

void warn_of_differences(const Alignment& alignment, std::span<const PlacedWord> words,
                         std::vector<std::string>& warnings) {
  std::multimap<double, std::string> found;
  const auto warn = [&](const Word& first, const Word& last, std::size_t count, const char* fault) {
    found.emplace(first.start,
                  concat(std::fixed, std::setprecision(1), "at ", first.start, " s, ", count,
                         " words ", fault, ", from \"", first.text, "\" to \"", last.text, '"'));
  };
  for (Run run; run.end < words.size(); run.first = run.end) {
    const Fit fit = words[run.first].fit;
    while (run.end < words.size() && words[run.end].fit == fit) ++run.end;
    if (fit == Fit::heard) continue;
    warn(words[run.first].word, words[run.end - 1].word, run.size(),
         fit == Fit::unspoken ? "of the text are not spoken" : "of the text were heard otherwise");
  }
  const auto heard_word = [&](std::size_t token) -> const Word& {
    return *alignment.heard_words[alignment.heard[token].source];
  };
  for (const auto& [run, before] : alignment.placement.unscripted) {
    warn(heard_word(run.first), heard_word(run.end - 1), words_in(alignment.heard, run),
         "are not in the text");
  }
  for (auto& [start, warning] : found) warnings.push_back(std::move(warning));
}

// The text decides where words are missing: its marks are gaps, and speech that the model missed is
// one only at such a mark.
void settle_gaps(const Alignment& alignment, std::span<const PlacedWord> words,
                 Transcript& transcript) {
  std::vector<Gap>& gaps = transcript.gaps;
  const auto is_missed = [](const Gap& gap) { return gap.reason == Gap::Reason::no_words; };
  std::vector<Gap> missed;
  std::ranges::copy_if(gaps, std::back_inserter(missed), is_missed);
  std::erase_if(gaps, is_missed);
  const auto line_of = [&](const PlacedWord& word) {
    return alignment.tokens[word.tokens.first].source;
  };
  for (std::size_t line = 0; line < alignment.script.size(); ++line) {
    if (!alignment.script[line].inaudible) continue;
    const auto next = std::ranges::lower_bound(words, line, {}, line_of);
    const double start = next == words.begin() ? 0 : next[-1].word.end;
    const double end =
        std::max(start, next == words.end() ? alignment.recording.duration : next->word.start);
    const auto is_here = [&](const Gap& gap) { return gap.start <= end && gap.end >= start; };
    std::ranges::copy_if(missed, std::back_inserter(gaps), is_here);
    std::erase_if(missed, is_here);
    if (std::ranges::none_of(gaps, is_here))
      gaps.push_back({std::clamp(alignment.script[line].inaudible.value_or(start), start, end), end,
                      Gap::Reason::no_words});
  }
  std::ranges::stable_sort(gaps, {}, &Gap::start);
  editing::forget_closed_gaps(transcript);
  for (const Gap& gap : missed) {
    const auto is_in_gap = [&](const PlacedWord& each) {
      return each.word.end > gap.start && each.word.start < gap.end;
    };
    if (std::ranges::any_of(words, is_in_gap)) continue;
    transcript.warnings.push_back(concat(std::fixed, std::setprecision(1), "at ", gap.start, " s, ",
                                         gap.end - gap.start,
                                         " s of what may be speech are not in the text"));
  }
}

}  // namespace

Transcript transcript_of(const Alignment& alignment) {
  const Transcript& heard = alignment.recording;
  Transcript transcript{.duration = heard.duration,
                        .language = heard.language,
                        .text = text_of(alignment.script),
                        .warnings = heard.warnings,
                        .language_probability = heard.language_probability,
                        .turns = heard.turns,
                        .speakers = heard.speakers,
                        .complete = heard.complete,
                        .gaps = heard.gaps};
  const bool has_labels = has_speakers(alignment.script);
  const std::vector<PlacedWord> words = placed_words(alignment, has_labels);
  SegmentBuilder(alignment, transcript).add_all(words);
  std::ranges::stable_sort(transcript.segments, {}, &Segment::start);
  warn_of_differences(alignment, words, transcript.warnings);
  settle_gaps(alignment, words, transcript);
  if (has_labels) {
    for (Segment& segment : transcript.segments) {
      if (editing::is_unscripted(segment)) set_speaker(segment, "");
    }
    transcript.turns = turns_of(transcript.segments);
    transcript.speakers.clear();
  }
  return transcript;
}

}  // namespace pinna::aligning
