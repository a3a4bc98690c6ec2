// The device promises on real CUDA devices. CTest gives each test a process, and so fresh contexts.

#include <ATen/ops/empty.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/randn.h>

#include <thread>

#include "device/cuda.hpp"
#include "gpu/fixture.hpp"
#include "nn/replays.hpp"
#include "pinna/torch.hpp"
#include "support/errors.hpp"
#include "support/log_lines.hpp"
#include "support/same_words.hpp"

namespace pinna::test {
namespace {

TEST_P(Cuda, TheCpuAndChoosingADeviceCreateNoContext) {
  Transcriber transcriber(on("cpu"));
  hear(transcriber, 2);
  EXPECT_GT(list_devices().at(1).free_bytes.value_or(0), 0);
  EXPECT_THAT(Transcriber({.model = on("").model, .preload = {}}).options().device,
              testing::StartsWith("cuda:"));
  EXPECT_THAT(contexts(), testing::IsEmpty());
}

TEST_P(Cuda, OnlyTheModelsDeviceGetsAContextAndTheTextIsTheCpus) {
  Transcriber cpu(on("cpu"));
  std::jthread([&] {
    Transcriber gpu(on(last_));
    EXPECT_EQ(hear(gpu, 4), hear(cpu, 4));
  }).join();
  EXPECT_THAT(contexts(), testing::ElementsAre(count_ - 1));
}

// The control for the test above.
TEST_F(CudaDevice, AnUnguardedCallDoesCreateAContextOnDeviceZero) {
  EXPECT_THAT(contexts(), testing::IsEmpty());
  std::jthread([] { at::ones({1}, at::Device("cuda")); }).join();
  EXPECT_THAT(contexts(), testing::ElementsAre(0));
}

TEST_P(Cuda, MemoryIsFlatInSixteenBitsAndComesBackAtUnload) {
  for (const Precision precision : {Precision::f16, Precision::bf16}) {
    if (precision == Precision::bf16 && device::cuda_gpu(count_ - 1).capability < 80) {
      EXPECT_THAT([&] { return Transcriber(on(last_, precision)); },
                  fails_with(ErrorCode::invalid_argument, "bf16 needs"));
      continue;
    }
    Transcriber transcriber(on(last_, precision, 4));
    const auto memory = [&] { return transcriber.statistics().memory.at(0); };
    EXPECT_THAT(hear(transcriber, 20), testing::Each(testing::Ne("")));
    const std::size_t peak = memory().peak_bytes;
    hear(transcriber, 100);
    EXPECT_LE(memory().peak_bytes, peak + (peak / 50));
    const std::size_t loaded = memory().allocated_bytes;
    transcriber.unload(Part::encoder);
    EXPECT_LT(memory().allocated_bytes, loaded);
  }
}

TEST_P(Cuda, GraphsAreCapturedAndGiveTheEagerText) {
  const LogLines warnings(LogLevel::warning);
  ModelOptions options = on(last_);
  Transcriber replayed(options);
  options.no_graphs = true;
  Transcriber eager(options);
  EXPECT_EQ(hear(replayed, 20), hear(eager, 20));
  EXPECT_THAT(warnings.with(), testing::IsEmpty());
}

TEST_P(Cuda, ALanguageModelChoosesAsOnTheCpu) {
  const auto transcribe_on = [](const std::string& device) {
    ModelOptions options = on(device);
    options.lm = random_checkpoint("gpt2");
    Transcriber transcriber(options);
    return hear(transcriber, 2);
  };
  EXPECT_EQ(transcribe_on(last_), transcribe_on("cpu"));
}

TEST_P(Cuda, BeamsAndWordTimesAreTheCpus) {
  const auto words_on = [](const std::string& device) {
    const Transcript transcript =
        Transcriber(on(device))
            .transcribe(
                noise(2).back(),
                {.word_timestamps = true, .vad = false, .safeguards = false, .beam_size = 3});
    return words_in(transcript);
  };
  const std::vector<Word> words = words_on(last_);
  EXPECT_FALSE(words.empty());
  expect_same_words(words, words_on("cpu"));
}

TEST_P(Cuda, AStagedRunAndAnEncodedFileGiveTheSameText) {
  Transcriber plain(on(last_));
  const std::vector<std::string> right = hear(plain, 3);
  ModelOptions options = on(last_);
  options.staged = true;
  Transcriber staged(options);
  EXPECT_EQ(hear(staged, 3), right);
  const Scratch scratch;
  plain.encode(noise(1).front(), scratch / "encoded", {.vad = false});
  EXPECT_EQ(
      plain.decode(scratch / "encoded", {.timestamps = false, .vad = false, .safeguards = false})
          .text,
      right.front());
  EXPECT_THAT(contexts(), testing::ElementsAre(count_ - 1));
}

TEST_P(Cuda, PartsAndReplicasKeepToTheirOwnDevices) {
  if (count_ < 3) GTEST_SKIP() << "it needs three devices";
  Transcriber cpu(on("cpu"));
  const std::vector<std::string> right = hear(cpu, 12);
  for (const auto& [encoder, decoder] :
       {std::pair("cuda:1", "cuda:2"), {"cpu", "cuda:2"}, {"cuda:1", "cpu"}}) {
    ModelOptions options = on("auto");
    options.encoder_device = encoder;
    options.decoder_device = decoder;
    Transcriber apart(options);
    EXPECT_EQ(hear(apart, 12), right) << encoder << ' ' << decoder;
    apart.move(Part::encoder, Device::parse("cuda:2"));
    EXPECT_EQ(hear(apart, 1).front(), right.front());
  }
  Transcriber replicas(on("cuda:1,cuda:2", Precision::f32, 2));
  EXPECT_EQ(hear(replicas, 12), right);
  EXPECT_THAT(contexts(), testing::ElementsAre(1, 2));
}

// LibTorch 2.13 frees a stream's cuBLAS workspace together with any graph of that stream.
TEST_F(CudaDevice, AGraphOutlivesAnotherOfItsStream) {
  const DeviceScope scope(Device::parse(last_), Stream::own);
  const at::Tensor state = scope.upload(at::ones({8, 8}));
  const auto square = [&] { state.copy_(state.mm(state)); };
  square();
  auto first = device::capture(scope, nullptr, square);
  const auto second = device::capture(scope, nullptr, square);
  first.reset();
  scope.release_cache();
  second->replay();
  EXPECT_EQ(scope.download(state)[0][0].item<float>(), 512);
}

TEST_F(CudaDevice, TheHostProgramDrawsRandomNumbersDuringACapture) {
  const DeviceScope scope(Device::parse(last_), Stream::own);
  const at::Tensor state = scope.upload(at::ones({8}));
  const auto graph = device::capture(scope, nullptr, [&] {
    state.add_(1);
    std::jthread([&] {
      const DeviceScope beside(scope.device(), Stream::own);
      EXPECT_NO_THROW(at::randn({8}, scope.torch_device()));
    }).join();
  });
}

TEST_F(CudaDevice, ATorchScriptFileKeepsToItsDevice) {
  BatchedModule module =
      load_torchscript(random_checkpoint("modules/centre.pt"), {.device = last_});
  EXPECT_EQ(module.run(std::vector(20, at::ones({4}))).back().sum().item<float>(), 6);
  const auto spectrum_on = [](const std::string& device) {
    return load_torchscript(random_checkpoint("modules/spectrum.pt"), {.device = device})
        .run(std::vector(2, at::ones({64}).cumsum(0)))
        .back();
  };
  EXPECT_TRUE(spectrum_on(last_).allclose(spectrum_on("cpu"), 1e-3, 1e-3));
  EXPECT_THAT(contexts(), testing::ElementsAre(count_ - 1));
}

TEST_F(CudaDevice, ItsSelfTestPasses) {
  for (const DeviceCheck& check : check_device(Device::parse(last_))) {
    EXPECT_TRUE(check.passed) << check.name << ": " << check.detail;
  }
}

TEST_F(CudaDevice, RealOutOfMemoryShrinksTheBatch) {
  const auto third = static_cast<std::int64_t>(list_devices().back().free_bytes.value_or(0) / 3);
  BatchedModule hungry(
      [third](const DeviceScope&) {
        return [third](const DeviceScope&, const Batch& batch) {
          at::empty({batch.values.size(0), third}, batch.values.options().dtype(at::kByte));
          return batch;
        };
      },
      {.device = last_, .batch_size = 16});
  EXPECT_EQ(hungry.run(std::vector(16, at::ones({5}))).size(), 16);
  EXPECT_EQ(hungry.statistics().replicas.at(0).batch_sizes.rbegin()->first, 2);
}

INSTANTIATE_TEST_SUITE_P(With, Cuda, families(),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace pinna::test
