#include "models/whisper/word_times.hpp"

#include <algorithm>

#include "search/alignment.hpp"

namespace pinna::whisper {

void time_tokens(const nn::Context& context, const Config& config, const DecoderNetwork& network,
                 nn::DecoderCache& cache, const Reread& reread,
                 std::span<search::TimedTokens> segments) {
  if (segments.empty()) return;
  nn::StepRows rows;
  rows.add(reread.place, reread.opening);
  std::vector<std::int32_t> text;
  for (const auto& segment : segments) {
    for (const auto& token : segment.tokens) text.push_back(token.id);
  }
  text.push_back(config.rules.end);
  rows.add({reread.place.window, reread.place.sequence, reread.opening.size()}, text);

  const auto frames = std::clamp<std::int64_t>(
      static_cast<std::int64_t>(reread.duration / search::kSecondsPerTimestamp), 1, config.frames);
  search::Alignment alignment(rows.tokens.size(), frames);
  const auto watch = [&](std::int64_t layer, const at::Tensor& queries) {
    for (const auto& [its_layer, head] : config.alignment_heads) {
      if (its_layer != layer) continue;
      auto scores =
          context.download(cache.cross_scores(context, layer, head, queries).narrow(1, 0, frames));
      alignment.add(scores);
    }
  };
  cache.step(context, rows, [&](const at::Tensor& tokens, const at::Tensor& positions) {
    return network.read(context, cache, tokens, positions, watch);
  });

  // A row attends to the token that it predicts, which is the next one.
  const auto firsts = alignment.first_frames(reread.opening.size() - 1, rows.tokens.size() - 1);
  const auto seconds = [&](std::size_t i) {
    return static_cast<double>(firsts[i]) * search::kSecondsPerTimestamp;
  };
  std::size_t i = 0;
  for (auto& segment : segments) {
    for (auto& token : segment.tokens) {
      token.time = {seconds(i), seconds(i + 1)};
      ++i;
    }
  }
}

}  // namespace pinna::whisper
