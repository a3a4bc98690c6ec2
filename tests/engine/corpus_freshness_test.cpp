// A job keeps no result that is stale or partial without saying so.

#include <random>

#include "corpus/audio_checksums.hpp"
#include "corpus/settings.hpp"
#include "support/errors.hpp"
#include "support/fake_corpus.hpp"

namespace pinna::test {
namespace {

class Freshness : public FakeCorpus {
 protected:
  // Each change gets a time of its own, however coarse the file system's clock is.
  void touch(const std::string& name) {
    fs::last_write_time(scratch_ / name, now_ += std::chrono::seconds(1));
  }

  void replace(const std::string& name, int first, int count = 1) {
    record(name, first, count);
    touch(name);
  }

  // As an edit that no resume can see without reading the file.
  void replace_unseen(const std::string& name, int first) const {
    const auto time = fs::last_write_time(scratch_ / name);
    record(name, first);
    fs::last_write_time(scratch_ / name, time);
  }

  void cut_short(const std::string& name, int first) {
    const std::string whole = numbered_wav(count_from(first, 4));
    scratch_.write(name, whole.substr(0, whole.size() - (whole.size() / 2)));
    touch(name);
  }

  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> all;
    for (const Json& row : rows()) all.push_back(row.value("text", "failed"));
    return all;
  }

  fs::file_time_type now_ = fs::file_time_type::clock::now();
};

TEST_F(Freshness, AfterAnyChangesTheResultsAreThoseOfANewJob) {
  constexpr int kRows = 6;
  list_numbers(kRows);
  std::mt19937 dice(1);
  for (int round = 0; round < 12; ++round) {
    const std::string name = concat(1 + (dice() % kRows), ".wav");
    switch (dice() % 4) {
      case 0:
        touch(name);
        break;
      case 1:
        cut_short(name, 20 + round);
        break;
      case 2:
        fs::remove(scratch_ / "out.jsonl.state/stamps");
        [[fallthrough]];
      default:
        replace(name, 40 + round);
    }
    batch_.retry_failed = dice() % 2 == 0;
    run();
    ASSERT_EQ(read_file(batch_.output), clean_results()) << round;
  }
}

TEST_F(Freshness, AnEditOfOneByteAnywhereIsSeen) {
  record("a.wav", 1, 3);
  batch_.manifest = scratch_.write("m.txt", "a.wav");
  run();
  std::string bytes = read_file(scratch_ / "a.wav");
  bytes[bytes.size() / 8 * 3] ^= 1;
  scratch_.write("a.wav", bytes);
  touch("a.wav");
  EXPECT_EQ(run().earlier, 0);
}

TEST_F(Freshness, OnlyARecordingWhoseSizeOrTimeHasChangedIsRead) {
  list_numbers(3);
  run();
  touch("2.wav");
  fs::remove(scratch_ / "3.wav");
  EXPECT_EQ(run().earlier, 3);
  replace_unseen("1.wav", 7);
  replace_unseen("2.wav", 8);
  run();
  EXPECT_THAT(texts(), testing::ElementsAre("1", "2", "3"));
}

TEST_F(Freshness, ARowWithASampledMarkIsDoneAgainIfItsFileIsTouchedInPlace) {
  record("a/1.wav", 1);
  batch_.manifest = scratch_ / "a";
  run();
  Json old = rows().at(0);
  old["audio_mark"] = corpus::sampled_checksum(scratch_ / "a/1.wav");
  scratch_.write("out.jsonl", old.dump() + '\n');
  fs::copy(scratch_ / "a", batch_.manifest = scratch_ / "copy");
  touch("copy/1.wav");
  EXPECT_EQ(run().earlier, 1);
  touch("copy/1.wav");
  EXPECT_EQ(run().earlier, 0);
}

TEST_F(Freshness, AReplacedLineIsKeptAndARowOutlivesAMomentsEmptyFile) {
  list_numbers(1);
  run();
  const std::string first = read_file(batch_.output);
  scratch_.write("1.wav", "");
  EXPECT_EQ(run().failed, 1);
  EXPECT_EQ(read_file(scratch_ / "out.jsonl.state/replaced.jsonl"), first);
  EXPECT_EQ(run().earlier, 1);
  replace("1.wav", 1);
  run();
  EXPECT_EQ(read_file(batch_.output), first);
}

TEST_F(Freshness, AMergedJobKnowsItsRecordings) {
  list_numbers(4);
  const std::vector shards{scratch_ / "0.jsonl", scratch_ / "1.jsonl"};
  const auto run_shards = [&] {
    for (int i = 0; i < 2; ++i) {
      batch_ = {batch_.manifest, shards[i], {i, 2}};
      run();
    }
    batch_ = {batch_.manifest, scratch_ / "out.jsonl"};
    return merge_shards(batch_.manifest, shards, batch_.output);
  };
  run_shards();
  cut_short("2.wav", 5);
  EXPECT_EQ(run_shards().incomplete, 1);
  replace_unseen("1.wav", 9);
  replace("3.wav", 8);
  run();
  EXPECT_THAT(texts(), testing::ElementsAre("1", "5 6", "8", "4"));

  EXPECT_THAT([&] { merge_shards(batch_.manifest, shards, batch_.output); },
              fails_with(ErrorCode::io, "that the shards lack"))
      << "they are stale";
  run_shards();
  std::string corrected = read_file(batch_.output);
  corrected.insert(corrected.find(R"("text":"4")"), R"("mine":"four",)");
  scratch_.write("out.jsonl", corrected);
  EXPECT_THAT(run_shards, fails_with(ErrorCode::io, "that the shards lack"));
  EXPECT_EQ(read_file(batch_.output), corrected);
}

TEST_F(Freshness, AnIncompleteRowIsRetriedOnRequestAndOutlivesAFailure) {
  list_numbers(2);
  cut_short("2.wav", 5);
  EXPECT_EQ(run().incomplete, 1);
  EXPECT_EQ(rows().at(1)["complete"], false);
  EXPECT_EQ(rows().at(1)["gaps"].dump(), R"([{"end":4.0,"reason":"unreadable","start":2.0}])");
  EXPECT_EQ(run().incomplete, 1);
  EXPECT_EQ(windows_, 0);
  batch_.retry_failed = true;
  EXPECT_EQ(run().earlier, 1);
  EXPECT_EQ(rows().size(), 2);
  fs::remove(scratch_ / "2.wav");
  EXPECT_EQ(run().incomplete, 1);
  EXPECT_THAT(texts(), testing::ElementsAre("1", "5 6"));
}

TEST_F(Freshness, ResultsTellTheirSettingsWithoutTheirState) {
  list_numbers(1);
  run();
  const std::string english = read_file(batch_.output);
  fs::remove_all(scratch_ / "out.jsonl.state");
  list_numbers(2);
  options_.language = "de";
  const auto refuses = fails_with(ErrorCode::invalid_argument, "another model or other options");
  EXPECT_THAT([&] { run(); }, refuses);
  fs::remove(batch_.output);
  run();
  scratch_.write("out.jsonl", english);
  EXPECT_THAT([&] { run(); }, refuses) << "with the state of another job";
  fs::remove_all(scratch_ / "out.jsonl.state");
  options_.language = "en";
  EXPECT_EQ(run().earlier, 1);

  Json unmarked = rows().at(0);
  unmarked.erase("settings_mark");
  scratch_.write("out.jsonl", unmarked.dump() + '\n');
  fs::remove_all(scratch_ / "out.jsonl.state");
  EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::invalid_argument, "has lost its state"));
}

// Stored results hold these, so a change here would refuse or repeat users' jobs.
TEST_F(Freshness, MarksNeverChange) {
  list_numbers(1);
  run();
  EXPECT_EQ(rows().at(0)["settings_mark"], "e0ec8212");
  const ManifestRow row{.path = scratch_.write("digits", "123456789")};
  EXPECT_EQ(corpus::AudioChecksums().of(row, {}).mark, "00000009cbf43926");
}

TEST(Settings, TellAnotherSampleOfASpeakerFromRounding) {
  const auto with = [](float x, float y) {
    return corpus::Settings{{"voices", {{"Ann", std::vector(1, std::vector{x, y})}}}};
  };
  EXPECT_EQ(corpus::differences(with(1, 0), with(0.999F, 0.045F)), "");
  EXPECT_EQ(corpus::differences(with(1, 0), with(0.8F, 0.6F)), "the sample of Ann is another");
  EXPECT_EQ(corpus::differences(corpus::Settings::object(), with(1, 0)), "");
}

TEST(Settings, CompareAModelsTuningOnlyIfTheJobRecordedIt) {
  const corpus::Settings tuned{{"model_tuning", "1234"}};
  EXPECT_NE(corpus::differences({{"model_tuning", nullptr}}, tuned), "");
  EXPECT_EQ(corpus::differences(corpus::Settings::object(), tuned), "");
}

TEST_F(Freshness, StartAndEndChooseThePartUnlessTheFileIsCut) {
  record("long.wav", 10, 6);
  record("clip.wav", 20, 2);
  batch_.manifest = scratch_.write(
      "m.csv", "path,start,end\nlong.wav,1,3\nclip.wav,1,3\nclip.wav,60,62.5\nclip.wav,60,70\n");
  run();
  EXPECT_THAT(texts(), testing::ElementsAre("11 12", "20 21", "20 21", "failed"));
}

TEST_F(Freshness, AJobThatLeftTimesAsideGoesOnOnlyWithClipsThatAreCut) {
  record("a.wav", 10, 2);
  const auto begin_and_resume = [&](const std::string& table) {
    fs::remove(batch_.output);
    batch_.manifest = scratch_.write("m.csv", table);
    batch_.reading.use_start_end = false;
    run();
    batch_.reading.use_start_end.reset();
    return run().earlier;
  };
  EXPECT_EQ(begin_and_resume("path,start,end\na.wav,5,7\n"), 1);
  EXPECT_THAT([&] { begin_and_resume("path,start,end\na.wav,5,7\na.wav,0,0.5\n"); },
              fails_with(ErrorCode::invalid_argument, "begun with whole files"));
  begin_and_resume("id,path,start,end\n1,a.wav,5,7\n");
  scratch_.write("m.csv", "id,path,start,end\n1,a.wav,5,7\n2,a.wav,0,0.5\n");
  EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::invalid_argument, "begun with whole files"));
  EXPECT_EQ(begin_and_resume("path,start,end\na.wav,,\n"), 1);
  scratch_.write("m.csv", "path,start,end\na.wav,,\na.wav,1,2\n");
  run();
  EXPECT_THAT(texts(), testing::ElementsAre("10 11", "11"));
}

}  // namespace
}  // namespace pinna::test
