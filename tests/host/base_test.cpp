#include <gtest/gtest.h>

#include "base/file.hpp"
#include "base/host.hpp"
#include "base/json_file.hpp"
#include "base/line_reader.hpp"
#include "base/log.hpp"
#include "pinna/formats.hpp"
#include "pinna/messages.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/log_lines.hpp"

namespace pinna::test {
namespace {

TEST(Log, ReachesOnlyTheHandlerAndFromItsLevelOn) {
  testing::internal::CaptureStderr();
  log(LogLevel::warning, "nobody listens");
  std::vector<std::string> seen;
  set_log_handler([&](LogLevel, std::string_view message) { seen.emplace_back(message); },
                  LogLevel::info);
  log(LogLevel::debug, "detail");
  log(LogLevel::info, "batch {} of ", 8);
  set_log_handler({});
  EXPECT_THAT(seen, testing::ElementsAre("batch {} of 8"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(JsonFile, RefusesNestingThatWouldOverflowTheStack) {
  const Scratch scratch;
  const auto path = scratch.write(
      "a.json", R"({"a":{"b":)" + std::string(200000, '[') + std::string(200000, ']') + "}}");
  EXPECT_THAT([&] { return JsonFile(path).section("a"); },
              fails_with(ErrorCode::bad_model, "32 levels"));
}

TEST(WriteAtomically, LeavesNothingBehindWhenItFails) {
  const Scratch scratch;
  scratch.write("taken/inside", "");
  EXPECT_THAT([&] { write_atomically(scratch / "taken", "new"); },
              fails_with(ErrorCode::io, "taken"));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
  write_atomically(scratch.write("file", "old"), "new");
  EXPECT_EQ(read_file(scratch / "file"), "new");
}

TEST(LineReader, SaysThatAGzippedFileIsCutShortWhereverItIs) {
  const Scratch scratch;
  const auto count_lines = [](const fs::path& path) {
    int count = 0;
    for (LineReader lines(path, ErrorCode::io); lines.next();) ++count;
    return count;
  };
  for (const int count : {20, 30000}) {
    gzFile file = gzopen((scratch / "whole.gz").c_str(), "wb");
    for (int line = 0; line < count; ++line) gzputs(file, concat(line, '\n').c_str());
    gzclose(file);
    EXPECT_EQ(count_lines(scratch / "whole.gz"), count);
    const std::string bytes = read_file(scratch / "whole.gz");
    for (std::size_t kept = 0; kept < bytes.size();
         kept += 1 + ((bytes.size() - kept) * count / 200000)) {
      EXPECT_THAT([&] { count_lines(scratch.write("cut.gz", bytes.substr(0, kept))); },
                  fails_with(ErrorCode::io, "cut.gz is cut short"))
          << kept;
    }
  }
}

TEST(LineReader, GivesUpOnALineThatNeverEnds) {
  LineReader lines("/dev/zero", ErrorCode::io);
  lines.cut_lines_after(100);
  EXPECT_THAT([&] { lines.next(); }, fails_with(ErrorCode::io, "limit"));
}

TEST(UsableCores, AreSharedByTheRanksOfOneMachine) {
  const Variable ranks("LOCAL_WORLD_SIZE", "4");
  for (const auto& [rank, usable, own] : {std::tuple("1", 10, 3), {"2", 10, 2}, {"3", 2, 1}}) {
    const Variable local("LOCAL_RANK", rank);
    EXPECT_EQ(own_cores(usable), own);
  }
}

TEST(UsableCores, HonoursTheQuotaOfAParentControlGroup) {
  const Scratch root;
  root.write("proc/self/cgroup", "0::/jobs/mine\n");
  root.write("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  EXPECT_EQ(usable_cores(root.path()), usable_cores(root / "no-control-groups"));
  root.write("sys/fs/cgroup/jobs/cpu.max", "50000 100000\n");
  EXPECT_EQ(usable_cores(root.path()), 1);
}

TEST(HostMemory, IsWithinTheContainersLimitWithCachedFilesCountedAsFree) {
  const Scratch root;
  root.write("proc/meminfo", "MemTotal: 8000 kB\nMemFree: 1 kB\nMemAvailable: 4000 kB\n");
  root.write("proc/self/cgroup", "0::/job\n");
  root.write("sys/fs/cgroup/job/memory.max", "max\n");
  EXPECT_THAT(host_memory(root.path()), testing::FieldsAre(4096000, 8192000));
  root.write("sys/fs/cgroup/job/memory.max", "1000\n");
  root.write("sys/fs/cgroup/job/memory.current", "900\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 600\ninactive_file 200\nactive_file 100\n");
  EXPECT_THAT(host_memory(root.path()), testing::FieldsAre(400, 1000));
}

TEST(HostMemory, IsWithinAGroupsThrottleAndTheAddressSpace) {
  const Scratch root;
  root.write("proc/meminfo", "MemTotal: 8000 kB\nMemAvailable: 4000 kB\n");
  root.write("proc/self/cgroup", "0::/job\n");
  root.write("sys/fs/cgroup/job/memory.current", "100\n");
  for (const auto& [most, high] : {std::pair("max", "700"), {"900", "700"}, {"700", "max"}}) {
    root.write("sys/fs/cgroup/job/memory.max", most);
    root.write("sys/fs/cgroup/job/memory.high", high);
    EXPECT_THAT(host_memory(root.path()), testing::FieldsAre(600, 700));
  }
  root.write("proc/self/limits", "Max address space  1524  unlimited  bytes\n");
  root.write("proc/self/status", "VmSize: 1 kB\n");
  EXPECT_EQ(host_memory(root.path()).free, 500);
}

TEST(HostMemory, CountsTheCacheOfChildGroupsUnderVersion1) {
  const Scratch root;
  root.write("proc/meminfo", "MemTotal: 8000 kB\nMemAvailable: 4000 kB\n");
  root.write("proc/self/cgroup", "4:memory:/job\n");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1000\n");
  root.write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "900\n");
  root.write("sys/fs/cgroup/memory/job/memory.stat",
             "inactive_file 0\nactive_file 0\ntotal_inactive_file 200\ntotal_active_file 100\n");
  EXPECT_THAT(host_memory(root.path()), testing::FieldsAre(400, 1000));
}

TEST(Log, WritesControlCharactersOut) {
  const LogLines lines(LogLevel::warning);
  log(LogLevel::warning, "é\n\x1b[2J\xC2\x9B.wav");
  EXPECT_THAT(lines.with(), testing::ElementsAre(R"(é\n\x1b[2J\x9b.wav)"));
}

TEST(Messages, NameOnlyWhatIsNear) {
  const std::vector<std::string> known{"batch", "serve", "--beam-size"};
  EXPECT_EQ(nearest_name("bacth", known), "batch");
  EXPECT_EQ(did_you_mean("--beam_szie", known), "; did you mean --beam-size?");
  EXPECT_EQ(did_you_mean("talk", known), "");
}

TEST(Json, RefusesANumberThatNoIntegerHolds) {
  EXPECT_EQ(nlohmann::json(16000.0).get<int>(), 16000);
  EXPECT_THROW(nlohmann::json(3e19).get<std::int64_t>(), nlohmann::json::out_of_range);
  EXPECT_THROW(nlohmann::json(-1.5).get<std::size_t>(), nlohmann::json::out_of_range);
}

}  // namespace
}  // namespace pinna::test
