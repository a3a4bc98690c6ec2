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
/// Above unigrams, an n-gram is identified only by a 64-bit hash of its words, in a hash table that
/// is three quarters full: 21 bytes each. Its shorter n-grams may be absent, so pruned models work.
class NgramModel {
 public:
  using Word = std::uint32_t;

  /// Base-10 logarithms.
  struct Weights {
    float probability = 0;
    float backoff = 0;
  };

  /// A word's id is its index in `words`. `longer` is the maximum number of n-grams with n > 1.
  NgramModel(std::size_t order, std::span<const std::string> words, std::vector<Weights> weights,
             std::size_t longer);

  void add(std::span<const Word> latest_first, Weights weights);

  [[nodiscard]] std::size_t order() const { return order_; }
  [[nodiscard]] Word unknown() const { return unknown_; }
  [[nodiscard]] std::optional<Word> sentence_start() const { return start_; }
  [[nodiscard]] std::optional<Word> sentence_end() const { return end_; }
  /// The vocabulary in lower case, so several words may share one spelling.
  [[nodiscard]] const WordList& spellings() const { return spellings_; }
  [[nodiscard]] Word word_at(std::uint32_t place) const { return spelled_[place]; }

  /// The base-10 log-probability of `word`. `history` has the latest word first.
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
