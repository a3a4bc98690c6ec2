#include <gmock/gmock.h>
#include <openssl/sha.h>

#include <iomanip>

#include "base/file.hpp"
#include "base/strings.hpp"
#include "pinna/hub.hpp"
#include "pinna/transcriber.hpp"
#include "support/fake_hub.hpp"
#include "support/files.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

std::string sha256(const std::string& bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  std::string text;
  for (const int byte : digest) text += concat(std::hex, std::setfill('0'), std::setw(2), byte);
  return text;
}

TEST(LateDownload, CallsTheTranscribersCopyOfTheCallbackOnTheThreadThatNeedsTheWeights) {
  FakeHub hub;
  {
    const std::scoped_lock lock(hub.mutex);
    hub.files.clear();
    for (const auto& file : fs::directory_iterator(kSmallCtc)) {
      const std::string content = read_file(file);
      hub.files[file.path().filename()] = {content, sha256(content)};
    }
  }
  const Scratch cache;
  const std::array<Variable, 3> variables{
      {{"no_proxy", "127.0.0.1"}, {"HF_ENDPOINT", hub.url()}, {"HF_HUB_CACHE", cache.path()}}};
  auto threads = std::make_shared<std::map<std::string, std::thread::id>>();
  {
    Transcriber transcriber({.model = "owner/model",
                             .preload = {Part::decoder},
                             .on_download = [threads](const DownloadProgress& now) {
                               (*threads)[now.file] = std::this_thread::get_id();
                             }});
    EXPECT_FALSE(threads->contains("model.safetensors"));
    EXPECT_GT(transcriber.transcribe(kSample).duration, 0);
    EXPECT_EQ((*threads)["model.safetensors"], std::this_thread::get_id());
  }
  EXPECT_EQ(threads.use_count(), 1);
}

// Each folder of `hub_` is a model on the hub.
class Pull : public testing::Test {
 protected:
  Pull() {
    set_file_fetcher([&](const HubFile& file) -> std::optional<std::string> {
      if (!exists(hub_ / file.model / file.name)) return std::nullopt;
      const std::string commit(40, 'c');
      const fs::path entry = "models--owner--" + fs::path(file.model).filename().string();
      cache_.write(entry / "snapshots" / commit / file.name,
                   read_file(hub_ / file.model / file.name));
      return std::string(commit);
    });
    create_directory(hub_ / "owner");
  }
  ~Pull() override { set_file_fetcher({}); }

  Scratch hub_;
  Scratch cache_;
  Variable cache_variable_{"HF_HUB_CACHE", cache_.path()};
};

TEST_F(Pull, TellsASpeakerModelByItsFilesAndNotByItsName) {
  for (const char* name : {"owner/segmentation-tuned", "owner/campplus-tuned"}) {
    fs::copy(kSmallCtc, hub_ / name);
    hub_.write(fs::path(name) / "pytorch_model.bin", "");
    EXPECT_TRUE(exists(pull(name) / "model.safetensors"));
  }
  hub_.write("owner/segmentation/pytorch_model.bin", "");
  EXPECT_TRUE(exists(pull("owner/segmentation") / "pytorch_model.bin"));
}

TEST_F(Pull, BringsAnAdapterWithItsOwnSettingsAndItsBase) {
  fs::copy(kSmallCtc, hub_ / "owner/base");
  hub_.write("owner/tuned/adapter_config.json",
             R"({"peft_type": "LORA", "base_model_name_or_path": "owner/base"})");
  hub_.write("owner/tuned/adapter_model.bin", "");
  hub_.write("owner/tuned/processor_config.json", "{}");
  const fs::path adapter = pull("owner/tuned");
  EXPECT_TRUE(exists(adapter / "adapter_model.bin") && exists(adapter / "processor_config.json"));
  const Variable offline("HF_HUB_OFFLINE", "1");
  EXPECT_EQ(pull("owner/tuned"), adapter);
  EXPECT_TRUE(exists(pull("owner/base") / "model.safetensors"));
}

}  // namespace
}  // namespace pinna::test
