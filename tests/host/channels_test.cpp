#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "assembly/assembler.hpp"
#include "audio/downmix.hpp"
#include "support/speech.hpp"
#include "vad/channel_router.hpp"
#include "windowing/level.hpp"

namespace pinna::test {
namespace {

using Sound = std::vector<float>;

constexpr std::size_t kLength = std::size_t{9} * audio::kSampleRate;

Sound mix(Sound sound, const Sound& added, float gain, std::size_t delay = 0) {
  for (std::size_t i = delay; i < sound.size(); ++i) sound[i] += gain * added[i - delay];
  return sound;
}

double energy(const Sound& sound) {
  return std::inner_product(sound.begin(), sound.end(), sound.begin(), 0.0);
}

// The share of a sound's energy by which another differs from it.
double error(const Sound& heard, const Sound& sound) {
  return energy(mix(heard, sound, -1)) / energy(sound);
}

audio::Tracks routed(const audio::Tracks& channels, bool keeps_channels = false,
                     std::size_t block = kLength) {
  vad::ChannelRouter router(channels.size(), keeps_channels);
  audio::Tracks tracks(channels.size());
  for (std::size_t first = 0; first < kLength; first += block) {
    audio::Tracks blocks;
    for (const Sound& channel : channels) {
      const auto part = std::span(channel).subspan(first, std::min(block, kLength - first));
      blocks.emplace_back(part.begin(), part.end());
    }
    router.route(blocks, first + block >= kLength);
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      tracks[i].insert(tracks[i].end(), blocks[i].begin(), blocks[i].end());
    }
  }
  return tracks;
}

class Channels : public testing::Test {
 protected:
  Channels() {
    first_.resize(kLength);
    second_.resize(kLength);
  }

  Sound first_ = conversation("A").values;
  Sound second_ = conversation("B").values;
  Sound silence_ = Sound(kLength);
};

TEST_F(Channels, OrdinaryStereoFillsOneTrackAtAnyBalanceAndPhase) {
  std::minstd_rand generator;
  for (const float gain : {1.0F, -1.0F, 0.5F, 2.0F}) {
    Sound hiss(kLength);
    for (float& sample : hiss) sample = std::uniform_real_distribution(-1e-3F, 1e-3F)(generator);
    const audio::Tracks tracks = routed({first_, mix(hiss, first_, gain)});
    EXPECT_LT(error(tracks[0], first_), 1e-3) << gain;
    EXPECT_EQ(energy(tracks[1]), 0) << gain;
  }
}

TEST_F(Channels, APhaseThatTurnsMidwayCancelsNothing) {
  Sound turned = first_;
  for (float& sample : std::span(turned).last(kLength / 3)) sample = -sample;
  EXPECT_LT(error(routed({first_, turned})[0], first_), 0.03);
  audio::Tracks live{first_, turned};
  audio::Downmix().into_first(live, audio::kSampleRate);
  EXPECT_LT(error(live[0], first_), 0.1);
}

TEST_F(Channels, TwoVoicesAtOnceKeepTheirTracksInAnyBlocks) {
  const audio::Tracks tracks = routed({first_, second_});
  EXPECT_LT(error(tracks[0], first_), 0.02);
  EXPECT_LT(error(tracks[1], second_), 0.02);
  EXPECT_TRUE(routed({first_, second_}, false, 777) == tracks);
}

TEST_F(Channels, ALeakOrAnEchoIsSilencedWhetherOrNotTheyAreLabelled) {
  for (const bool keeps_channels : {false, true}) {
    for (const std::size_t delay : {48, 4000}) {
      const Sound leak = mix(silence_, first_, 0.05F, delay);
      const audio::Tracks tracks = routed({leak, first_}, keeps_channels);
      EXPECT_LT(energy(tracks[0]), 0.05 * energy(leak)) << delay;
      EXPECT_LT(error(tracks[1], first_), 0.01) << delay;
    }
  }
  EXPECT_TRUE(routed({first_, first_}, true) == (audio::Tracks{first_, first_}));
}

TEST_F(Channels, TheClearOneIsTakenWholeBesideANoisyCopy) {
  std::minstd_rand generator;
  Sound noise(kLength);
  for (float& sample : noise) sample = std::normal_distribution<float>()(generator);
  for (const double noise_to_signal : {3, 30}) {
    const double gain = std::sqrt(noise_to_signal * energy(first_) / energy(noise));
    const audio::Tracks tracks = routed({mix(first_, noise, static_cast<float>(gain)), first_});
    EXPECT_LT(error(tracks[1], first_), 0.05) << noise_to_signal;
  }
}

TEST_F(Channels, ADropoutInOneLosesNothingOfTheOther) {
  for (std::size_t first = kLength / 4; first < kLength / 2; first += kLength / 37) {
    Sound broken = first_;
    std::ranges::fill(std::span(broken).subspan(first / 4096 * 4096), 0);
    const audio::Tracks tracks = routed({broken, first_});
    Sound louder(kLength);  // Both tracks may have the moment before the dropout.
    std::ranges::transform(tracks[0], tracks[1], louder.begin(),
                           [](float a, float b) { return std::abs(a) > std::abs(b) ? a : b; });
    EXPECT_LT(error(louder, first_), 0.005) << first;
  }
}

TEST_F(Channels, TwoMicrophonesInALiveRoomFillOneTrack) {
  const auto in_room = [&](unsigned seed) {
    std::minstd_rand generator(seed);
    Sound heard = first_;
    for (int echo = 0; echo < 40; ++echo) {
      const float gain = std::uniform_real_distribution(-0.4F, 0.4F)(generator);
      heard = mix(heard, first_, gain, 1 + (generator() % 2400));
    }
    return heard;
  };
  const audio::Tracks tracks = routed({in_room(1), in_room(2)});
  EXPECT_LT(energy(tracks[1]), 0.01 * energy(tracks[0]));
}

TEST_F(Channels, AVoiceStaysInItsTrackWhenTheOtherStops) {
  for (std::size_t end = kLength / 4; end < kLength / 2; end += kLength / 20) {
    Sound stopping = first_;
    std::ranges::fill(std::span(stopping).subspan(end), 0);
    const audio::Tracks tracks =
        routed({mix(stopping, second_, 0.05F, 48), mix(second_, stopping, 0.05F, 48)});
    EXPECT_LT(error(tracks[1], second_), 0.01) << end;
  }
}

TEST(Tracks, WordsThatTwoHaveAtOneTimeAreWrittenOnce) {
  const auto text = [](const char* other, double start, bool drops_copies = true) {
    assembly::Assembler assembler(false, drops_copies);
    assembler.set_tracks(2);
    assembler.add(0, 0, kLength,
                  {{.start = 1, .end = 4, .text = "we met in a hall", .avg_logprob = -1}});
    assembler.add(1, 0, kLength, {{.start = start, .end = start + 3, .text = other}});
    assembler.finish();
    return assembler.take().text;
  };
  EXPECT_EQ(text("We met in the hall.", 1.1), "We met in the hall.");
  EXPECT_EQ(text("We met in the hall.", 2.5), "we met in a hall We met in the hall.")
      << "read back";
  EXPECT_EQ(text("A hall?", 3), "we met in a hall A hall?");
  EXPECT_EQ(text("We met in the hall.", 1.1, false), "we met in a hall We met in the hall.");
}

TEST(Tracks, CopiesOfPartsOfASegmentNeitherReplaceNorDoubleIt) {
  const Segment whole{.start = 0, .end = 9, .text = "a b c d e f g h i", .avg_logprob = -1};
  const auto text = [&](std::vector<Segment> surer) {
    assembly::Assembler assembler(false, true);
    assembler.set_tracks(2);
    assembler.add(0, 0, kLength, std::move(surer));
    assembler.add(1, 0, kLength, {whole});
    assembler.finish();
    return assembler.take().text;
  };
  EXPECT_EQ(text({{.start = 3, .end = 9, .text = "d e f g h i"}}), whole.text);
  EXPECT_EQ(text({{.start = 0, .end = 6, .text = "a b c d e f"}}), whole.text);
  EXPECT_EQ(
      text({{.start = 0, .end = 3, .text = "a b c"}, {.start = 6, .end = 9, .text = "g h i"}}),
      whole.text);
}

TEST(Level, IsMadeUsualOnlyWhereItIsFarOffAndNotByAClick) {
  const Sound usual = sample_audio().values;
  for (const float gain : {1.0F, 1e-4F, 32768.0F}) {
    Sound sound = mix(Sound(usual.size()), usual, gain);
    sound.front() = 1e9;
    windowing::level(sound);
    EXPECT_LE(std::exchange(sound.front(), usual.front()), 8);
    EXPECT_THAT(energy(sound) / energy(usual), testing::AllOf(testing::Gt(0.1), testing::Lt(10)));
    EXPECT_EQ(sound == usual, gain == 1);
  }
}

}  // namespace
}  // namespace pinna::test
