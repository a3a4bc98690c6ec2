#include "windowing/track_detector.hpp"

#include <algorithm>

namespace pinna::windowing {
namespace {

// Once this many blocks of digital silence have settled the VAD's state, further ones skip it.
constexpr std::size_t kSettlingBlocks = 4;
// The rest of a section's lead lets the resampler, the router and the gain settle.
constexpr std::int64_t kWarmUpBlocks = kLeadBlocks - 2;

}  // namespace

TrackDetector::TrackDetector(bool detects, Keeps keeps, TaskPool* helpers, std::int64_t first_block)
    : detects_(detects),
      keeps_(keeps),
      detector_(helpers),
      next_block_(first_block),
      silent_blocks_(first_block > 0 ? kSettlingBlocks : 0) {}

void TrackDetector::push(std::vector<float> block) {
  const bool is_silent = std::ranges::all_of(block, [](float sample) { return sample == 0; });
  silent_blocks_ = is_silent ? silent_blocks_ + 1 : 0;
  const bool is_detected = detects_ && silent_blocks_ <= kSettlingBlocks;
  if (is_detected) detector_.push(block);
  waiting_.push_back({std::move(block), is_detected});
}

DetectedBlock TrackDetector::pop() {
  auto [samples, is_detected] = std::move(waiting_.front());
  waiting_.pop_front();
  DetectedBlock block{std::move(samples)};
  if (!detects_) return block;
  const std::int64_t place = next_block_++ % kSectionBlocks;
  if (place == kSectionBlocks - kWarmUpBlocks) detector_.warm_up_new_state();
  if (place == 0) detector_.adopt_new_state();
  if (is_detected) {
    auto [running, second_opinion] = detector_.pop();
    block.probabilities = std::move(running);
    if (keeps_ == Keeps::doubtful_sound) block.second_opinion = std::move(second_opinion);
  }
  block.probabilities.resize(kBlockSamples / vad::kFrameSamples);
  block.second_opinion.resize(block.probabilities.size());
  return block;
}

}  // namespace pinna::windowing
