#include "search/ctc/beam.hpp"

#include <map>

#include "search/ctc/greedy.hpp"
#include "search/word_scorer.hpp"

namespace pinna::search {
namespace {

constexpr std::int32_t kNone = -1;
// The penalty, in nats, per token of an unfinished last word that the lexicon forces to be dropped.
constexpr float kDroppedToken = -10;

// A token sequence, as a node of the prefix tree.
struct Prefix {
  std::int32_t parent = kNone;
  std::int32_t token = kNone;
  WordScorer::State words = {};
  Bias::State bias = 0;
  float gain = 0;         // The total hotword bonus.
  float extra_score = 0;  // The hotword and LM scores; -inf if the lexicon rules the prefix out.
  std::int32_t first_child = kNone;
  std::int32_t sibling = kNone;
  std::int32_t place = kNone;  // The index in `next_`.
};

// A back-pointer: the token at one frame, and the previous trace. The frames between are blank.
struct Trace {
  std::int32_t before = kNone;
  std::int32_t frame = kNone;
  Candidate emitted = {};
};

// A prefix's alignments: their total log-probability, and the likeliest one for token times.
struct Paths {
  float logprob = kRuledOut;
  float largest_part = kRuledOut;
  std::int32_t trace = kNone;
  Candidate emitted = {};

  void add(float part, std::int32_t before, Candidate now) {
    logprob = log_add(logprob, part);
    if (part <= largest_part) return;
    largest_part = part;
    trace = before;
    emitted = now;
  }
};

struct Beam {
  std::int32_t prefix = 0;
  Paths blank = {};  // The alignments that end in a blank.
  Paths token = {};
  float logprob = 0;
  float score = 0;

  [[nodiscard]] std::int32_t trace() const {
    return (blank.logprob > token.logprob ? blank : token).trace;
  }
};

class PrefixSearch {
 public:
  PrefixSearch(const Alphabet& alphabet, std::span<const std::string> folded,
               const CtcBeamOptions& options)
      : alphabet_(alphabet),
        folded_(folded),
        options_(options),
        scorer_(options.ngrams, options.lexicon),
        prefixes_{{.token = alphabet.word_break,
                   .words = scorer_.start(),
                   .bias = options.bias != nullptr ? options.bias->start() : 0}},
        beams_{{.blank = {.logprob = 0}}} {}

  void advance(std::span<const Candidate> frame) {
    next_.clear();
    prune_below_ = kRuledOut;
    // Extending a full beam with blanks alone would fill the next one, so nothing worse can enter.
    const auto blank = std::ranges::find(frame, alphabet_.blank, &Candidate::token);
    if (beams_.size() == options_.beam_size && blank != frame.end() && options_.bias == nullptr) {
      prune_below_ = beams_.back().score + blank->logit -
                     static_cast<float>(std::max(options_.weights.word_bonus, 0.0));
    }
    for (const Beam& beam : beams_) {
      for (const Candidate& candidate : frame) {
        if (beam.score + candidate.logit < prune_below_) break;
        extend(beam, candidate);
      }
    }
    if (!next_.empty()) keep_best();  // Empty if the lexicon allows no token here.
    ++frame_;
  }

  std::vector<Hypothesis> finish() {
    std::map<std::string, Ending> by_text;
    for (const Beam& beam : beams_) {
      const Ending ending = end(beam);
      const auto [same, is_new] = by_text.try_emplace(text_of(ending.prefix), ending);
      if (!is_new) same->second.acoustic = log_add(same->second.acoustic, ending.acoustic);
    }
    std::vector<Ending> endings;
    endings.reserve(by_text.size());
    for (const auto& [text, ending] : by_text) endings.push_back(ending);
    std::ranges::stable_sort(endings, std::greater(), [&](const Ending& ending) {
      return ending.acoustic + options_.weights.of(ending.words.logprob, ending.words.words);
    });
    std::vector<Hypothesis> hypotheses(std::min(endings.size(), options_.hypotheses));
    std::transform(endings.begin(), endings.begin() + std::ssize(hypotheses), hypotheses.begin(),
                   [&](const Ending& ending) { return hypothesis_of(ending); });
    return hypotheses;
  }

 private:
  struct Ending {
    std::int32_t prefix;
    std::int32_t trace;
    std::size_t dropped = 0;
    WordScorer::State words = {};
    float acoustic = 0;
  };

  void extend(const Beam& beam, Candidate now) {
    if (now.token == alphabet_.blank) {
      return reach(beam.prefix, &Beam::blank, beam.logprob, beam.trace(), now);
    }
    const bool repeats = now.token == prefixes_[beam.prefix].token;
    // Repeated word delimiters, and tokens that spell nothing, would only duplicate the same text.
    if ((repeats && now.token == alphabet_.word_break) || alphabet_.spellings[now.token].empty()) {
      return reach(beam.prefix, repeats ? &Beam::token : &Beam::blank, beam.logprob, beam.trace(),
                   now);
    }
    if (!repeats) {
      return reach(child(beam.prefix, now.token), &Beam::token, beam.logprob, beam.trace(), now);
    }
    reach(beam.prefix, &Beam::token, beam.token.logprob, beam.token.trace, now);
    if (beam.blank.logprob + prefixes_[beam.prefix].extra_score + now.logit >= prune_below_) {
      reach(child(beam.prefix, now.token), &Beam::token, beam.blank.logprob, beam.blank.trace, now);
    }
  }

  void reach(std::int32_t target, Paths Beam::* ending, float before, std::int32_t trace,
             Candidate now) {
    Prefix& prefix = prefixes_[target];
    const float score = before + now.logit + prefix.extra_score;
    if (score == kRuledOut) return;
    if (prefix.place == kNone) {
      prefix.place = static_cast<std::int32_t>(next_.size());
      next_.push_back({target});
    }
    (next_[prefix.place].*ending).add(before + now.logit, trace, now);
    prune_below_ = std::max(prune_below_, score - static_cast<float>(options_.threshold));
  }

  std::int32_t child(std::int32_t parent, std::int32_t token) {
    const Prefix& from = prefixes_[parent];
    for (auto at = from.first_child; at != kNone; at = prefixes_[at].sibling) {
      if (prefixes_[at].token == token) return at;
    }
    Prefix next{.parent = parent,
                .token = token,
                .words = from.words,
                .extra_score = kRuledOut,
                .sibling = from.first_child};
    if (scorer_.follow(next.words, folded_[token])) {
      const Bias::Step step =
          options_.bias != nullptr ? options_.bias->follow(from.bias, token) : Bias::Step();
      next.bias = step.state;
      next.gain = from.gain + step.gain;
      next.extra_score =
          next.gain + static_cast<float>(options_.weights.of(next.words.logprob, next.words.words));
    }
    prefixes_.push_back(next);
    return prefixes_[parent].first_child = static_cast<std::int32_t>(prefixes_.size() - 1);
  }

  void keep_best() {
    for (Beam& beam : next_) {
      prefixes_[beam.prefix].place = kNone;
      beam.logprob = log_add(beam.blank.logprob, beam.token.logprob);
      beam.score = beam.logprob + prefixes_[beam.prefix].extra_score;
    }
    std::ranges::sort(next_, [](const Beam& a, const Beam& b) {
      return a.score != b.score ? a.score > b.score : a.prefix < b.prefix;
    });
    const double least = next_.front().score - options_.threshold;
    while (next_.size() > options_.beam_size || next_.back().score < least) next_.pop_back();
    for (Beam& beam : next_) {
      if (beam.token.logprob == kRuledOut) continue;
      traces_.push_back({beam.token.trace, frame_, beam.token.emitted});
      beam.token.trace = static_cast<std::int32_t>(traces_.size() - 1);
    }
    beams_.swap(next_);
  }

  Ending end(const Beam& beam) {
    Ending ending{
        .prefix = beam.prefix, .trace = beam.trace(), .words = prefixes_[beam.prefix].words};
    for (; !scorer_.finish(ending.words); ++ending.dropped) {
      ending.prefix = prefixes_[ending.prefix].parent;
      ending.words = prefixes_[ending.prefix].words;
    }
    const Prefix& prefix = prefixes_[ending.prefix];
    const auto no_text = static_cast<std::int32_t>(folded_.size());
    ending.acoustic =
        beam.logprob + prefix.gain + (kDroppedToken * static_cast<float>(ending.dropped)) +
        (options_.bias != nullptr ? options_.bias->follow(prefix.bias, no_text).gain : 0);
    return ending;
  }

  // Returns the text reversed, which is enough to compare texts.
  [[nodiscard]] std::string text_of(std::int32_t prefix) const {
    std::string text;
    for (; prefix != 0; prefix = prefixes_[prefix].parent) {
      const std::string& spelling = alphabet_.spellings[prefixes_[prefix].token];
      text.append(spelling.rbegin(), spelling.rend());
    }
    return std::string(trim(text));
  }

  [[nodiscard]] Hypothesis hypothesis_of(const Ending& ending) const {
    std::vector<Token> frames(frame_, {alphabet_.blank});
    for (auto at = ending.trace; at != kNone; at = traces_[at].before) {
      frames[traces_[at].frame] = {traces_[at].emitted.token, traces_[at].emitted.logit};
    }
    std::vector<Token> tokens = collapse_frames(alphabet_, frames);
    tokens.resize(tokens.size() - std::min(tokens.size(), ending.dropped));
    return {.segments = group_tokens(alphabet_, tokens, options_.split),
            .acoustic = ending.acoustic,
            .language = ending.words.logprob};
  }

  const Alphabet& alphabet_;
  std::span<const std::string> folded_;
  const CtcBeamOptions& options_;
  WordScorer scorer_;
  std::vector<Prefix> prefixes_;
  std::vector<Trace> traces_;
  std::vector<Beam> beams_;  // The best first.
  std::vector<Beam> next_;
  float prune_below_ = kRuledOut;
  std::int32_t frame_ = 0;
};

}  // namespace

std::vector<Hypothesis> ctc_beam_search(const Alphabet& alphabet,
                                        std::span<const std::string> folded,
                                        const Emissions& emissions, const CtcBeamOptions& options,
                                        const std::stop_token& stop) {
  PrefixSearch search(alphabet, folded, options);
  for (std::size_t frame = 0; frame < emissions.frames(); ++frame) {
    if (stop.stop_requested()) return {};
    search.advance(emissions[frame]);
  }
  return search.finish();
}

}  // namespace pinna::search
