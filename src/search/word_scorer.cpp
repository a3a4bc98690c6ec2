#include "search/word_scorer.hpp"

#include <numbers>
#include <set>

#include "base/error.hpp"
#include "text/plain_words.hpp"
#include "text/unicode.hpp"

namespace pinna::search {
namespace {

constexpr float kNatsPerDecade = std::numbers::ln10_v<float>;
// <unk> stands for all unknown words together; each is taken as a thousandth of it.
constexpr float kUnknownSpelling = -3 * kNatsPerDecade;

}  // namespace

std::shared_ptr<const WordList> make_lexicon(std::span<const std::string> lines) {
  std::set<std::string> words;
  for (const std::string& line : lines) {
    for (std::string& word : text::plain_words(text::composed(line))) words.insert(std::move(word));
  }
  if (words.empty()) fail(ErrorCode::invalid_argument, "the lexicon has no words");
  return std::make_shared<WordList>(std::vector(words.begin(), words.end()));
}

WordScorer::State WordScorer::start() {
  State state;
  begin_word(state);
  if (const auto first = model_ != nullptr ? model_->sentence_start() : std::nullopt) {
    remember(state, *first);
  }
  return state;
}

void WordScorer::begin_word(State& state) const {
  state.letters = 0;
  if (model_ != nullptr) state.in_model = model_->spellings().all();
  if (lexicon_ != nullptr) state.in_lexicon = lexicon_->all();
}

void WordScorer::remember(State& state, NgramModel::Word word) {
  history_nodes_.push_back({word, state.history});
  state.history = static_cast<std::int32_t>(history_nodes_.size() - 1);
}

std::span<const NgramModel::Word> WordScorer::history_of(const State& state) {
  history_.clear();
  for (auto at = state.history; at >= 0 && history_.size() + 1 < model_->order();
       at = history_nodes_[at].before) {
    history_.push_back(history_nodes_[at].word);
  }
  return history_;
}

bool WordScorer::follow(State& state, std::string_view folded) {
  for (const char byte : folded) {
    if (byte == ' ') {
      if (!end_word(state)) return false;
      continue;
    }
    ++state.letters;
    if (lexicon_ != nullptr) {
      state.in_lexicon = lexicon_->followed_by(state.in_lexicon, byte);
      if (state.in_lexicon.empty()) return false;
    }
    if (model_ != nullptr && !state.in_model.empty()) {
      state.in_model = model_->spellings().followed_by(state.in_model, byte);
      // Penalise now, or misspellings would crowd the beam until their words end.
      if (state.in_model.empty()) state.logprob += kUnknownSpelling;
    }
  }
  return true;
}

bool WordScorer::end_word(State& state) {
  if (state.letters == 0) return true;
  if (lexicon_ != nullptr && lexicon_->complete(state.in_lexicon).empty()) return false;
  if (model_ != nullptr) score_word(state);
  ++state.words;
  begin_word(state);
  return true;
}

// Among words that differ only in case, takes the likeliest in this context.
void WordScorer::score_word(State& state) {
  const WordList::Range forms = model_->spellings().complete(state.in_model);
  if (forms.empty() && !state.in_model.empty()) state.logprob += kUnknownSpelling;
  const auto history = history_of(state);
  const auto scored = [&](NgramModel::Word word) {
    return std::pair(model_->log_probability(history, word), word);
  };
  auto best = scored(forms.empty() ? model_->unknown() : model_->word_at(forms.begin));
  for (std::uint32_t form = forms.begin + 1; form < forms.end; ++form) {
    best = std::max(best, scored(model_->word_at(form)));
  }
  state.logprob += kNatsPerDecade * best.first;
  remember(state, best.second);
}

bool WordScorer::finish(State& state) {
  if (!end_word(state)) return false;
  if (const auto last = model_ != nullptr ? model_->sentence_end() : std::nullopt) {
    state.logprob += kNatsPerDecade * model_->log_probability(history_of(state), *last);
  }
  return true;
}

double text_logprob(const NgramModel& model, std::string_view text) {
  WordScorer scorer(&model, nullptr);
  WordScorer::State state = scorer.start();
  scorer.follow(state, text::fold_words(text));
  scorer.finish(state);
  return state.logprob;
}

}  // namespace pinna::search
