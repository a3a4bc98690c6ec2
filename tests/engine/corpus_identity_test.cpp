// A job never takes one recording, row or file for another.

#include "support/errors.hpp"
#include "support/fake_corpus.hpp"

namespace pinna::test {
namespace {

using CorpusIdentity = FakeCorpus;

TEST_F(CorpusIdentity, AFolderMayMoveButAnotherWithItsNamesIsRefused) {
  for (const bool is_listed : {false, true}) {
    const std::string base = concat(is_listed, '/');
    const auto use = [&](const std::string& folder) {
      batch_.manifest =
          is_listed ? scratch_.write(base + folder + "/m.txt", "a.wav") : scratch_ / base / folder;
    };
    batch_.output = scratch_ / base / "out.jsonl";
    record(base + "monday/a.wav", 1);
    record(base + "tuesday/a.wav", 2);
    use("monday");
    run();
    use("tuesday");
    EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::invalid_argument, "another recording"));
    fs::rename(scratch_ / base / "monday", scratch_ / base / "moved");
    use("moved");
    EXPECT_EQ(run().earlier, 1);
    EXPECT_EQ(rows().at(0)["text"], "1");
  }
}

TEST_F(CorpusIdentity, RowsWithOneKeyEachKeepTheirOwnFields) {
  record("a.wav", 1);
  batch_.manifest = scratch_.write("m.csv", "path,who\na.wav,x\na.wav,y\na.wav,z\n");
  const std::string clean = clean_results();
  for (const std::string& line : split(clean, '\n')) {
    scratch_.write("out.jsonl", line + '\n');
    run();
    EXPECT_EQ(read_file(batch_.output), clean);
  }
  EXPECT_EQ(rows().at(2)["who"], "z");
}

TEST_F(CorpusIdentity, ResultsAreNotTheirOwnManifest) {
  list_numbers(1);
  run();
  const std::string results = read_file(batch_.output);
  batch_.manifest = scratch_ / "." / "out.jsonl";
  EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::invalid_argument, "is the manifest"));
  EXPECT_EQ(read_file(batch_.output), results);
}

TEST_F(CorpusIdentity, AStaleStateDoesNotClaimAnotherFile) {
  using namespace std::string_literals;
  list_numbers(1);
  run();
  for (const std::string& content : {"my notes"s, R"({"id":"mine"})"s, "a\0b\n"s}) {
    scratch_.write("out.jsonl", content);
    EXPECT_THAT([&] { run(); }, fails_with(ErrorCode::invalid_argument, "not a result"));
    EXPECT_EQ(read_file(batch_.output), content);
  }
}

TEST_F(CorpusIdentity, ALocaleOnlyStandsInForDetection) {
  record("a.wav", 1);
  batch_.manifest = scratch_.write("m.tsv", "path\tlocale\na.wav\tde\n");
  run();
  EXPECT_EQ(rows().at(0)["language"], "en");
  fs::remove(batch_.output);
  options_.language = "auto";
  run();
  EXPECT_EQ(rows().at(0)["language"], "de");
}

TEST(Rank, OfAProcessThatNoSrunStartedIsTheWholeJob) {
  const std::array job{Variable("SLURM_PROCID", "0"), Variable("SLURM_NTASKS", "4")};
  for (const auto& [id, count] : {std::pair("", 1), {"4294967290", 1}, {"batch", 1}, {"0", 4}}) {
    const Variable step("SLURM_STEP_ID", id);
    EXPECT_EQ(rank_from_environment().shard.count, count) << id;
  }
}

}  // namespace
}  // namespace pinna::test
