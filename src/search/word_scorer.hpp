#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "search/ngram_model.hpp"

namespace pinna::search {

/// Builds a lexicon for `WordScorer` from the words in `lines`.
std::shared_ptr<const WordList> make_lexicon(std::span<const std::string> lines);

/// Scores many growing texts with an n-gram model, and checks them against a lexicon. Either may be
/// null.
class WordScorer {
 public:
  struct State {
    WordList::Range in_model;  ///< The model's words that start with the current partial word.
    WordList::Range in_lexicon;
    std::int32_t history = -1;
    std::uint32_t letters = 0;
    std::uint32_t words = 0;
    float logprob = 0;  ///< In nats.
  };

  WordScorer(const NgramModel* model, const WordList* lexicon) : model_(model), lexicon_(lexicon) {}

  [[nodiscard]] State start();
  /// `folded` comes from `fold_words`. Both return false if the lexicon rules the text out.
  bool follow(State& state, std::string_view folded);
  bool finish(State& state);

 private:
  struct WordNode {
    NgramModel::Word word;
    std::int32_t before;
  };

  bool end_word(State& state);
  void score_word(State& state);
  void begin_word(State& state) const;
  void remember(State& state, NgramModel::Word word);
  std::span<const NgramModel::Word> history_of(const State& state);

  const NgramModel* model_;
  const WordList* lexicon_;
  std::vector<WordNode> history_nodes_;
  std::vector<NgramModel::Word> history_;
};

/// The log-probability of `text` as a whole sentence, in nats.
double text_logprob(const NgramModel& model, std::string_view text);

}  // namespace pinna::search
