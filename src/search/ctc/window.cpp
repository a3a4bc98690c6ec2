#include "search/ctc/window.hpp"

#include <algorithm>

#include "search/ctc/greedy.hpp"
#include "text/plain_words.hpp"

namespace pinna::search {
namespace {

// Returns the greedy result, and removes the tag frames from `emissions`.
WindowResult read_best(const CtcDecoding& decoding, Emissions& emissions, bool split) {
  std::vector<std::int32_t> tags;
  std::vector<Token> frames;
  for (std::size_t frame = 0; frame < emissions.frames(); ++frame) {
    const Candidate best = emissions[frame].front();
    if (frame < decoding.tags.count) {
      tags.push_back(best.token);
    } else {
      frames.push_back({best.token, best.logit});
    }
  }
  auto& candidates = emissions.candidates;
  candidates.erase(candidates.begin(),
                   candidates.begin() + static_cast<std::ptrdiff_t>(tags.size() * emissions.width));
  WindowResult result{
      group_tokens(decoding.alphabet, collapse_frames(decoding.alphabet, frames), split)};
  decoding.tags.read(tags, result);
  return result;
}

CtcBeamOptions beam_options(const WindowOptions& options) {
  return {.beam_size = options.beam_size,
          .threshold = options.beam_threshold,
          .hypotheses = std::max<std::size_t>(options.hypotheses, 1),
          .split = options.asked->timestamps,
          .bias = options.bias.get(),
          .lexicon = options.lexicon.get(),
          .ngrams = options.lm.ngrams.get(),
          .weights = options.lm.rescores ? LmWeights() : options.lm.weights};
}

}  // namespace

CtcDecoding::CtcDecoding(const Alphabet& tokens, TagFrames tag_frames, int threads)
    : alphabet(tokens),
      tags(std::move(tag_frames)),
      folded(tokens.spellings.size()),
      pool(threads) {
  std::ranges::transform(alphabet.spellings, folded.begin(), text::fold_words);
}

std::size_t CtcWindow::candidates(const WindowOptions& options) {
  return options.is_greedy() ? 1 : 16;
}

CtcWindow::CtcWindow(CtcDecoding& decoding, const WindowOptions& options, Emissions emissions)
    : result_(read_best(decoding, emissions, options.asked->timestamps)) {
  if (!options.is_greedy()) {
    // The task has its own copy of the options, since it may outlive the window.
    hypotheses_ = decoding.pool.run(
        [&decoding, options, frames = std::move(emissions), stop = stop_.get_token()] {
          return ctc_beam_search(decoding.alphabet, decoding.folded, frames, beam_options(options),
                                 stop);
        });
  }
}

bool CtcWindow::wait_for(std::chrono::milliseconds patience) const {
  return !hypotheses_.valid() || hypotheses_.wait_for(patience) == std::future_status::ready;
}

WindowResult CtcWindow::take_result() {
  if (hypotheses_.valid()) {
    result_.hypotheses = hypotheses_.get();
    result_.segments = result_.hypotheses.front().segments;
  }
  return std::move(result_);
}

}  // namespace pinna::search
