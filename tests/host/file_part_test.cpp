#include "audio/file_part.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cmath>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

Decoded read_part(const audio::FilePart& part) {
  return read_all(audio::part_opener(part));
}

// The least relative error over shifts of up to a millisecond, which is Matroska's precision.
// A shift by part of a sample leaves a little.
double least_error(std::span<const float> part, const std::vector<float>& whole,
                   std::size_t first) {
  double least = 1;
  for (std::size_t shifted = first - 16; shifted <= first + 16; ++shifted) {
    double error = 0;
    double energy = 0;
    for (std::size_t i = 0; i < part.size(); i += 7) {
      error += std::pow(part[i] - whole.at(shifted + i), 2);
      energy += std::pow(part[i], 2);
    }
    least = std::min(least, error / energy);
  }
  return least;
}

class PartOfAFile : public testing::TestWithParam<std::string> {};

TEST_P(PartOfAFile, HasTheSamplesOfTheWholeFileAtItsOffset) {
  const Scratch scratch;
  const fs::path file = scratch / ("talk." + GetParam());
  ffmpeg({"-stream_loop", "3", "-i", kSample, "-af", "asetpts=N/SR/TB", "-t", "24", "-ar", "48000",
          file});
  const auto whole = decode(file).samples;
  for (const double offset : {1.25, 17.5, 9.0, 20.5}) {  // The last two use what is remembered.
    const auto [samples, warnings, gaps] = read_part({file, offset, 2});
    ASSERT_EQ(samples.size(), 32000);
    EXPECT_LT(least_error(samples, whole, static_cast<std::size_t>(offset * 16000)), 0.1) << offset;
    EXPECT_THAT(warnings, testing::IsEmpty());
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, PartOfAFile,
                         testing::Values("wav", "flac", "mp3", "m4a", "aac", "opus", "ogg", "webm",
                                         "ts"),
                         [](const auto& format) { return format.param; });

TEST(FilePart, SaysWhereARowAndItsFileDisagree) {
  using testing::ElementsAre;
  using testing::HasSubstr;
  const auto whole = decode(kSample).samples;
  const double length = audio::seconds(std::ssize(whole));
  EXPECT_EQ(read_part({kSample, {}, length - 0.9}).samples, whole) << "a rounded duration";
  const auto start = read_part({kSample, {}, 2, true});
  EXPECT_EQ(start.samples.size(), 32000);
  EXPECT_THAT(start.warnings, ElementsAre(HasSubstr("the rest was left out")));
  EXPECT_THAT(read_part({kSample, 0, 2}).warnings, testing::IsEmpty());
  EXPECT_THAT(read_part({kSample, 1, length + 2, true}).gaps,
              ElementsAre(testing::Field(&Gap::start, testing::DoubleNear(length - 1, 0.01))));
  EXPECT_THAT(read_part({kSample, 1, length + 2}).gaps, testing::IsEmpty()) << "only a limit";
  EXPECT_THAT([] { read_part({kSample, 500}); },
              fails_with(ErrorCode::bad_audio, "before the offset of 500 s"));
  const Scratch scratch;
  ::mkfifo((scratch / "pipe").c_str(), 0600);
  EXPECT_THAT([&] { read_part({scratch / "pipe"}); }, fails_with(ErrorCode::io, "is a pipe"));
}

}  // namespace
}  // namespace pinna::test
