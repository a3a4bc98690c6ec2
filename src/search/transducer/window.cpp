#include "search/transducer/window.hpp"

#include "search/missing_letters.hpp"
#include "search/transducer/pauses.hpp"
#include "text/language_names.hpp"

namespace pinna::search {

Query transducer_query(const Alphabet& alphabet, const TransducerRules& rules) {
  const auto tokens = static_cast<std::int32_t>(alphabet.spellings.size());
  const auto durations = static_cast<std::int32_t>(rules.durations.size());
  return {.ranges = {{{0, tokens}, {tokens, tokens + durations}}}};
}

std::vector<TimedTokens> transducer_segments(const Alphabet& alphabet, const WindowOptions& options,
                                             std::span<const Speech> speech,
                                             std::vector<Token> tokens) {
  restore_missing_letters(alphabet, text::canonical_code(options.language), tokens);
  keep_out_of_pauses(alphabet, speech, tokens);
  return group_tokens(alphabet, tokens, options.asked->timestamps);
}

void TransducerWindow::follow(const Choice& choice) {
  const auto& [frame, token, logprob, duration] = choice;
  if (std::exchange(frame_, frame) != frame) symbols_ = 0;
  if (finished()) return;
  check_finite(logprob);
  const std::int64_t next_frame = frame_ + std::max<std::int64_t>(duration, 1);
  const bool is_blank = token == alphabet_.blank;
  if (!is_blank) {
    tokens_.push_back({token, logprob, alphabet_.time_of(frame_, next_frame)});
  }
  if (rules_.moves_on(duration, is_blank, symbols_)) frame_ = next_frame;
}

WindowResult TransducerWindow::result(std::span<const Speech> speech) const {
  return {transducer_segments(alphabet_, options_, speech, tokens_)};
}

}  // namespace pinna::search
