#include <gmock/gmock.h>

#include "base/file.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

class Preloaded : public testing::Test {
 protected:
  Finished run(const std::vector<std::string>& words) {
    std::vector<std::string> all{"env", kPreloadSimulator, "PINNA_SIM_DEVICES=3",
                                 "PINNA_SIM_MEMORY=300M,1G,600M",
                                 "PINNA_SIM_REPORT=" + report_.string()};
    all.insert(all.end(), words.begin(), words.end());
    return run_program(all);
  }

  [[nodiscard]] std::vector<bool> touched() const {
    std::vector<bool> devices;
    for (const auto& device : nlohmann::json::parse(read_file(report_))) {
      EXPECT_EQ(device.at("reserved_bytes"), 0);
      devices.push_back(device.at("touched"));
    }
    return devices;
  }

  Scratch scratch_;
  fs::path report_ = scratch_ / "report.json";
};

TEST_F(Preloaded, TheCommandPicksTheDeviceWithMostFreeMemoryAndSaysSo) {
  const Finished finished = run({kCommand, "--model", kWhisper, "--memory-limit", "0.5G", kSample});
  EXPECT_EQ(word_errors(sample_text(), finished.out), 0);
  EXPECT_THAT(finished.err, testing::ContainsRegex("chose sim:1.*memory limit 512 MiB"));
  EXPECT_THAT(touched(), testing::ElementsAre(false, true, false));
}

TEST_F(Preloaded, TheCommandPlacesThePartsApart) {
  const Finished finished = run({kCommand, "--model", kWhisper, "--encoder-device", "cpu",
                                 "--decoder-device", "sim:2", kSample});
  EXPECT_EQ(word_errors(sample_text(), finished.out), 0);
  EXPECT_THAT(touched(), testing::ElementsAre(false, false, true));
}

TEST_F(Preloaded, TheCommandListsFreeMemory) {
  EXPECT_THAT(run({kCommand, "devices"}).out,
              testing::HasSubstr("sim:2\tsim device\t600 of 600 MiB free\n"));
  EXPECT_THAT(touched(), testing::Each(false));
}

TEST_F(Preloaded, TheCommandChecksEveryDeviceAndNamesOneThatFails) {
  const Finished sound = run({kCommand, "devices", "--check"});
  EXPECT_EQ(sound.status, 0) << sound.out;
  for (const char* line : {"cpu\tpassed\tattention in int8", "sim:0\tpassed\tKV cache in f32",
                           "sim:2\tpassed\tother devices\tno context on sim:0, sim:1\n"}) {
    EXPECT_THAT(sound.out, testing::HasSubstr(line));
  }
  const Finished broken =
      run({"PINNA_SIM_BREAK=1:20", kCommand, "devices", "--check", "--device", "sim:1"});
  EXPECT_EQ(broken.status, 1);
  EXPECT_THAT(broken.out, testing::ContainsRegex("sim:1\tFAILED\tattention.*fallen off the bus"));
}

TEST(Command, SaysWhyAGpuIsUnusedUnlessTheCpuWasAskedFor) {
  const Variable driver("LD_LIBRARY_PATH", PINNA_BINARY_DIR "/tests/fake_nvml");
  const auto says_why = testing::HasSubstr("the Tesla T4 is unused, because");
  EXPECT_THAT(command({"devices"}).err, says_why);
  EXPECT_THAT(tiny({"missing.wav"}).err, says_why);
  EXPECT_THAT(tiny({"--device", "cuda:0", kSample}).err, says_why);
  EXPECT_THAT(tiny({"--device", "cpu", "missing.wav"}).err, testing::Not(says_why));
}

TEST_F(Preloaded, TheFrameClassifierRuns) {
  EXPECT_EQ(run({PINNA_BINARY_DIR "/bin/frame_classifier", "sim:2"}).out, "LLL\nHHLLLL\n");
  EXPECT_THAT(touched(), testing::ElementsAre(false, false, true));
}

}  // namespace
}  // namespace pinna::test
