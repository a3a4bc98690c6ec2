#include "aligning/owners.hpp"

#include <algorithm>

#include "aligning/placing.hpp"
#include "text/punctuation.hpp"
#include "text/words.hpp"

namespace pinna::aligning {
namespace {

class OwnerFinder {
 public:
  OwnerFinder(const Tokens& edited, const Tokens& stored)
      : owners(edited.size()), edited_(edited), stored_(stored) {}

  // The `fresh` tokens have replaced the `old` ones. Those that finish the sentence before them, or
  // start the one after them, stay in that sentence. The rest take the place of what is left.
  void replace(Run old, Run fresh) {
    if (old.first > 0 && old.end < stored_.size() &&
        stored_[old.first - 1].source == stored_[old.end].source)
      return give(fresh, {stored_[old.end].source});
    if (old.size() > 0 && !has_sentence_start(fresh)) return share(fresh, old);
    for (; old.first > 0 && fresh.size() > 0 && !edited_.starts_sentence(fresh.first);
         ++fresh.first) {
      if (old.size() > 0 && !ends_sentence(old.first)) ++old.first;
      owners[fresh.first] = {stored_[old.first - 1].source};
    }
    for (; old.end < stored_.size() && fresh.size() > 0 && !edited_.starts_sentence(fresh.end);
         --fresh.end) {
      if (old.size() > 0 && !ends_sentence(old.end)) --old.end;
      owners[fresh.end - 1] = {stored_[old.end].source};
    }
    if (old.size() == 0) {
      const bool is_last = old.end == stored_.size();
      const bool is_within = !stored_.starts_sentence(old.end);
      return give(fresh,
                  {is_last ? stored_.list.back().source + 1 : stored_[old.end].source, !is_within});
    }
    share(fresh, old);
    keep_sentences_whole(fresh, old);
  }

  std::vector<Owner> owners;

 private:
  [[nodiscard]] bool has_sentence_start(Run run) const {
    for (std::size_t i = run.first; i <= run.end; ++i) {
      if (edited_.starts_sentence(i)) return true;
    }
    return false;
  }

  // Whether a stored segment and its sentence both end before this token.
  [[nodiscard]] bool ends_sentence(std::size_t next) const {
    return stored_.starts_sentence(next) &&
           text::closing_of(stored_[next - 1].text) == text::Closing::sentence;
  }

  void give(Run fresh, Owner owner) {
    std::ranges::fill(std::span(owners).subspan(fresh.first, fresh.size()), owner);
  }

  void share(Run fresh, Run old) {
    for (std::size_t i = 0; i < fresh.size(); ++i)
      owners[fresh.first + i] = {
          stored_[old.first + (((2 * i) + 1) * old.size() / (2 * fresh.size()))].source};
  }

  // Where the new sentences are no fewer than the segments, none needs to be divided.
  void keep_sentences_whole(Run fresh, Run old) {
    const auto sentences = [](const Tokens& tokens, Run run) {
      return std::ranges::count_if(std::span(tokens.list).subspan(run.first, run.size()),
                                   &Token::starts_sentence);
    };
    if (sentences(edited_, fresh) < sentences(stored_, old)) return;
    for (Run run{fresh.first, fresh.first}; run.end < fresh.end; run.first = run.end) {
      for (++run.end; run.end < fresh.end && !edited_.starts_sentence(run.end);) ++run.end;
      give(run, owners[run.first + (run.size() / 2)]);
    }
  }

  const Tokens& edited_;
  const Tokens& stored_;
};

}  // namespace

std::vector<Owner> find_owners(const Tokens& edited, const Tokens& stored,
                               const std::vector<Match>& matches) {
  OwnerFinder finder(edited, stored);
  Match next;
  for (const Match& match : matches) {
    if (match.written > next.written)
      finder.replace({next.heard, match.heard}, {next.written, match.written});
    finder.owners[match.written] = {stored[match.heard].source};
    next = {match.written + 1, match.heard + 1};
  }
  finder.replace({next.heard, stored.size()}, {next.written, edited.size()});
  // Two segments can meet only where joining them again gives the same text.
  for (std::size_t i = 1; i < edited.size(); ++i) {
    const std::string_view before = edited[i - 1].text;
    const std::string_view token = edited[i].text;
    if (finder.owners[i] != finder.owners[i - 1] && !edited[i].starts_word &&
        (before.empty() || token.empty() || !text::separator(before, token).empty()))
      finder.owners[i] = finder.owners[i - 1];
  }
  return std::move(finder.owners);
}

}  // namespace pinna::aligning
