#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/memo.hpp"
#include "search/alphabet.hpp"
#include "search/bias.hpp"

namespace pinna::search {

/// Each text token's bytes in lower case, with one space for each gap between words.
using FoldedSpellings = std::shared_ptr<const std::vector<std::string>>;
FoldedSpellings fold_spellings(std::span<const std::string> spellings);

/// Favours whole words and phrases, letter by letter, whatever their case and however the model
/// splits them into tokens.
class Hotwords final : public Bias {
 public:
  using Encode = std::function<std::vector<std::int32_t>(std::string_view)>;

  /// Throws `invalid_argument` for a phrase with no letter or digit. `scale` adapts the gains to
  /// how confident the model tends to be.
  Hotwords(std::span<const std::string> phrases, double boost, FoldedSpellings spellings,
           const Encode& encode, double scale = 1);

  [[nodiscard]] State start() const override { return next(0, ' '); }
  [[nodiscard]] Step follow(State state, std::int32_t token) const override;
  [[nodiscard]] float at_stake(State state) const override {
    return nodes_[state].worth - nodes_[state].earned;
  }
  void suggest(State state, std::vector<std::int32_t>& tokens) const override;

 private:
  // A node of an Aho-Corasick automaton over case-folded bytes. A space stands for any gap between
  // words.
  struct Node {
    std::map<char, State> children = {};
    State failure_link = 0;
    bool after_gap = false;
    bool complete = false;
    float worth = 0;   // The bonus for the bytes that lead here, in nats.
    float earned = 0;  // The part of `worth` that a completed phrase has secured.
    std::vector<std::int32_t> suggestions = {};
  };

  void insert(const std::string& phrase, float letter_bonus);
  void link();
  void add_suggestions(std::span<const std::int32_t> tokens);
  [[nodiscard]] State next(State state, char byte) const;

  FoldedSpellings folded_;
  std::vector<Node> nodes_{1};
};

/// Compiles hotword lists for one vocabulary, which it folds only once. It keeps the last list,
/// because the recordings of a corpus share theirs. Thread-safe.
class HotwordCompiler {
 public:
  [[nodiscard]] std::shared_ptr<const Bias> compile(const std::vector<std::string>& phrases,
                                                    double boost,
                                                    std::span<const std::string> spellings,
                                                    const Hotwords::Encode& encode,
                                                    double scale = 1) const;
  /// For the pieces of a SentencePiece model.
  [[nodiscard]] std::shared_ptr<const Bias> compile(const std::vector<std::string>& phrases,
                                                    double boost, const Alphabet& alphabet,
                                                    double scale = 1) const;

 private:
  Memo<bool, FoldedSpellings> folded_;
  Memo<std::pair<std::vector<std::string>, double>, std::shared_ptr<const Bias>> last_;
};

}  // namespace pinna::search
