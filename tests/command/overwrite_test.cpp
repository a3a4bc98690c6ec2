// Nothing of the user's is replaced unasked, and no part passes for a whole transcript.

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

class Outputs : public testing::Test {
 protected:
  Outputs() { fs::copy(kSample, talk_); }

  [[nodiscard]] Finished run(std::vector<std::string> words) const {
    words.insert(words.end(), {talk_, "-m", kSmallCtc, "-o", scratch_ / "out"});
    return command(std::move(words));
  }

  void cut_short() const { fs::resize_file(talk_, file_size(talk_) / 2); }

  Scratch scratch_;
  fs::path talk_ = scratch_ / "talk.mp3";
  fs::path text_ = scratch_ / "out/talk.txt";
};

TEST_F(Outputs, ThatExistAreRefusedBeforeAModelLoads) {
  scratch_.write(text_, "corrected");
  const Finished refused =
      command({talk_, "-m", "./absent", "-f", "srt,txt", "-o", scratch_ / "out"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, testing::ContainsRegex("talk.txt.*--overwrite.*--skip-existing"));
  EXPECT_EQ(run({"--skip-existing", "-f", "srt,txt"}).status, 0);
  EXPECT_EQ(read_file(text_), "corrected");
  EXPECT_TRUE(exists(scratch_ / "out/talk.srt"));

  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_exec;
  permissions(text_, own);
  EXPECT_EQ(run({"--overwrite", talk_}).status, 0);
  EXPECT_NE(read_file(text_), "corrected");
  EXPECT_EQ(status(text_).permissions(), own);
}

TEST_F(Outputs, OfATrialOrOfAFileCutShortAreNotSkipped) {
  const std::string whole = command({talk_, "-m", kSmallCtc}).out;
  EXPECT_EQ(run({"--skip-existing", "--offset", "1", "--duration", "2"}).status, 0);
  fs::rename(talk_, scratch_ / "talk.mpga");
  talk_ = scratch_ / "talk.mpga";
  cut_short();
  EXPECT_EQ(run({"--skip-existing"}).status, 3);
  EXPECT_EQ(run({"--skip-existing"}).status, 3);
  EXPECT_EQ(run({"--skip-existing", scratch_ / "absent.wav"}).status, 1);
  fs::copy(kSample, talk_, fs::copy_options::overwrite_existing);
  EXPECT_EQ(run({"--skip-existing"}).status, 0);
  EXPECT_EQ(read_file(text_), whole);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch_ / "out"), {}), 1);
}

TEST_F(Outputs, OfAPartAreKeptOnceTheyAreEdited) {
  EXPECT_EQ(run({"--duration", "2"}).status, 0);
  scratch_.write(text_, "corrected");
  EXPECT_EQ(run({"--skip-existing"}).status, 3);
  EXPECT_EQ(read_file(text_), "corrected");
}

TEST_F(Outputs, OfAJobsSubtitlesAreKeptToo) {
  const auto job = [&](const std::string& results, const std::string& flag) {
    return command({"batch", scratch_.write("m.txt", "talk.mp3"), "-m", kSmallCtc, flag, "-o",
                    scratch_ / results, "--subtitle-dir", scratch_ / "out"})
        .status;
  };
  EXPECT_EQ(job("a.jsonl", "-q"), 0);
  const fs::path subtitles = fs::directory_iterator(scratch_ / "out")->path();
  const std::string first = read_file(subtitles);
  cut_short();
  EXPECT_EQ(job("a.jsonl", "-q"), 3) << "its own file follows the recording";
  EXPECT_NE(read_file(subtitles), first);
  scratch_.write(subtitles, "corrected");
  EXPECT_EQ(job("b.jsonl", "-q"), 2);
  EXPECT_EQ(read_file(subtitles), "corrected");
  EXPECT_EQ(job("b.jsonl", "--overwrite"), 3);
  EXPECT_NE(read_file(subtitles), "corrected");
}

TEST_F(Outputs, EveryCommandEndsWithThreeForAFileCutShort) {
  cut_short();
  const auto incomplete = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"-m", kSmallCtc});
    const Finished ended = command(words);
    EXPECT_EQ(ended.status, 3) << words.front() << ": " << ended.err;
    return ended.out;
  };
  for (const char* name : {"transcribe", "detect", "live"})
    EXPECT_THAT(incomplete({name, talk_, "-f", "jsonl"}), testing::HasSubstr(R"("unreadable")"));
  incomplete({"batch", scratch_.write("m.txt", "talk.mp3"), "-o", scratch_ / "results.jsonl"});
  for (int time = 0; time < 2; ++time) incomplete({"encode", talk_, "-o", scratch_ / "encoded"});
  EXPECT_EQ(incomplete({"decode", scratch_ / "encoded", "-f", "jsonl"}),
            incomplete({talk_, "-f", "jsonl"}));
}

TEST_F(Outputs, TheCommandLinesOutputWinsOverAConfigFiles) {
  EXPECT_EQ(run({"--config", scratch_.write("c.json", R"({"output_dir":"/proc"})")}).status, 0);
}

TEST_F(Outputs, ASpeakersSampleMustBeWhole) {
  cut_short();
  const Finished refused =
      command({"speakers", kSample, "--speaker-sample", "Ann=" + talk_.string()});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, testing::HasSubstr("sample of Ann is cut short"));
}

TEST_F(Outputs, AnEmptyValueForSpeakersIsRefused) {
  EXPECT_THAT(run({"--speaker-sample", "Ann="}).err, testing::HasSubstr("is not NAME=FILE"));
  EXPECT_THAT(run({"--speakers", ""}).err, testing::HasSubstr("must be auto"));
}

TEST_F(Outputs, RecordingsWithOneNameAreToldApartInOneTable) {
  const fs::path other = scratch_.write("again/talk.mp3", read_file(talk_));
  std::set<std::string> names;
  for (const auto& row : split(command({talk_, other, "-m", kSmallCtc, "-f", "ctm"}).out, '\n'))
    names.insert(split(row).front());
  EXPECT_THAT(names, testing::AllOf(testing::SizeIs(2), testing::Contains("again_talk.mp3")));
}

}  // namespace
}  // namespace pinna::test
