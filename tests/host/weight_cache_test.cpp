#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "packing/packer.hpp"
#include "support/files.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

using kernels::Bits;
using packing::CacheFolder;

class WeightCache : public testing::Test {
 protected:
  struct Load {
    std::string bytes;
    int made = 0;  // Of its two matrices.
  };

  Load load(const CacheFolder& folder, std::string_view part = "encoder") {
    const std::array files{std::make_shared<const File>(checkpoint_, O_RDONLY)};
    packing::CachedPart cached(cpu_, folder, part, files);
    Load result;
    for (const std::size_t outputs : {70, 200}) {
      const kernels::WeightSource source{
          outputs, kInputs, [&](std::size_t first, std::size_t rows, float* out) {
            for (std::size_t i = first * kInputs; i < (first + rows) * kInputs; ++i) {
              *out++ = factor_ * static_cast<float>(i * i % 101);
            }
          }};
      const auto weights = cached.next(source, {source, bits_}, [&] {
        ++result.made;
        while_packing_();
        return kernels::PackedWeights(cpu_, source, bits_);
      });
      result.bytes.append(weights.data.get(), weights.data.get() + weights.bytes());
    }
    cached.save();
    return result;
  }

  Load load() { return load({scratch_ / "cache", 1 << 20}); }

  // Loads as if the checkpoint had last changed long ago, so that its checksum is remembered.
  Load load_later() {
    // The file system's clock must also have moved on, or the next edit would keep the file's
    // ctime.
    const auto tick = [&] { return last_write_time(scratch_.write("tick", "a")); };
    const auto before = tick();
    EXPECT_TRUE(eventually([&] { return tick() > before; }));
    return load({scratch_ / "cache", 1 << 20, [] { return std::time(nullptr) + 60; }});
  }

  [[nodiscard]] std::vector<fs::path> part_files() const {
    std::vector<fs::path> files;
    for (const auto& entry : fs::directory_iterator(scratch_ / "cache")) {
      if (entry.file_size() > 1000) files.push_back(entry.path());
    }
    return files;
  }

  static constexpr std::size_t kInputs = 100;
  Scratch scratch_;
  fs::path checkpoint_ = scratch_.write("model.safetensors", std::string(600000, 'a'));
  kernels::Cpu cpu_{kernels::chosen_isa(), 2};
  std::function<void()> while_packing_ = [] {};
  float factor_ = 1;
  Bits bits_ = Bits::eight;
};

TEST_F(WeightCache, ASecondLoadPacksNothingAlsoFromACopyOfTheCheckpoint) {
  const Load first = load();
  EXPECT_EQ(first.made, 2);
  EXPECT_THAT(load(), testing::FieldsAre(first.bytes, 0));
  checkpoint_ = scratch_.write("copy.safetensors", read_file(checkpoint_));
  EXPECT_THAT(load(), testing::FieldsAre(first.bytes, 0));
}

TEST_F(WeightCache, OneByteOfTheCheckpointCountsThoughItsSizeAndDateStay) {
  load();
  EXPECT_EQ(load_later().made, 0);
  const auto date = last_write_time(checkpoint_);
  std::fstream(checkpoint_, std::ios::in | std::ios::out).seekp(345678).put('b');
  last_write_time(checkpoint_, date);
  EXPECT_EQ(load().made, 2);
}

TEST_F(WeightCache, AnEditThroughAMappingCountsOnADiskAndInMemory) {
  constexpr std::size_t kBytes = 4096;
  const File on_disk(checkpoint_, O_RDWR);
  const int descriptor = memfd_create("checkpoint", 0);
  const File in_memory(descriptor, "checkpoint");
  close(descriptor);
  in_memory.write(std::string(kBytes, 'a'));
  std::map<fs::path, char*> mappings;
  for (const File* file : {&on_disk, &in_memory}) {
    void* start = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor(), 0);
    ASSERT_NE(start, MAP_FAILED);
    *(mappings["/proc/self/fd/" + std::to_string(file->descriptor())] = static_cast<char*>(start)) =
        'b';
  }
  for (const auto& [path, bytes] : mappings) {
    checkpoint_ = path;
    load_later();
    EXPECT_EQ(load().made, 0);
    *bytes = 'c';
    EXPECT_EQ(load().made, 2);
    munmap(bytes, kBytes);
  }
}

TEST_F(WeightCache, KeepsNothingThatWasPackedWhileTheCheckpointChanged) {
  const auto put = [&](char byte) { std::fstream(checkpoint_).put(byte); };
  while_packing_ = [&] { put('b'); };
  load();
  while_packing_ = [] {};
  put('a');
  EXPECT_EQ(load().made, 2);
}

TEST_F(WeightCache, ASecondUserOfASharedFolderReadsAddsAndMends) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can be two users";
  const auto made_by_another = [&](std::string_view part) {
    EXPECT_EQ(seteuid(65534), 0);
    const std::shared_ptr<void> afterwards(nullptr, [](void*) { EXPECT_EQ(seteuid(0), 0); });
    return load({scratch_ / "cache", 1 << 20}, part).made;
  };
  create_directory(scratch_ / "cache");
  for (const fs::path& path : {scratch_.path(), checkpoint_, scratch_ / "cache"}) {
    permissions(path, fs::perms::all | fs::perms::sticky_bit);
  }
  const mode_t before = umask(077);
  load();
  const fs::path first = part_files().at(0);
  scratch_.write("cache/.pinna-unfinished", "");
  EXPECT_EQ(made_by_another("encoder"), 0);
  EXPECT_EQ(made_by_another("decoder"), 2);
  EXPECT_EQ(made_by_another("decoder"), 0);
  resize_file(first, 10);
  EXPECT_EQ(made_by_another("encoder"), 2);
  EXPECT_EQ(made_by_another("encoder"), 0);
  umask(before);
}

TEST_F(WeightCache, OtherMatricesFromTheSameCheckpointAreNotMistakenForIt) {
  load();
  factor_ = 2;
  EXPECT_EQ(load().made, 2);
  bits_ = Bits::four;
  EXPECT_EQ(load().made, 2);
  EXPECT_EQ(load({scratch_ / "cache", 1 << 20}, "decoder").made, 2);
}

TEST_F(WeightCache, DamageCostsOnlyTimeAndIsMended) {
  const Load right = load();
  const fs::path file = part_files().at(0);
  const std::string whole = read_file(file);
  const auto flipped = [&](std::size_t at) {
    std::string bytes = whole;
    bytes[at] ^= 1;
    return bytes;
  };
  for (const std::string& damaged :
       {flipped(0), flipped(70), flipped(5000), flipped(whole.size() - 1), whole.substr(0, 20000),
        whole.substr(0, 10), std::string(), std::string(whole.size(), '\0')}) {
    scratch_.write(file, damaged);
    EXPECT_THAT(load(), testing::FieldsAre(right.bytes, testing::Gt(0)));
    EXPECT_TRUE(read_file(file) == whole);
  }
}

TEST_F(WeightCache, AFolderThatCannotBeWrittenCostsOnlyTime) {
  const Load right = load();
  EXPECT_THAT(load({checkpoint_ / "below a file", 1 << 20}), testing::FieldsAre(right.bytes, 2));

  const File busy(scratch_ / "cache", O_RDONLY);
  ASSERT_TRUE(busy.lock(/*wait=*/false));
  load({scratch_ / "cache", 1 << 20}, "decoder");
  EXPECT_THAT(part_files(), testing::SizeIs(1));

  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{1000, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const Load limited = load({scratch_ / "other", 1 << 20});
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_TRUE(limited.bytes == right.bytes);
}

TEST_F(WeightCache, KeepsWhatWasUsedLastWithinItsSizeAndTouchesNothingElse) {
  const fs::path foreign = scratch_.write("cache/notes.txt", "mine");
  const std::size_t size = load().bytes.size();
  const CacheFolder two(scratch_ / "cache", 5 * size / 2);
  load(two, "decoder");
  for (const auto& entry : fs::directory_iterator(scratch_ / "cache")) {
    const auto age = std::chrono::hours(entry.path() == foreign ? 2 : 1);
    last_write_time(entry.path(), entry.last_write_time() - age);
  }
  EXPECT_EQ(load(two, "encoder").made, 0);
  load(two, "language model");
  EXPECT_THAT(part_files(), testing::SizeIs(2));
  EXPECT_EQ(load(two, "encoder").made, 0);
  EXPECT_TRUE(exists(foreign));

  load({scratch_ / "cache", size / 2}, "too large");
  EXPECT_THAT(part_files(), testing::SizeIs(2));
}

TEST_F(WeightCache, IsNamedByTheOptionThenByTheVariablesOrIsOff) {
  const auto fills = [&](const std::string& name, const fs::path& expected) {
    if (const auto folder = CacheFolder::named(name, 1 << 20)) load(*folder);
    return exists(scratch_ / expected);
  };
  const Variable home("XDG_CACHE_HOME", scratch_ / "home");
  const Variable unset("PINNA_WEIGHT_CACHE", "");
  EXPECT_TRUE(fills("", "home/pinna/weights"));
  const Variable chosen("PINNA_WEIGHT_CACHE", scratch_ / "variable");
  EXPECT_TRUE(fills(scratch_ / "option", "option"));
  EXPECT_FALSE(fills("off", "variable"));
  EXPECT_TRUE(fills("", "variable"));
  const Variable off("PINNA_WEIGHT_CACHE", "off");
  EXPECT_FALSE(CacheFolder::named("", 1 << 20));
}

}  // namespace
}  // namespace pinna::test
