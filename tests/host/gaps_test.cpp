// A file is called incomplete if, and only if, some of its audio could not be read.

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cstring>
#include <fstream>
#include <random>
#include <thread>

#include "audio/file_part.hpp"
#include "base/file.hpp"
#include "base/strings.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

class Gaps : public testing::Test {
 protected:
  // Six seconds of noise, as these options write it.
  [[nodiscard]] std::string make(const std::string& name, const std::string& options = "") const {
    std::vector<std::string> words = split("-y -f lavfi -i anoisesrc=d=6:r=48000:seed=1" + options);
    words.push_back(scratch_ / name);
    ffmpeg(words);
    return exists(scratch_ / name) ? read_file(scratch_ / name) : "";
  }

  [[nodiscard]] Decoded read(const std::string& bytes) const {
    return decode(scratch_.write("file", bytes));
  }

  [[nodiscard]] Decoded read_from_pipe(const std::string& bytes) const {
    const fs::path pipe = scratch_ / "pipe";
    ::mkfifo(pipe.c_str(), 0600);
    const std::jthread writer([&] { std::ofstream(pipe) << bytes; });
    return decode(pipe);
  }

  static auto gap_near(double start, double end, double margin = 0.1) {
    return testing::ElementsAre(testing::FieldsAre(testing::DoubleNear(start, margin),
                                                   testing::DoubleNear(end, margin),
                                                   Gap::Reason::unreadable, 0));
  }

  static constexpr const char* kVideo = " -f lavfi -i color=s=32x32:r=2:d=9 -c:v mpeg4";
  Scratch scratch_;
};

TEST_F(Gaps, AFileThatIsCutAnywhereHasOneAtItsEnd) {
  const std::vector<std::pair<std::string, std::string>> kinds{
      {"a.wav", ""},
      {"a.w64", ""},
      {"a.flac", ""},
      {"a.mp3", ""},
      {"bare.mp3", " -write_xing 0"},
      {"a.aac", ""},
      {"a.opus", ""},
      {"a.ts", ""},
      {"live.webm", " -live 1"},
      {"a.avi", ""},
      {"a.mkv", kVideo},
      {"a.wmv", kVideo},
      {"a.m4a", " -movflags empty_moov -frag_duration 1000000"}};
  std::mt19937 dice(3);
  for (const auto& [name, options] : kinds) {
    const std::string bytes = make(name, options);
    EXPECT_THAT(read(bytes).gaps, testing::IsEmpty()) << name;
    for (int i = 0; i < 3; ++i) {
      const std::size_t size = (bytes.size() / 3) + (dice() % (bytes.size() / 3));
      const Decoded cut = read(bytes.substr(0, size));
      ASSERT_THAT(cut.gaps, testing::SizeIs(1)) << name << " at " << size;
      EXPECT_NEAR(cut.gaps[0].start, audio::seconds(std::ssize(cut.samples)), 0.1) << name;
    }
  }
}

TEST_F(Gaps, ReachToTheStatedEnd) {
  const std::string wav = make("a.wav");
  EXPECT_THAT(read(wav.substr(0, wav.size() / 2)).gaps, gap_near(3, 6));
  EXPECT_THAT(read_from_pipe(wav.substr(0, wav.size() / 2)).gaps, gap_near(3, 6));
  std::string unfinished = make("a.mkv", kVideo);
  std::ranges::fill(std::span(unfinished).subspan(unfinished.size() / 2), 0);
  EXPECT_THAT(read(unfinished).gaps, gap_near(3, 6, 1));
}

TEST_F(Gaps, DamageIsOneAndOnlyOfThePartsThatItTouches) {
  std::string ts = make("a.ts", " -b:a 384k");
  std::ranges::fill(std::span(ts).subspan(ts.size() / 3, ts.size() / 3), 0);
  const fs::path file = scratch_.write("damaged.ts", ts);
  EXPECT_THAT(decode(file).gaps, gap_near(2, 4, 0.3));
  EXPECT_THAT(read_all(audio::part_opener({file, 3, 2})).gaps, gap_near(0, 1, 0.3));
  const Decoded after = read_all(audio::part_opener({file, 4.5, 1}));
  EXPECT_THAT(after.gaps, testing::IsEmpty());
  EXPECT_THAT(after.warnings, testing::IsEmpty());
}

TEST_F(Gaps, DamageKeepsItsTimeInAFileWithoutTimestamps) {
  std::string mp3 = make("a.mp3");
  const std::size_t whole = read(mp3).samples.size();
  std::ranges::fill(std::span(mp3).subspan(mp3.size() / 3, mp3.size() / 3), 0);
  const Decoded heard = read(mp3);
  EXPECT_THAT(heard.gaps, gap_near(2, 4, 0.2));
  EXPECT_NEAR(heard.samples.size(), whole, 1600);
}

TEST_F(Gaps, AWholeFileHasNone) {
  for (const char* kind : {"webm", "mka", "flac", "ts", "opus", "m4a"}) {
    std::ignore = make(concat("%d.", kind), " -f segment -segment_time 2");
    for (const char* number : {"1.", "2."})
      EXPECT_THAT(decode(scratch_ / concat(number, kind)).warnings, testing::IsEmpty()) << kind;
  }
  std::ignore = make("%d.avi", concat(kVideo, " -g 2 -f segment -segment_time 2"));
  EXPECT_THAT(decode(scratch_ / "1.avi").warnings, testing::IsEmpty());
  const std::string early = make("a.ts");
  const std::string late = make("b.ts", " -output_ts_offset 5000");
  const std::string mp3 = make("a.mp3", " -write_xing 0 -id3v2_version 0");
  const std::string pauses = make("a.webm", R"( -bsf:a noise=drop=between(n\,50\,68))");
  for (const std::string& bytes : {early + late, late + early, early + early, pauses,
                                   mp3 + std::string(500, '\0'), mp3.substr(1007)}) {
    EXPECT_THAT(read(bytes).warnings, testing::IsEmpty()) << bytes.size();
  }
}

TEST_F(Gaps, WhatIsAppendedIsNoneButAnUnfinishedDownloadIs) {
  using namespace std::string_literals;
  const std::string aac = make("a.aac");
  const std::string ape = aac.substr(0, 200) + "APETAGEX\xD0\7\0\0\xE8\0\0\0"s + std::string(16, 0);
  EXPECT_THAT(read(aac + ape + "TAG" + std::string(125, 'a')).gaps, testing::IsEmpty());
  const std::string mp3 = make("a.mp3", " -write_xing 0");
  const std::string zeros(20000, 0);
  EXPECT_THAT(read(mp3 + zeros).gaps, testing::IsEmpty());
  for (const std::string& whole : {mp3, make("a.ts")})
    EXPECT_THAT(read(whole.substr(0, 8192) + zeros).gaps, testing::SizeIs(1));
}

TEST_F(Gaps, ATelephonesPausesAreSilence) {
  const std::string speech = "\x3C" + std::string(31, '\x55');
  const std::string pause = "\x44" + std::string(5, '\x55') + std::string(7, '\x7C');
  std::string call = "#!AMR\n";
  for (int i = 0; i < 100; ++i) call += i % 10 == 5 ? pause : speech;
  const Decoded heard = read(call);
  EXPECT_THAT(heard.warnings, testing::IsEmpty());
  EXPECT_EQ(heard.samples.size(), (90 + (10 * 8)) * 320);
}

TEST_F(Gaps, APipedWavIsReadPastItsHeaderButNotIntoItsMetadata) {
  using namespace std::string_literals;
  const std::string whole = make("a.wav", " -ar 16000");
  for (const std::uint32_t stated : {0, 2048, 100000}) {
    std::string stale = whole;
    std::memcpy(&stale[stale.find("data") + 4], &stated, sizeof stated);
    EXPECT_EQ(read_from_pipe(stale).samples.size(), 96000) << stated;
  }
  const Decoded tagged = read_from_pipe(whole + "iXML\0\4\0\0"s + std::string(1024, 'x'));
  EXPECT_EQ(tagged.samples.size(), 96000);
  EXPECT_THAT(tagged.gaps, testing::IsEmpty());
}

TEST_F(Gaps, AnOffsetReachesEachLinkOfAChainedOgg) {
  const std::string first = make("a.opus", " -af apad=whole_dur=20");
  const fs::path file =
      scratch_.write("chain.opus", first + make("b.opus", " -af apad=whole_dur=30"));
  const auto whole = decode(file).samples;
  for (const int offset : {5, 21, 40}) {
    const auto part = read_all(audio::part_opener({file, offset, 1})).samples;
    ASSERT_EQ(part.size(), 16000);
    EXPECT_NEAR(part[8000], whole.at((offset * 16000) + 8000), 1e-3) << offset;
  }
}

}  // namespace
}  // namespace pinna::test
