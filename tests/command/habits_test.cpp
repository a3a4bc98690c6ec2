// Calls that are written as for other tools, or are nearly right.

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

TEST(Habits, OtherToolsWordsAreUnderstood) {
  const Scratch scratch;
  const Finished run = command({"-m", "tiny", "-l", "English", "--precision", "float32", "-f",
                                "all", "-o", scratch / "talk.srt/", kSample});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch / "talk.srt"), {}), 5);
  EXPECT_EQ(word_errors(sample_text(), read_file(scratch / "talk.srt/sample.txt")), 0);
}

TEST(Habits, AnOutputFileTakesItsFormatFromItsExtension) {
  const Scratch scratch;
  EXPECT_EQ(tiny({kSample, "-o", scratch / "new/a.VTT"}).status, 0);
  EXPECT_EQ(read_file(scratch / "new/a.VTT"), tiny({kSample, "-f", "vtt"}).out);
}

TEST(Habits, ACommandsNameMayFollowOptionsButIsNeverTheirValue) {
  EXPECT_THAT(command({"-q", "devices"}).out, testing::HasSubstr("cpu"));
  for (const char* option : {"-qm", "--model"}) {
    EXPECT_THAT(command({option, "live", "batch", "--help"}).out, testing::HasSubstr("MANIFEST"));
  }
}

TEST(Habits, AFaultIsNamedBeforeAnyModelLoads) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"bacth m.jsonl", "did you mean batch?"},
      {"a --langauge de", "did you mean --language?"},
      {"a --compute_type int8", "did you mean --precision?"},
      {"a --output-file b.doc", "give --format"},
      {"a b --output-file c.txt", "--output-dir"},
      {"a -o /proc", "cannot write in /proc"},
      {"a --output-file /proc/a.txt", "cannot write in /proc"},
      {"a --b\x1b[2J", "--b\\x1b[2J"}};
  for (const auto& [words, cause] : cases) {
    const Finished run = command(split(words + " --model ./absent"));
    EXPECT_NE(run.status, 0) << words;
    EXPECT_THAT(run.err, testing::HasSubstr(cause));
  }
}

}  // namespace
}  // namespace pinna::test
