#include "search/rescorer.hpp"

#include "base/log.hpp"
#include "search/word_scorer.hpp"
#include "text/plain_words.hpp"

namespace pinna::search {

std::function<void()> Rescorer::begin(std::vector<Finished> windows, const Score& score,
                                      bool lists_apart) {
  std::vector<Text> texts;
  for (const auto& [lm, result] : windows) {
    if (!result.hypotheses.empty()) result.complete();
    spell_hypotheses(result, spelling_);
    if (!lm.rescores) continue;
    // A neural LM is trained on cased text, which many acoustic models do not produce.
    const bool cased =
        std::ranges::any_of(result.hypotheses, text::has_both_cases, &Hypothesis::text);
    for (Hypothesis& hypothesis : result.hypotheses) {
      if (lm.ngrams) {
        hypothesis.language = text_logprob(*lm.ngrams, hypothesis.text);
      } else {
        texts.push_back(
            {&result, cased ? hypothesis.text : text::sentence_case(hypothesis.text), &hypothesis});
      }
    }
  }
  auto batches = score_all(texts, score, lists_apart);
  return [windows = std::move(windows), texts = std::move(texts), batches = std::move(batches)] {
    for (std::size_t next = 0; const PendingScores& batch : batches) {
      for (const double logprob : batch()) texts.at(next++).hypothesis->language = logprob;
    }
    for (const auto& [lm, result] : windows) rank_hypotheses(result, lm.weights);
  };
}

// Rescoring has its own batch limit, since failing the windows' batch would mean encoding again.
std::vector<Rescorer::PendingScores> Rescorer::score_all(std::span<const Text> texts,
                                                         const Score& score, bool lists_apart) {
  constexpr std::size_t kLongestList = 64;
  std::vector<PendingScores> batches;
  while (!texts.empty()) {
    std::vector<std::vector<std::string>> lists;
    std::size_t count = 0;
    for (; count < std::min(texts.size(), limit_.current()); ++count) {
      if (count == 0 || texts[count].window != texts[count - 1].window ||
          lists.back().size() == kLongestList) {
        if (lists_apart && count > 0) break;
        lists.emplace_back();
      }
      lists.back().push_back(texts[count].spelling);
    }
    try {
      batches.push_back(score(lists));
      texts = texts.subspan(count);
      limit_.succeeded(count);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory || count == 1) throw;
      limit_.failed(count);
      log(LogLevel::warning, "a batch of ", count, " texts failed (", error.what(),
          "); going on with ", limit_.current());
    }
  }
  return batches;
}

}  // namespace pinna::search
