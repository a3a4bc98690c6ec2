#include "support/command.hpp"

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

using testing::HasSubstr;

TEST(Command, PrintsTheTranscriptAndNoBarOffATerminal) {
  const Finished run = command({"transcribe", "--model", kWhisper, "-"}, kSample);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(word_errors(sample_text(), run.out), 0) << run.out;
  EXPECT_THAT(run.err, testing::Not(HasSubstr("\r")));
}

// This is what scripts/run prints, and so the first thing that a user sees.
TEST(Command, TheDefaultModelGivesTheSamplesWholeText) {
  const Finished run = command({kSample});
  EXPECT_EQ(word_errors(sample_text(), run.out), 0) << run.out;
  EXPECT_THAT(run.out, testing::StartsWith("Hello"));
}

TEST(Command, ReportsTheTimeOfEachStage) {
  EXPECT_THAT(
      tiny({"--quiet", "--timings", kSample}).err,
      testing::MatchesRegex(
          "pinna: loading .* encoding [0-9.]+ s .1 windows., decoding .* detecting speech .*"));
}

TEST(Command, ABadInputFailsAloneAndInItsPlace) {
  const Scratch scratch;
  const std::string notes = scratch.write("notes.txt", "No sound here.\n");
  const Finished run = tiny({"--format", "jsonl", notes, kSample, "missing.wav"});
  EXPECT_EQ(run.status, 1);
  const auto rows = json_lines(run.out);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0]["file"], notes);
  EXPECT_EQ(rows[0]["error"]["code"], "bad_audio");
  EXPECT_EQ(word_errors(sample_text(), rows[1]["text"]), 0);
  EXPECT_EQ(rows[2]["error"]["code"], "io");
  EXPECT_THAT(run.err, HasSubstr("missing.wav: No such file"));
}

TEST(Command, JsonIsAnObjectOrAnArrayAndTxtKeepsItsLines) {
  EXPECT_TRUE(nlohmann::json::parse(tiny({"--format", "json", "missing.wav"}).out).is_object());
  EXPECT_EQ(nlohmann::json::parse(tiny({"--format", "json", kSample, "missing.wav"}).out).size(),
            2);
  EXPECT_THAT(split(tiny({"missing.wav", kSample}).out, '\n'),
              testing::ElementsAre("", HasSubstr("welcome")));
}

TEST(Command, AWrongCallExitsWithTwoAndNamesTheFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--colour", "--colour"},
      {"", "INPUT"},
      {"--format doc a", "--format"},
      {"--batch-size -1 a", "--batch-size"},
      {"--threads many a", "--threads"},
      {"--precision int3 a", "int3"},
      {"--device gpu a", "gpu"},
      {"--language xx a", "xx"},
      {"--config none.json a", "none.json"},
      {"- -", "only once"},
      {"--format srt,txt a", "--output-dir"},
      {"--format srt a b", "--output-dir"},
      {"--max-lines 1 a", "srt and vtt"},
      {"--format vtt --max-line-width 2 a", "max_line_width"},
      {"--hotwords none.txt a", "none.txt"},
      {"--beam-size 99 a", "beam_size"},
      {"--memory-limit lots a", "--memory-limit"},
      {"--memory-limit -1G a", "--memory-limit"}};
  for (const auto& [words, cause] : cases) {
    const Finished run = tiny(split(words));
    EXPECT_EQ(run.status, 2) << words;
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_EQ(run.out, "");
  }
}

TEST(Command, AConfigFileTakesEffectAndTheCommandLineWins) {
  const Scratch scratch;
  const std::string config = scratch.write(
      "config.json",
      "\xEF\xBB\xBF{\"model\": \"openai/whisper-tiny\",\r\n"
      R"("batch_size": 3.0, "threads": 2, "format": "jsonl", "no-timestamps": true, "quiet": false})");
  const Finished run = command({"--threads", "1", "--config", config, kSample});
  EXPECT_THAT(run.err, HasSubstr("batch size 3, threads 1"));
  EXPECT_EQ(json_lines(run.out).at(0)["segments"].size(), 1);
}

TEST(Command, AConfigFileTurnsGraphsOffEitherWay) {
  const Scratch scratch;
  for (const char* content : {R"({"graphs": false})", R"({"no_graphs": true})"}) {
    EXPECT_THAT(tiny({"--config", scratch.write("c.json", content), "missing.wav"}).err,
                HasSubstr("no graphs"));
  }
  EXPECT_THAT(tiny({"--graphs", "--no-graphs", kSample}),
              testing::FieldsAre(2, "", HasSubstr("graphs")));
}

TEST(Command, AWrongConfigFileExitsWithTwoAndNamesTheFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"batch_sise": 3})", "batch_sise"},
      {R"({"batch_size": -1})", "batch-size"},
      {R"({"threads": [1]})", "threads"},
      {R"({"quiet": "no"})", "quiet"},
      {R"({"model": null})", "model"},
      {R"({"batch_size": 1, "batch-size": 2})", "twice"},
      {R"({"config": "a"})", "config"},
      {"[]", "object"},
      {"{\"threads\":" + std::string(400000, '[') + std::string(400000, ']') + "}", "nested"},
      {std::string(2 << 20, ' ') + "{}", "limit of 1 MiB"},
      {"{\n\"threads\": 1,,}", "line 2"}};
  const Scratch scratch;
  for (const auto& [content, cause] : cases) {
    const Finished run = tiny({"--config", scratch.write("c.json", content), kSample});
    EXPECT_EQ(run.status, 2) << content;
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

TEST(Command, InputsWithOneNameGetAnOutputEach) {
  const Scratch scratch;
  std::vector<std::string> words{"--output-dir", scratch / "out", kSample};
  for (const char* name : {"a/talk.mp3", "b/talk.mp3", "b/talk.wav"}) {
    words.push_back(scratch.write(name, read_file(kSample)));
  }
  EXPECT_THAT(tiny(words), testing::FieldsAre(0, "", testing::_));
  for (const char* name : {"sample.txt", "a/talk.mp3.txt", "b/talk.mp3.txt", "talk.wav.txt"}) {
    EXPECT_EQ(word_errors(sample_text(), read_file(scratch / "out" / name)), 0) << name;
  }
}

TEST(Command, NeverOverwritesAnInput) {
  const Scratch scratch;
  const std::string misnamed = scratch.write("talk.txt", read_file(kSample));
  EXPECT_THAT(tiny({"--overwrite", "--output-dir", scratch.path(), misnamed}),
              testing::FieldsAre(1, "", HasSubstr("overwrite")));
  EXPECT_TRUE(read_file(misnamed) == read_file(kSample));
}

TEST(Command, FailsWhenItsOutputCannotBeWritten) {
  EXPECT_THAT(run_program({"sh", "-c", "\"$0\" devices >/dev/full", kCommand}),
              testing::FieldsAre(1, "", HasSubstr("No space left")));
}

TEST(Command, AnAbsentDeviceIsNoReasonToUseTheCpu) {
  EXPECT_THAT(tiny({"--device", "cuda:99", kSample}),
              testing::FieldsAre(1, "", HasSubstr("present are: cpu")));
}

TEST(Command, PullsListsDevicesAndHelps) {
  const std::string folder = split(command({"pull", kWhisper}).out, '\n').at(0);
  EXPECT_TRUE(exists(fs::path(folder) / "model.safetensors"));
  EXPECT_THAT(command({"devices"}), testing::FieldsAre(0, testing::StartsWith("cpu\t"), ""));
  EXPECT_THAT(command({"--help"}), testing::FieldsAre(0, HasSubstr("--batch-size"), ""));
}

TEST(Example, PrintsTimedSegmentsAndTheLibraryNothing) {
  EXPECT_THAT(run_program({PINNA_BINARY_DIR "/bin/transcribe_file", kWhisper, kSample}),
              testing::FieldsAre(0, testing::ContainsRegex("^0[0-9.]* - [0-9.]+  Hello"), ""));
}

}  // namespace
}  // namespace pinna::test
