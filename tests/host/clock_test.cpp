// Times follow the container's clock, whatever became of the packets.

#include "audio/clock.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <random>
#include <thread>

#include "audio/source.hpp"
#include "base/file.hpp"
#include "base/strings.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

using testing::IsEmpty;

constexpr double kPacket = 0.02;

struct Played {
  std::vector<double> starts;  // Of each packet.
  double end = 0;
  double silence = 0;
  double delay = 0;  // The most sound that was held back.
};

Played play(const std::vector<double>& stamps) {
  audio::Clock clock(stamps.front());
  Played played;
  const auto drain = [&] {
    while (const auto frame = clock.pop()) {
      played.starts.push_back(played.end + frame->hole);
      played.end += frame->hole + frame->duration();
      played.silence += frame->hole;
    }
  };
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    clock.push({.samples = std::vector<float>(100),
                .rate = 5000,
                .channels = 1,
                .timestamp = stamps[i],
                .max_hole = 10000});
    drain();
    played.delay =
        std::max(played.delay, kPacket * static_cast<double>(i + 1 - played.starts.size()));
  }
  clock.finish();
  drain();
  EXPECT_EQ(played.starts.size(), stamps.size());
  return played;
}

// `timestamp` gets the time at which each packet is due.
Played play(double seconds, const std::function<double(double)>& timestamp) {
  std::vector<double> stamps(std::lround(seconds / kPacket));
  for (int i = 0; i < std::ssize(stamps); ++i) stamps[i] = timestamp(i / 50.0);
  return play(stamps);
}

TEST(Clock, EachPacketKeepsItsTimeThroughLossBurstsAndDrift) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 dice(seed);
    const auto random = [&] { return static_cast<double>(dice()) / std::mt19937::max(); };
    const double loss = seed % 2 == 0 ? 0 : 0.05 * random();
    const double pace = seed % 3 == 0 ? 1 : 0.99 + (0.02 * random());
    std::vector<double> sent;
    std::vector<double> stamps;
    std::vector<bool> is_calm;
    double time = 0;
    double stalled_until = 0;
    for (int i = 0; i < 2000; ++i, time += pace * kPacket) {
      if (i > 5 && i < 1700 && time > stalled_until + 0.1) {
        if (random() < 0.004) stalled_until = time + (5 * random());
        if (random() < 0.001 && time > stalled_until) time += std::pow(5000, random());
      }
      if (i > 5 && random() < loss) continue;
      sent.push_back(time);
      stamps.push_back(std::round(1000 * std::max(time, stalled_until)) / 1000);
      is_calm.push_back(time > stalled_until + 2);
    }
    const Played played = play(stamps);
    // Where in a burst its packets were lost, nothing can tell.
    for (std::size_t i = 0; i < sent.size(); ++i) {
      ASSERT_NEAR(played.starts[i], sent[i], is_calm[i] ? 0.05 : 0.5) << seed << ", packet " << i;
    }
  }
}

TEST(Clock, CoarseAndRepeatedStampsChangeNothing) {
  for (const double step : {0.1, 1.0, 5.0, 1000.0}) {
    for (const double shift : {0.0, 0.5, 0.9}) {
      const Played played =
          play(43, [&](double time) { return step * std::floor((time / step) + shift + 1e-6); });
      EXPECT_NEAR(played.end, 43, 0.05) << step << ' ' << shift;
    }
  }
}

TEST(Clock, ACaptureMayStartWithinABurst) {
  EXPECT_NEAR(play(30, [](double time) { return std::max(time, 4.0); }).end, 30, 0.02);
}

TEST(Clock, ADropoutNearTheEndIsNoBurst) {
  const auto resumes_late = [](double time) { return time < 5 ? time : std::max(time, 5.5) + 15; };
  EXPECT_NEAR(play(7, resumes_late).end, 22, 0.02);
}

TEST(Clock, AStrayStampOrAResetChangesNothing) {
  for (const double jump : {-500.0, -1.0, 1.0, 500.0}) {
    const auto stray = [&](double time) { return time + (time >= 5 && time < 5.3 ? jump : 0); };
    EXPECT_NEAR(play(20, stray).end, 20, 1e-6) << jump;
  }
  EXPECT_NEAR(play(20, [](double time) { return std::fmod(time, 4); }).end, 20, 1e-6);
  EXPECT_NEAR(play(20, [](double time) { return time < 5 ? time : time + 1e6; }).end, 20, 1e-6);
}

TEST(Clock, HoldsBackLittle) {
  EXPECT_EQ(play(20, [](double time) { return time; }).delay, 0);
  EXPECT_LT(play(20, [](double time) { return time + (kPacket * std::floor(time)); }).delay, 0.25);
  EXPECT_LT(play(20, [](double time) { return time < 5 ? time : time + 100; }).delay, 3.1);
  const Played stalled =
      play(300, [](double time) { return time < 5 ? time : std::max(time, 290.0); });
  EXPECT_LT(stalled.delay, 100);
  EXPECT_EQ(stalled.silence, 0);
}

class Timeline : public testing::Test {
 protected:
  // A tone, as these options write it.
  [[nodiscard]] std::string make(const std::string& name, double seconds,
                                 const std::string& options = "") const {
    auto words = split(concat("-y -f lavfi -i sine=500:r=16000:d=", seconds, options));
    words.push_back(scratch_ / name);
    ffmpeg(words);
    return read_file(scratch_ / name);
  }

  static std::string picture(double seconds) {
    return concat(" -f lavfi -i color=s=32x32:r=2:d=", seconds, " -c:v mpeg2video");
  }

  // From a file, after checking that a pipe gives as much.
  [[nodiscard]] Decoded read(const std::string& bytes) const {
    const fs::path pipe = scratch_ / "pipe";
    ::mkfifo(pipe.c_str(), 0600);
    const std::jthread writer([&] { std::ofstream(pipe) << bytes; });
    const double piped = length(decode(pipe));
    Decoded heard = decode(scratch_.write("file", bytes));
    EXPECT_NEAR(piped, length(heard), 0.05) << "from a pipe";
    return heard;
  }

  static double length(const Decoded& heard) { return audio::seconds(std::ssize(heard.samples)); }

  static bool sounds_at(const Decoded& heard, double time) {
    const auto from = heard.samples.begin() + std::lround(time * audio::kSampleRate);
    return time + 0.1 < length(heard) && *std::max_element(from, from + 100) > 0.05;
  }

  static auto one_gap(double start, double end) {
    return testing::ElementsAre(testing::FieldsAre(testing::DoubleNear(start, 0.2),
                                                   testing::DoubleNear(end, 0.2),
                                                   Gap::Reason::unreadable, 0));
  }

  Scratch scratch_;
};

TEST_F(Timeline, ACallWithLostOrLatePacketsIsWhole) {
  const std::string lost = R"(noise=drop=eq(mod(n\,25)\,9))";
  const std::string late = R"(setts=ts=if(gt(mod(TS\,3000)\,1000)\,3000*ceil(TS/3000)\,TS))";
  std::ignore = make("whole.mka", 10.9, " -c:a libopus");
  std::ignore = make("short.mka", 7.9, " -c:a libopus");
  for (const auto& [source, filter, seconds] :
       {std::tuple("whole.mka", lost, 10.9), std::tuple("whole.mka", late, 10.9),
        std::tuple("short.mka", late, 7.9),
        std::tuple("whole.mka", concat(lost, ',', late), 10.9)}) {
    ffmpeg({"-y", "-i", scratch_ / source, "-c", "copy", "-bsf:a", filter, scratch_ / "call.mka"});
    const Decoded heard = read(read_file(scratch_ / "call.mka"));
    EXPECT_NEAR(length(heard), seconds, 0.1) << filter;
    EXPECT_THAT(heard.warnings, IsEmpty()) << filter;
  }
}

TEST_F(Timeline, ABroadcastMayEndWithinABurst) {
  const Decoded heard = read(make("a.ts", 7, R"( -bsf:a setts=ts=if(gt(TS*TB\,5)\,9/TB\,TS))"));
  EXPECT_NEAR(length(heard), 7, 0.2);
  EXPECT_THAT(heard.warnings, IsEmpty());
}

TEST_F(Timeline, AFastSampleClockIsFollowedWithoutClicks) {
  const Decoded heard = read(make("a.mka", 20, " -c:a pcm_s16le -bsf:a setts=ts=TS*0.98"));
  EXPECT_NEAR(length(heard), 19.6, 0.05);
  EXPECT_THAT(heard.warnings, IsEmpty());
  const auto clicks = [](float a, float b) { return std::abs(a - b) > 0.03; };
  EXPECT_EQ(std::ranges::adjacent_find(heard.samples, clicks), heard.samples.end());
}

TEST_F(Timeline, ADropoutKeepsItsLength) {
  for (const auto& [name, hole, options] :
       {std::tuple("a.ts", 15, picture(23)), std::tuple("b.ts", 700, picture(708) + " -b:a 32k"),
        std::tuple("radio.ts", 100, std::string()),
        std::tuple("wraps.ts", 15, std::string(" -output_ts_offset 95435"))}) {
    const Decoded heard =
        read(make(name, 8, concat(options, " -af asetpts=PTS+gte(T\\,4)*", hole, "/TB")));
    EXPECT_NEAR(length(heard), 8 + hole, 0.2) << name;
    EXPECT_THAT(heard.warnings, testing::ElementsAre(testing::HasSubstr("missing audio"))) << name;
    // Where the picture goes on, all that was sent has been read.
    EXPECT_EQ(heard.gaps.empty(), options.starts_with(" -f lavfi")) << name;
  }
}

TEST_F(Timeline, ALossOfPictureAndSoundIsAGap) {
  const std::string before = make("a.ts", 4, picture(4));
  const Decoded heard = read(before + make("b.ts", 4, picture(4) + " -output_ts_offset 30"));
  EXPECT_THAT(heard.gaps, testing::SizeIs(1));
  EXPECT_NEAR(length(heard), 34, 0.6);
}

TEST_F(Timeline, AHoleMayLastForHours) {
  std::ignore = make("a.mka", 8, R"( -c:a flac -af asetpts=PTS+gte(T\,4)*4000/TB)");
  const auto source = audio::opener(scratch_ / "a.mka")({});
  // It is reported as its silence starts.
  for (audio::Tracks out; source->report().gaps.empty() && source->read(out) == audio::Flow::more;)
    out.clear();
  EXPECT_THAT(source->report().gaps, one_gap(4, 4004));
}

TEST_F(Timeline, ABroadcastsSoundMayStartLate) {
  const Decoded heard = read(make("a.ts", 4, picture(24) + " -af asetpts=PTS+20/TB"));
  EXPECT_NEAR(length(heard), 24, 0.2);
  EXPECT_THAT(heard.warnings, IsEmpty());
}

TEST_F(Timeline, ABroadcastIsFollowedToAnotherStream) {
  for (const int first : {3, 10}) {  // Within what FFmpeg reads ahead, and past it.
    const std::string before = make("a.ts", first, " -streamid 0:300");
    for (const char* change : {" -streamid 0:310", " -streamid 0:310 -c:a aac -ar 44100 -ac 2",
                               " -streamid 0:310 -c:a ac3 -ar 48000 -mpegts_service_id 7",
                               " -streamid 0:300 -c:a aac"}) {
      const int second = first == 3 ? 6 : 1;  // The shorter ends before it has taken over.
      SCOPED_TRACE(concat(first, change, ' ', second));
      const Decoded heard =
          read(before + make("b.ts", second,
                             concat(change, " -tables_version 1 -output_ts_offset ", first)));
      EXPECT_NEAR(length(heard), first + second, 0.2);
      EXPECT_TRUE(sounds_at(heard, 0.5) && sounds_at(heard, first + 0.5));
      EXPECT_THAT(heard.warnings, IsEmpty());
    }
  }
}

TEST_F(Timeline, AnotherTrackTakesOverOnlyIfItIsLeftAlone) {
  const std::string two = " -f lavfi -i sine=900:r=16000:d=16 -map 0 -map 1 -streamid 1:310";
  const fs::path file =
      scratch_.write("two", make("a.ts", 16, two + R"( -filter:0 aselect=not(between(t\,6\,12)))"));
  const Decoded first = read_all(audio::opener(file, {.sound_track = 1}));
  EXPECT_FALSE(sounds_at(first, 9));
  EXPECT_THAT(first.gaps, one_gap(6, 12));

  const std::string alone =
      make("b.ts", 6, " -streamid 0:310 -tables_version 1 -output_ts_offset 16");
  const fs::path left = scratch_.write("left", make("a.ts", 16, two) + alone);
  EXPECT_NEAR(length(read_all(audio::opener(left, {.sound_track = 1}))), 22, 0.2);
}

}  // namespace
}  // namespace pinna::test
