// Programs fill the public structs with designated initialisers, which need the members' order.

#include <gtest/gtest.h>

#include "pinna/batch.hpp"
#include "pinna/options.hpp"

namespace pinna::test {
namespace {

template <class Struct, class... Members>
bool are_in_order(const Struct& object, Members... members) {
  const std::array<const void*, sizeof...(members)> places{&(object.*members)...};
  return std::ranges::is_sorted(places, std::less());
}

TEST(MemberOrder, OfTheOptionsStays) {
  using M = ModelOptions;
  EXPECT_TRUE(are_in_order(M(), &M::model, &M::lm, &M::device, &M::encoder_device,
                           &M::decoder_device, &M::lm_device, &M::precision, &M::batch_size,
                           &M::threads, &M::memory_limit, &M::interleave, &M::graphs, &M::staged,
                           &M::preload, &M::on_download));
  using T = TranscribeOptions;
  EXPECT_TRUE(are_in_order(T(), &T::language, &T::language_per_window, &T::task, &T::timestamps,
                           &T::word_timestamps, &T::itn, &T::vad, &T::vad_threshold, &T::channel,
                           &T::split_channels, &T::safeguards, &T::beam_size, &T::beam_threshold,
                           &T::nbest, &T::prompt, &T::hotwords, &T::hotword_boost, &T::lexicon,
                           &T::lm_weight, &T::word_bonus, &T::on_segment, &T::on_progress));
  using E = EncodeOptions;
  EXPECT_TRUE(are_in_order(E(), &E::language, &E::itn, &E::vad, &E::vad_threshold, &E::channel,
                           &E::split_channels, &E::on_progress));
  using B = BatchOptions;
  EXPECT_TRUE(are_in_order(B(), &B::manifest, &B::output, &B::shard, &B::retry_failed,
                           &B::on_progress, &B::reading, &B::on_transcript));
}

}  // namespace
}  // namespace pinna::test
