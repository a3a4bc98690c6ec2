#include <fcntl.h>
#include <sys/resource.h>

#include <csignal>

#include "support/errors.hpp"
#include "support/failing_sync.hpp"
#include "support/fake_corpus.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

using Corpus = FakeCorpus;

TEST_F(Corpus, WritesALineForEachRowInTheManifestsOrder) {
  record("a.wav", 10, 9);
  scratch_.write("m.jsonl", R"({"id":7,"audio_filepath":"a.wav","text":"said","tags":{"error":[1]}}
{"audio_filepath":"a.wav","offset":6,"duration":2,"language":"de"}
broken
{"audio_filepath":"absent.wav","key":"k"})");
  EXPECT_THAT(run(), testing::FieldsAre(2, 2, 0, 4, 11, testing::_, 0, true, 0));
  const auto lines = rows();
  ASSERT_EQ(lines.size(), 4);
  EXPECT_EQ(lines[0]["id"], 7);
  EXPECT_EQ(lines[0]["text"], "10 11 12 13 14 15 16 17 18");
  EXPECT_EQ(lines[0]["manifest_text"], "said");
  EXPECT_EQ(lines[0]["tags"].dump(), R"({"error":[1]})");
  EXPECT_EQ(lines[0]["precision"], "int8");
  EXPECT_EQ(lines[1]["text"], "16 17");
  EXPECT_EQ(lines[1]["language"], "de");
  EXPECT_EQ(lines[1]["segments"][1]["start"], 1);
  EXPECT_EQ(lines[2]["line"], 3);
  EXPECT_EQ(lines[3]["error"]["code"], "io");
  EXPECT_EQ(lines[3]["manifest_key"], "k");
  EXPECT_THAT(run(), testing::FieldsAre(2, 2, 4, 4, 0, testing::_, 0, true, 0));
}

TEST_F(Corpus, GoesOnFromAnyByteOfTheResults) {
  list_numbers(3);
  const std::string clean = clean_results();
  run();
  for (std::size_t cut = 0; cut <= clean.size(); cut += cut + 40 < clean.size() ? 19 : 1) {
    scratch_.write("out.jsonl", clean.substr(0, cut));
    run();
    ASSERT_EQ(read_file(batch_.output), clean) << cut;
    EXPECT_EQ(windows_, 3 - std::ranges::count(clean.substr(0, cut), '\n'));
  }
  scratch_.write("out.jsonl", std::string(clean).replace(20, 30, 30, '\0'));
  run();
  EXPECT_EQ(read_file(batch_.output), clean) << "after a power cut";
  EXPECT_EQ(windows_, 1);
}

TEST_F(Corpus, ALongRecordingHearsNoFinishedWindowAgain) {
  record("long.wav", 1, 40);
  scratch_.write("m.jsonl", R"({"audio_filepath":"long.wav"})");
  options_.language = "auto";
  for (const bool stops_short : {false, true}) {
    stops_short_ = stops_short;
    const std::string clean = clean_results();
    const int all = windows_;
    fs::remove(batch_.output);
    int heard = 0;
    int runs = 0;
    for (bool finished = false; !finished && runs < 100; ++runs) {
      batch_size_ = 1 + (runs % 3);
      finished = run(4).finished;
      heard += windows_;
      for (const auto& file : fs::directory_iterator(scratch_ / "out.jsonl.state/windows")) {
        File(file.path(), O_WRONLY | O_APPEND).write("\n{\"heard\":{\"beg");
      }
    }
    EXPECT_GT(runs, 2);
    EXPECT_EQ(heard, all);
    EXPECT_EQ(read_file(batch_.output), clean);
    EXPECT_TRUE(is_empty(scratch_ / "out.jsonl.state/windows"));
  }
}

TEST_F(Corpus, SavedWindowsCountOnlyForTheSameAudioAndKeepTheirPrecision) {
  record("long.wav", 1, 20);
  scratch_.write("m.jsonl", R"({"audio_filepath":"long.wav"})");
  batch_size_ = 1;
  run(3);
  precision_ = Precision::f16;
  run();
  EXPECT_EQ(rows().at(0)["precision"], "f16+int8");

  fs::remove(batch_.output);
  run(3);
  record("long.wav", 101, 20);
  run();
  EXPECT_THAT(rows().at(0)["text"].get<std::string>(), testing::StartsWith("101 102 103"));
}

TEST_F(Corpus, OpensVersion1OfTheState) {
  record("long.wav", 1, 8);
  scratch_.write("m.jsonl", "{\"audio_filepath\":\"long.wav\"}\n{\"audio_filepath\":\"gone.wav\"}");
  run();
  const std::string settings = read_file(scratch_ / "out.jsonl.state/job.json");
  scratch_.write("out.jsonl",
                 R"({"file":"gone.wav","text":"kept","precision":"int8","key":"bb3751d64db092d2"})"
                 "\n");
  scratch_.write("out.jsonl.state/job.json", settings);
  scratch_.write(
      "out.jsonl.state/windows/3d21ee69abd94ccd.jsonl",
      R"({"heard":{"track":0,"begin":0,"length":60416,"checksum":3519984073,"language":"en",)"
      R"("settled_language":"en","nbest":[],"segments":[{"start":0,"end":1,"text":"saved",)"
      R"("avg_logprob":-1,"channel":0,"language":"","emotion":"","event":"","words":[)"
      R"({"start":0,"end":1,"text":"saved","probability":1}]}]},"precision":"int8"})");
  run();
  EXPECT_THAT(rows().at(0)["text"].get<std::string>(), testing::StartsWith("saved "));
  EXPECT_EQ(rows().at(1)["text"], "kept");
  scratch_.write("out.jsonl.state/job.json", R"({"version":3,"settings":{}})");
  EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::io, "has version 3"));
}

TEST_F(Corpus, AnOptionThatIsNewerThanTheJobMustKeepItsDefault) {
  list_numbers(1);
  run();
  Json stored = Json::parse(read_file(scratch_ / "out.jsonl.state/job.json"));
  stored["settings"].erase("word_timestamps");
  scratch_.write("out.jsonl.state/job.json", stored.dump());
  EXPECT_TRUE(run().finished);
  options_.word_timestamps = true;
  EXPECT_THAT([&] { run(); },
              fails_with(ErrorCode::invalid_argument, "word_timestamps was false and is true"));
}

TEST_F(Corpus, ASavedWindowMayLackANewerFieldButNotItsSegments) {
  record("long.wav", 1, 20);
  scratch_.write("m.jsonl", R"({"audio_filepath":"long.wav"})");
  batch_size_ = 1;
  const std::string clean = clean_results();
  const int all = windows_;
  for (const std::string field : {"tags", "nbest", "segments"}) {
    fs::remove(batch_.output);
    run(3);
    const fs::path saved = fs::directory_iterator(scratch_ / "out.jsonl.state/windows")->path();
    std::string lines = read_file(saved);
    ASSERT_THAT(lines, testing::HasSubstr(field));
    for (std::size_t at = 0; (at = lines.find(field)) != std::string::npos;) lines[at] = '_';
    scratch_.write(saved, lines);
    run();
    EXPECT_EQ(windows_, field == "segments" ? all : all - 2) << field;
    EXPECT_EQ(read_file(batch_.output), clean);
  }
}

TEST_F(Corpus, AReplacedRecordingFindsItsOwnLanguage) {
  record("long.wav", 1, 20);
  scratch_.write("m.jsonl", R"({"audio_filepath":"long.wav"})");
  options_.language = "auto";
  batch_size_ = 1;
  run(3);
  record("long.wav", 101, 20);
  run();
  EXPECT_EQ(rows().at(0)["language"], "l101");
}

TEST_F(Corpus, AFaultWhileItStopsIsNotSwallowed) {
  list_numbers(8);
  batch_size_ = 1;
  FailingSync sync;
  // The first sync is over by the first report, and the next is the one of winding up.
  std::atomic<bool> has_reported = false;
  batch_.on_progress = [&](const BatchProgress&) { has_reported = true; };
  on_stop_ = [&] {
    EXPECT_TRUE(eventually([&] { return has_reported.load(); }));
    sync.fail(batch_.output);
  };
  EXPECT_THAT([&] { run(3); }, fails_with(ErrorCode::io, "out.jsonl", "Input/output error"));
}

TEST_F(Corpus, ARowKeepsItsWindowsUntilItsResultIsOnTheDisk) {
  record("long.wav", 1, 20);
  scratch_.write("m.jsonl", R"({"audio_filepath":"long.wav"})");
  FailingSync sync;
  sync.fail(batch_.output, /*only_with_content=*/true);
  EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::io, "Input/output error"));
  EXPECT_EQ(rows().size(), 1);
  EXPECT_FALSE(is_empty(scratch_ / "out.jsonl.state/windows"));
}

TEST_F(Corpus, AStopWhileTheResultsArePutInOrderIsNoFault) {
  const auto stop = [](const File& /*file*/) { fail(ErrorCode::cancelled, "stopped"); };
  EXPECT_THAT([&] { replace_file(batch_.output, stop); }, fails_with(ErrorCode::cancelled));
  EXPECT_TRUE(is_empty(scratch_.path()));
}

TEST_F(Corpus, RowsMayBeAddedAnywhereAndRepeated) {
  list_numbers(4);
  run();
  record("5.wav", 5);
  const std::string before = read_file(batch_.manifest);
  scratch_.write("m.jsonl", "{\"audio_filepath\":\"5.wav\"}\n" + before + split(before, '\n')[1]);
  run();
  EXPECT_EQ(windows_, 2);
  EXPECT_EQ(read_file(batch_.output), clean_results());

  scratch_.write("m.jsonl", before);
  EXPECT_EQ(run().done, 4);
  EXPECT_EQ(rows().size(), 6) << "no transcript is ever dropped";
}

TEST_F(Corpus, ALongManifestResumesNearItsEndAndStillFindsRowsAddedAtItsStart) {
  for (const int number : {10, 20, 30}) record(concat(number, ".wav"), number);
  std::string finished;
  for (int row = 0; row < 2600; ++row) finished += concat("absent.wav,\"row\n", row, "\"\n");
  batch_.manifest = scratch_.write("m.csv", "path,id\n" + finished);
  ASSERT_EQ(run().failed, 2600);

  std::string many_at_the_end;
  for (int row = 0; row < 1024; ++row) many_at_the_end += concat("20.wav,", row, '\n');
  scratch_.write("m.csv", "path,id\n10.wav,a\n" + finished + many_at_the_end + "30.wav,b");
  batch_size_ = 1;
  readers_ = 1;
  std::vector<int> order;
  on_admit_ = [&](const auto& admitted) { order.push_back(admitted.back().front()); };
  EXPECT_THAT(run(),
              testing::FieldsAre(1026, 2600, 2600, 3626, testing::_, testing::_, 0, true, 0));
  ASSERT_EQ(order.size(), 1026);
  EXPECT_EQ(order.front(), 20);
  EXPECT_EQ(rows().size(), 3626);
  EXPECT_EQ(rows().front()["text"], "10");

  scratch_.write("m.csv", "path,id\n10.wav,c\n");
  EXPECT_EQ(run().done, 1) << "the manifest ends before the place to resume at";
}

TEST_F(Corpus, FailedRowsAreTriedAgainOnlyOnRequest) {
  list_numbers(3);
  const std::string clean = clean_results();
  fs::remove(scratch_ / "2.wav");
  run();
  record("2.wav", 2);
  EXPECT_EQ(run().failed, 1);
  batch_.retry_failed = true;
  EXPECT_EQ(run().failed, 0);
  EXPECT_EQ(windows_, 1);
  EXPECT_EQ(read_file(batch_.output), clean);
}

TEST_F(Corpus, RefusesOtherSettingsByName) {
  list_numbers(2);
  run();
  model_ = "other";
  options_.beam_size = 2;
  options_.hotwords = {"a"};
  batch_.shard = {1, 2};
  EXPECT_THAT([&] { run(); },
              fails_with(ErrorCode::invalid_argument, "model was fake and is other",
                         "beam_size was 1 and is 2", "hotwords was none and is a list of 1",
                         "shard was \"0/1\""));
  fs::remove(batch_.output);
  EXPECT_TRUE(run().finished);
}

TEST_F(Corpus, RefusesAnOutputThatIsTakenOrHoldsSomethingElse) {
  list_numbers(1);
  {
    const BatchJob first(batch_);
    scratch_.write("out.jsonl", "");
    fs::create_symlink(batch_.output, scratch_ / "link.jsonl");
    batch_.output = scratch_ / "link.jsonl";
    EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::io, "another job"));
  }
  for (const char* content : {"notes", "{\"text\":\"a\"}\n"}) {
    batch_.output = scratch_.write("notes.txt", content);
    EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::invalid_argument, "line 1", "not a result"));
    EXPECT_EQ(read_file(batch_.output), content);
    EXPECT_FALSE(exists(scratch_ / "notes.txt.state"));
  }
}

TEST_F(Corpus, AFullDiskStopsTheJobAndLosesNothing) {
  list_numbers(20);
  const std::string clean = clean_results();
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit limit{};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{clean.size() / 2, limit.rlim_max};
  ::setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::io, "cannot write"));
  ::setrlimit(RLIMIT_FSIZE, &limit);
  EXPECT_GE(run().earlier, 9);
  EXPECT_EQ(read_file(batch_.output), clean);
}

TEST_F(Corpus, ADeadDeviceStopsTheJobRatherThanFailEveryRow) {
  list_numbers(40);
  on_admit_ = [](const auto&) { throw std::runtime_error("the device fell off the bus"); };
  EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::internal, "20 rows in a row", "off the bus"));
  EXPECT_EQ(rows().size(), 20);
}

TEST_F(Corpus, RowsThatADeviceFailedAreDoneOnceItWorksAgain) {
  list_numbers(10);
  batch_size_ = 1;
  int failures = 8;
  on_admit_ = [&](const auto&) {
    if (failures-- > 0) fail(ErrorCode::out_of_memory, "a neighbour has it all");
  };
  EXPECT_EQ(run().failed, 0);
  EXPECT_EQ(read_file(batch_.output), clean_results());
}

TEST_F(Corpus, TakesTheShortestOfASliceFirst) {
  for (const int count : {3, 1, 2}) record(concat(count, ".wav"), 10 * count, count);
  batch_.manifest = scratch_.write("list.txt", "3.wav\n1.wav\n2.wav\n");
  batch_size_ = 1;
  readers_ = 1;
  std::vector<int> order;
  on_admit_ = [&](const auto& admitted) { order.push_back(admitted.back().front()); };
  run();
  EXPECT_THAT(order, testing::ElementsAre(10, 20, 30));
}

TEST_F(Corpus, ShardsMergeToTheSingleRunOrNotAtAll) {
  list_numbers(30);
  const std::string clean = clean_results();
  std::vector<fs::path> shards;
  for (int i = 0; i < 3; ++i) {
    batch_.shard = {i, 3};
    batch_.output = shards.emplace_back(shard_output(scratch_ / "out.jsonl", batch_.shard));
    EXPECT_GT(run().done, 4);
  }
  const fs::path merged = scratch_ / "merged.jsonl";
  const auto merge = [&](const std::vector<fs::path>& parts) {
    return [&, parts] { merge_shards(batch_.manifest, parts, merged); };
  };
  EXPECT_THAT(merge({shards[0], shards[2]}), fails_with(ErrorCode::io, "the shards lack", "line "));
  EXPECT_THAT(merge({shards[0], shards[1], shards[2], shards[1]}),
              fails_with(ErrorCode::io, "more than once"));
  EXPECT_FALSE(exists(merged));
  merge(shards)();
  merge(shards)();
  EXPECT_EQ(read_file(merged), clean);

  fs::remove(batch_.output);
  options_.beam_size = 2;
  run();
  EXPECT_THAT(merge(shards), fails_with(ErrorCode::io, "beam_size was 1 and is 2"));
  batch_ = {batch_.manifest, merged};
  EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::invalid_argument, "beam_size"));
  EXPECT_THAT([&] { merge_shards(batch_.manifest, std::vector{merged}, shards[2]); },
              fails_with(ErrorCode::io, "holds transcripts that the shards lack"));
}

TEST(Rank, ComesFromTorchrunOrSlurm) {
  using Variables = std::vector<std::pair<const char*, const char*>>;
  const auto rank = [](const Variables& variables) {
    std::deque<Variable> set;
    for (const auto& [name, value] : variables) set.emplace_back(name, value);
    const auto [shard, local] = rank_from_environment();
    return concat(shard.index, '/', shard.count, ' ', local.value_or(-1));
  };
  Variables slurm{
      {"SLURM_PROCID", "1"}, {"SLURM_NTASKS", "2"}, {"SLURM_LOCALID", "1"}, {"SLURM_STEP_ID", "0"}};
  EXPECT_EQ(rank(slurm), "1/2 1");
  Variables array{{"SLURM_ARRAY_TASK_ID", "3"},
                  {"SLURM_ARRAY_TASK_COUNT", "4"},
                  {"SLURM_ARRAY_TASK_MIN", "1"},
                  {"SLURM_ARRAY_TASK_MAX", "4"}};
  EXPECT_EQ(rank(array), "2/4 -1");
  slurm.insert(slurm.end(), array.begin(), array.end());
  EXPECT_EQ(rank(slurm), "5/8 1");
  slurm.insert(slurm.end(), {{"RANK", "6"}, {"WORLD_SIZE", "8"}, {"LOCAL_RANK", "2"}});
  EXPECT_EQ(rank(slurm), "22/32 2");
  array.back().second = "9";
  EXPECT_THAT([&] { rank(array); }, fails_with(ErrorCode::invalid_argument, "has gaps"));
  EXPECT_THAT([&] { rank({}); }, fails_with(ErrorCode::invalid_argument, "WORLD_SIZE"));
}

}  // namespace
}  // namespace pinna::test
