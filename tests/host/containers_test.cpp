#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include "audio/headerless.hpp"
#include "base/file.hpp"
#include "inference/window_options.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

class Containers : public testing::Test {
 protected:
  // Each input is a tone of that pitch.
  fs::path make(const std::string& name, const std::vector<int>& pitches,
                const std::string& options) const {
    std::vector<std::string> words;
    for (const int pitch : pitches) {
      words.insert(words.end(), {"-f", "lavfi", "-i", concat("sine=", pitch, ":d=3")});
    }
    std::ranges::copy(split(options), std::back_inserter(words));
    words.push_back(scratch_ / name);
    ffmpeg(words);
    return scratch_ / name;
  }

  // The amplitude of a pitch in the second second.
  static double level(const Decoded& heard, int pitch) {
    double along = 0;
    double across = 0;
    for (int i = audio::kSampleRate; i < 2 * audio::kSampleRate; ++i) {
      const double angle = 2 * std::numbers::pi * pitch * i / audio::kSampleRate;
      along += heard.samples.at(i) * std::cos(angle);
      across += heard.samples.at(i) * std::sin(angle);
    }
    return 2 * std::hypot(along, across) / audio::kSampleRate;
  }

  static constexpr double kTone = 0.125;  // FFmpeg's amplitude.
  Scratch scratch_;
};

TEST_F(Containers, TheSoundTrackGoesByNumberThenLanguageThenDefault) {
  const fs::path film =
      make("film.mkv", {300, 500, 700},
           "-map 0 -map 1 -map 2 -c:a flac -metadata:s:0 language=eng -metadata:s:1 language=fre "
           "-metadata:s:2 language=ger -disposition:0 0 -disposition:1 default");
  const auto hear = [&](const TranscribeOptions& options) {
    return read_all(audio::opener(film, inference::audio_choice(options)));
  };
  EXPECT_NEAR(level(hear({}), 500), kTone, 0.01);
  EXPECT_THAT(hear({}).warnings,
              testing::ElementsAre(testing::HasSubstr("(eng, fre, ger), and number 2 was")));
  EXPECT_NEAR(level(hear({.language = "de-AT"}), 700), kTone, 0.01);
  EXPECT_NEAR(level(hear({.language = "ja"}), 500), kTone, 0.01);
  const Decoded numbered = hear({.language = "de", .audio_track = 1});
  EXPECT_NEAR(level(numbered, 300), kTone, 0.01);
  EXPECT_THAT(numbered.warnings, testing::IsEmpty());
  EXPECT_THAT([&] { hear({.audio_track = 4}); }, fails_with(ErrorCode::bad_audio, "it has 3"));
}

TEST_F(Containers, TelephoneAudioIsKnownByItsExtension) {
  for (const auto& [extension, format, rate] : audio::kHeaderless) {
    if (extension == ".g729" || extension == ".gsm") continue;  // This FFmpeg cannot write them.
    const Decoded call =
        decode(make(concat("call", extension), {500}, concat("-ar ", rate, " -f ", format)));
    EXPECT_NEAR(level(call, 500), kTone, 0.02) << extension;
    EXPECT_THAT(call.warnings, testing::IsEmpty());
  }
  EXPECT_NEAR(level(decode(make("wave.ul", {500}, "-f wav")), 500), kTone, 0.01);
}

TEST_F(Containers, ACoverPictureOfMegabytesHidesNothing) {
  using namespace std::string_literals;
  const std::string tag = "ID3\3\0\0\2\0\0\0"s + std::string(4 << 20, '\0');
  for (const char* name : {"a.mp3", "a.aac", "a.flac"}) {
    const Decoded heard = decode(scratch_.write("cover", tag + read_file(make(name, {500}, "-y"))));
    EXPECT_NEAR(level(heard, 500), kTone, 0.02) << name;
    EXPECT_THAT(heard.warnings, testing::IsEmpty());
  }
}

TEST_F(Containers, Mp3FilesThatWereWrittenEndToEndAreNotDamaged) {
  const std::string part = read_file(make("a.mp3", {500}, "-write_id3v1 1 -metadata title=A"));
  const Decoded heard = decode(scratch_.write("joined.mp3", part + part + part));
  EXPECT_NEAR(audio::seconds(std::ssize(heard.samples)), 9, 0.3);
  EXPECT_THAT(heard.warnings, testing::IsEmpty());
}

TEST_F(Containers, AWavIsReadPastAStaleHeaderButNotIntoItsMetadata) {
  using namespace std::string_literals;
  const std::string whole = read_file(make("a.wav", {500}, "-ar 16000"));
  for (const std::uint32_t stated : {0, 2048}) {
    std::string stale = whole;
    std::memcpy(&stale[stale.find("data") + 4], &stated, sizeof stated);
    const Decoded heard = decode(scratch_.write("stale.wav", stale));
    EXPECT_EQ(heard.samples.size(), 48000);
    EXPECT_EQ(heard.warnings.size(), stated > 0 ? 1 : 0);
  }
  const Decoded tagged =
      decode(scratch_.write("tagged.wav", whole + "iXML\0\x20\0\0"s + std::string(8192, 'x')));
  EXPECT_EQ(tagged.samples.size(), 48000);
  EXPECT_THAT(tagged.warnings, testing::IsEmpty());
}

}  // namespace
}  // namespace pinna::test
