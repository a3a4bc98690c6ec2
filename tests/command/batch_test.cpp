#include <gmock/gmock.h>

#include <csignal>

#include "base/file.hpp"
#include "base/strings.hpp"
#include "support/command.hpp"
#include "support/files.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

class BatchCommand : public testing::Test {
 protected:
  BatchCommand() { scratch_.write("a.mp3", read_file(kSample)); }

  [[nodiscard]] std::vector<std::string> batch(const std::string& output,
                                               const std::vector<std::string>& more = {}) const {
    std::vector<std::string> words{kCommand, "batch", manifest_,        "-m",
                                   model_,   "-o",    scratch_ / output};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  Scratch scratch_;
  std::string model_ = kWhisper;
  fs::path manifest_ = scratch_ / "m.csv";
};

TEST_F(BatchCommand, TranscribesScoresAndRefusesAnotherModel) {
  using testing::HasSubstr;
  scratch_.write("m.csv", "id;path;language;text\r\n1;a.mp3;;\"" + sample_text() +
                              "\"\r\n2;a.mp3;xx;two words\r\n");
  const Finished first = run_program(batch("out.jsonl"));
  EXPECT_EQ(first.status, 1);
  EXPECT_THAT(first.err, testing::AllOf(HasSubstr("line 6: this model has no language \"xx\""),
                                        HasSubstr("1 of 2 done, 1 failed")));
  const auto rows = json_lines(read_file(scratch_ / "out.jsonl"));
  EXPECT_EQ(rows.at(0)["segments"],
            json_lines(tiny({kSample, "-f", "jsonl"}).out).at(0)["segments"]);

  const auto scores = json_lines(
      command({"eval", scratch_ / "out.jsonl", "--reference", manifest_, "-f", "jsonl"}).out);
  EXPECT_EQ(scores.at(0)["words"]["deletions"], 2);
  EXPECT_EQ(scores.at(0)["failed"], 1);

  EXPECT_EQ(run_program(batch("out.jsonl", {"--threads", "1", "--precision", "f32"})).status, 1);
  const Finished other =
      command({"batch", manifest_, "-m", kWav2Vec2, "-o", scratch_ / "out.jsonl"});
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.err, HasSubstr(concat("model was ", kWhisper, " and is ", kWav2Vec2)));
  EXPECT_EQ(run_program(batch("other.jsonl", {"--shard", "3/3"})).status, 2);
}

TEST_F(BatchCommand, EndsAsACleanRunDoesAfterAKillAndASigterm) {
  ffmpeg({"-stream_loop", "14", "-i", kSample, scratch_ / "long.wav"});
  scratch_.write("m.csv", "path,offset\nlong.wav\na.mp3\na.mp3,2\n");
  ASSERT_EQ(run_program(batch("clean.jsonl", {"--word-timestamps"})).status, 0);
  const auto words = batch("out.jsonl", {"--word-timestamps", "--batch-size", "1"});
  const auto saved_bytes = [&] {
    std::error_code absent;
    const fs::directory_iterator files(scratch_ / "out.jsonl.state/windows", absent);
    return files == fs::directory_iterator() ? 0 : files->file_size(absent);
  };
  for (const int signal : {SIGKILL, SIGTERM}) {
    const auto before = saved_bytes();
    const Finished finished = run_program(words, "/dev/null", [&](int process) {
      EXPECT_TRUE(eventually([&] { return saved_bytes() > before; }));
      ::kill(process, signal);
    });
    EXPECT_EQ(finished.status, -signal);
    EXPECT_EQ(finished.err.find("stopped after") != std::string::npos, signal == SIGTERM);
  }
  EXPECT_EQ(run_program(words).status, 0);
  EXPECT_EQ(read_file(scratch_ / "out.jsonl"), read_file(scratch_ / "clean.jsonl"));
}

TEST_F(BatchCommand, EachRankTakesItsShardAndItsOwnDevice) {
  model_ = kSmallCtc;
  scratch_.write("m.csv",
                 "id,path,duration,offset\n1,a.mp3,1,0\n2,a.mp3,1,0\n3,a.mp3,1,0\n4,a.mp3,1,0\n");
  for (const int rank : {0, 1}) {
    auto words = batch("out.jsonl", {"--shard", "auto"});
    words.insert(words.begin(),
                 {"env", concat("RANK=", rank), "WORLD_SIZE=2", concat("LOCAL_RANK=", rank + 1),
                  kPreloadSimulator, "PINNA_SIM_DEVICES=3", "PINNA_SIM_MEMORY=1G",
                  concat("PINNA_SIM_REPORT=", (scratch_ / "report").string())});
    ASSERT_EQ(run_program(words).status, 0);
    for (const auto& device : nlohmann::json::parse(read_file(scratch_ / "report"))) {
      EXPECT_EQ(device["touched"], device["index"] == rank + 1);
    }
  }
  const Finished merged =
      command({"merge", scratch_ / "out.0-of-2.jsonl", scratch_ / "out.1-of-2.jsonl", "--manifest",
               manifest_, "-o", scratch_ / "out.jsonl"});
  EXPECT_THAT(merged.err, testing::HasSubstr("4 done, 0 failed"));
}

}  // namespace
}  // namespace pinna::test
