#include "engine/sections.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <latch>

#include "audio/file_part.hpp"
#include "support/files.hpp"
#include "support/log_lines.hpp"
#include "support/process.hpp"
#include "support/speech.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

MATCHER(is_the_same_gap, "") {
  const auto& [own, other] = arg;
  return std::abs(own.start - other.start) < 1e-6 && std::abs(own.end - other.end) < 1e-6;
}

class Sections : public testing::Test {
 protected:
  struct Scan {
    std::vector<engine::Blocks> blocks;
    audio::ReadReport report;
  };

  // With no `threads`, the recording is not divided.
  Scan scan(std::unique_ptr<audio::Source> source, std::size_t threads, bool detects = true) {
    TaskPool helpers(std::max<std::size_t>(threads, 1));
    const auto spare = std::make_shared<std::atomic<std::int64_t>>(threads);
    const engine::Lane lane{.vad_threshold = detects ? std::optional(0.5) : std::nullopt};
    engine::SectionedScanner scanner(
        std::move(source), {.transcription = lane},
        {clock_, threads > 1 ? &helpers : nullptr, threads > 0 ? spare : nullptr});
    Scan all;
    for (engine::Blocks blocks; scanner.read(blocks) != audio::Flow::ended; blocks.clear()) {
      if (!blocks.empty()) all.blocks.push_back(blocks);
    }
    all.report = scanner.report();
    return all;
  }

  // Three sections, the last of them short. The channels of a stereo file differ in level.
  fs::path talk(const std::string& name, const char* rate, const char* layout) {
    const fs::path file = scratch_ / name;
    ffmpeg({"-stream_loop", "-1", "-i", kSample, "-af", concat("asetpts=N/SR/TB,pan=", layout),
            "-t", "285", "-ar", rate, "-compression_level", "9", file});
    return file;
  }

  // Returns how many sections took over.
  std::size_t expect_the_same(const audio::Opener& open, std::size_t threads, bool detects = true) {
    const Scan whole = scan(open({}), 0, detects);
    const LogLines log(LogLevel::debug);
    const Scan divided = scan(open({}), threads, detects);
    EXPECT_EQ(divided.blocks.size(), whole.blocks.size());
    EXPECT_EQ(std::ranges::mismatch(divided.blocks, whole.blocks).in2 - whole.blocks.begin(),
              std::ssize(whole.blocks));
    EXPECT_EQ(divided.report.warnings, whole.report.warnings);
    EXPECT_THAT(divided.report.gaps, testing::Pointwise(is_the_same_gap(), whole.report.gaps));
    return log.with("takes over").size();
  }

  static constexpr const char* kMono = "mono|c0=c0";
  Scratch scratch_;
  engine::StageClock clock_;
};

TEST_F(Sections, OfAStereoMp3GiveTheSamplesAndProbabilitiesOfOnePass) {
  const auto open = audio::opener(talk("talk.mp3", "22050", "stereo|c0=c0|c1=0.6*c0"),
                                  {.channels = audio::Channels::apart});
  EXPECT_EQ(expect_the_same(open, 4), 2);
}

TEST_F(Sections, NeedNoHelperAndWorkInAPartOfAFile) {
  const fs::path file = talk("talk.wav", "8000", kMono);
  EXPECT_EQ(expect_the_same(audio::opener(file), 1, false), 2);
  EXPECT_EQ(
      expect_the_same(
          audio::part_opener({.path = file, .offset = 3.3, .duration = 280, .is_promised = true}),
          2, false),
      2);
}

TEST_F(Sections, AreReadAgainWhereTheFileIsDamagedOrCutShort) {
  const fs::path file = talk("talk.mp3", "16000", kMono);
  const auto size = static_cast<std::int64_t>(file_size(file));
  resize_file(file, size - (size / 100));
  EXPECT_EQ(expect_the_same(audio::opener(file), 3, false), 1);
  std::fstream(file, std::ios::in | std::ios::out | std::ios::binary).seekp(size / 4)
      << std::string(4000, '\xFF');
  // The silence that stands for the damage moves all later audio from where a section expects it.
  EXPECT_EQ(expect_the_same(audio::opener(file), 3, false), 0);
}

// Gives its samples in reads of one size, and then waits for more.
struct Trickle final : audio::Source {
  Trickle(std::span<const float> samples, std::size_t each) : rest(samples), size(each) {}

  audio::Flow read(audio::Tracks& out) override {
    const auto part = rest.first(std::min(size, rest.size()));
    rest = rest.subspan(part.size());
    out.resize(1);
    out[0].insert(out[0].end(), part.begin(), part.end());
    return part.empty() ? audio::Flow::starved : audio::Flow::more;
  }
  [[nodiscard]] std::optional<double> expected_duration() const override { return {}; }
  [[nodiscard]] audio::ReadReport report() const override { return {}; }

  std::span<const float> rest;
  std::size_t size;
};

TEST(Scanner, NeitherHelpersNorTheSizeOfReadsChangeABlockAndNoneWaitsForAStarvedSource) {
  const std::vector<float> speech = sample_audio(2).values;
  engine::StageClock clock;
  const auto scan = [&](std::size_t size, TaskPool* helpers) {
    engine::Scanner scanner(std::make_unique<Trickle>(speech, size),
                            {.transcription = engine::Lane{.vad_threshold = 0.5}}, clock, helpers);
    std::deque<engine::Blocks> blocks;
    while (scanner.read(blocks) == audio::Flow::more) {
    }
    return blocks;
  };
  TaskPool helpers(2);
  const auto alone = scan(100'000, nullptr);
  EXPECT_EQ(alone.size(), speech.size() / windowing::kBlockSamples);
  EXPECT_TRUE(scan(333, nullptr) == alone);
  EXPECT_TRUE(scan(100'000, &helpers) == alone);
}

// Sample `i` is `value(i)`, in reads of an odd size. A seek lands `error` samples from where it
// says.
struct Ramp final : audio::Source {
  audio::Flow read(audio::Tracks& out) override {
    out.resize(1);
    for (const auto end = std::min(next + 9973, length); next < end;)
      out[0].push_back(value(next++));
    return next < length ? audio::Flow::more : audio::Flow::ended;
  }
  std::optional<double> skip_towards(double seconds) override {
    on_seek();
    first = next = (static_cast<std::int64_t>(seconds) * audio::kSampleRate) + error;
    return std::floor(seconds);
  }
  [[nodiscard]] audio::Reopener reopener() const override {
    return [copy = *this] { return std::make_unique<Ramp>(copy); };
  }
  [[nodiscard]] std::optional<double> expected_duration() const override {
    return audio::seconds(length);
  }
  [[nodiscard]] audio::ReadReport report() const override {
    const bool has_met_it = first <= damaged && damaged < next;
    return has_met_it ? audio::ReadReport{{"damaged audio"}, {{1, 2}}} : audio::ReadReport();
  }
  [[nodiscard]] audio::Opener opener() const {
    return [copy = *this](const audio::Signals&) { return std::make_unique<Ramp>(copy); };
  }

  std::int64_t length = std::int64_t{300} * audio::kSampleRate;
  float (*value)(std::int64_t) = [](std::int64_t i) { return static_cast<float>(i); };
  std::int64_t error = 0;
  std::function<void()> on_seek = [] {};
  std::int64_t damaged = -1;
  std::int64_t first = 0;
  std::int64_t next = 0;
};

TEST_F(Sections, AreNotTrustedAfterAWrongOrFailedSeek) {
  Ramp ramp;
  EXPECT_EQ(expect_the_same(ramp.opener(), 2, false), 2);
  ramp.error = 1;
  EXPECT_EQ(expect_the_same(ramp.opener(), 2, false), 0);
  ramp.value = [](std::int64_t i) { return i % 100'000 == 50'000 ? 1.0F : 0.0F; };
  EXPECT_EQ(expect_the_same(ramp.opener(), 2, false), 0) << "silence at the seam proves nothing";
  ramp.on_seek = [] { fail(ErrorCode::io, "it cannot be read"); };
  EXPECT_EQ(expect_the_same(ramp.opener(), 2, false), 0);
}

TEST_F(Sections, GoOnAfterDamageAndKeepItsReport) {
  Ramp ramp;
  ramp.damaged = 1000;
  EXPECT_EQ(expect_the_same(ramp.opener(), 2, false), 2);
  ramp.damaged = std::int64_t{200} * audio::kSampleRate;
  EXPECT_EQ(expect_the_same(ramp.opener(), 2, false), 1);
}

TEST_F(Sections, KeepSixteenThreadsAtWorkAndNoMoreMemoryThanAllowed) {
  std::atomic<int> seeking = 0;
  std::latch gate(1);
  Ramp ramp;
  ramp.length *= 100;
  ramp.on_seek = [&] {
    ++seeking;
    gate.wait();
  };
  TaskPool helpers(32);
  const auto spare = std::make_shared<std::atomic<std::int64_t>>(16);
  {
    engine::SectionedScanner scanner(ramp.opener()({}), {.transcription = engine::Lane()},
                                     {clock_, &helpers, spare});
    for (engine::Blocks blocks; blocks.empty();) scanner.read(blocks);
    EXPECT_TRUE(eventually([&] { return seeking == 16; }));
    EXPECT_EQ(*spare, 0);
  }
  gate.count_down();
  EXPECT_TRUE(eventually([&] { return *spare == 16; }));
}

}  // namespace
}  // namespace pinna::test
