#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "search/word_list.hpp"

namespace pinna::search {

/// A back-off language model of any order. Once filled, it is immutable and shared.
///
/// Past the single words, an n-gram is known by a 64-bit hash of its words alone, in a table that
/// is three quarters full: 21 bytes each. Its parts need not be in the model, so pruned ones work.
class NgramModel {
 public:
  using Word = std::uint32_t;

  /// Logarithms to the base 10.
  struct Weights {
    float probability = 0;
    float backoff = 0;
  };

  /// `words` are numbered in order. `longer` is how many n-grams of several words there may be.
  NgramModel(std::size_t order, std::span<const std::string> words, std::vector<Weights> weights,
             std::size_t longer);

  void add(std::span<const Word> latest_first, Weights weights);

  [[nodiscard]] std::size_t order() const { return order_; }
  [[nodiscard]] Word unknown() const { return unknown_; }
  [[nodiscard]] std::optional<Word> sentence_start() const { return start_; }
  [[nodiscard]] std::optional<Word> sentence_end() const { return end_; }
  /// In lower case, so several words may have one spelling.
  [[nodiscard]] const WordList& spellings() const { return spellings_; }
  [[nodiscard]] Word word_at(std::uint32_t place) const { return spelled_[place]; }

  /// To the base 10. `history` has the latest word first.
  [[nodiscard]] float log_probability(std::span<const Word> history, Word word) const;

 private:
  struct Entry {
    std::uint64_t key;  // 0 is a free slot.
    Weights weights;
  };

  [[nodiscard]] Entry& slot_for(std::uint64_t key) const;

  std::size_t order_;
  std::vector<Weights> unigrams_;
  std::size_t slots_;
  std::unique_ptr<Entry, decltype(&std::free)> table_;
  Word unknown_ = 0;
  std::optional<Word> start_;
  std::optional<Word> end_;
  WordList spellings_;
  std::vector<Word> spelled_;
};

}  // namespace pinna::search
