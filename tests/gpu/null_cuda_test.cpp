// What only the null CUDA runtime can show: broken rules, counts, and injected faults. Every test
// of its program also fails on a violation.

#include "null_cuda/null_cuda.hpp"
#include "gpu/traffic.hpp"

#include <ATen/ops/_scaled_dot_product_cudnn_attention.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/randn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device/cuda.hpp"
#include "device/graph.hpp"
#include "gpu/fixture.hpp"
#include "pinna/torch.hpp"
#include "support/errors.hpp"
#include "support/log_lines.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class NoViolation : public testing::Environment {
  void TearDown() override { EXPECT_THAT(null_cuda::report().violations, IsEmpty()); }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): GoogleTest's main is used as it is.
[[maybe_unused]] const auto* const kNoViolation =
    testing::AddGlobalTestEnvironment(new NoViolation);

class NullCuda : public Cuda {
 protected:
  static null_cuda::Counts counts() { return null_cuda::report().counts; }

  static void expect_no_slow_path() {
    EXPECT_GT(counts().launches, 0);
    EXPECT_EQ(counts().plans, 0);
    EXPECT_EQ(counts().misaligned_products, 0);
    EXPECT_EQ(counts().pageable_copies, 0);
  }

  static void forget_faults() {
    EXPECT_THAT(null_cuda::report().violations, IsEmpty());
    null_cuda::reset();
  }
};

using NullCudaDevice = NullCuda;

// The control for all the others.
TEST_F(NullCudaDevice, TheRuntimeNoticesWhatItIsThereToFind) {
  const DeviceScope scope(Device::parse(last_), Stream::own);
  const auto half = at::dtype(at::kHalf).device(scope.torch_device());
  at::Tensor odd = at::ones({3, 3}, half);
  EXPECT_EQ(scope.download(odd.mm(odd))[0][0].item<float>(), 3);
  EXPECT_EQ(counts().misaligned_products, 1);
  EXPECT_EQ(counts().pageable_copies, 1);
  EXPECT_EQ(counts().launches, 2);
  EXPECT_GE(counts().bytes_moved, 4 * odd.nbytes());

  const auto graph = device::capture(scope, nullptr, [&] { odd.add_(1); });
  odd.reset();
  graph->replay();
  EXPECT_THROW(device::capture(scope, nullptr, [&] { scope.torch_stream().synchronize(); }),
               c10::Error);
  EXPECT_THAT(null_cuda::report().violations,
              ElementsAre(HasSubstr("freed tensor"), HasSubstr("Synchronize during a capture")));
  null_cuda::reset();
}

TEST_F(NullCudaDevice, TheRuntimeCountsCudnnsPlansForAttention) {
  if (device::cuda_gpu(0).capability < 80) GTEST_SKIP() << "cuDNN has no attention there";
  const DeviceScope scope(Device::parse(last_));
  const at::Tensor heads = scope.upload(at::ones({1, 2, 64, 64}, at::kHalf));
  std::ignore = at::_scaled_dot_product_cudnn_attention(heads, heads, heads, {}, false);
  EXPECT_GT(counts().plans, 0);
}

TEST_P(NullCuda, NothingIsCompiledMisalignedOrPageable) {
  ModelOptions options = on(last_, Precision::f16);
  options.lm = random_checkpoint("gpt2");
  Transcriber rescored(options);
  hear(rescored, 3);
  Transcriber plain(on(last_, Precision::f16));
  transcribe_together(plain, noise(3), {.word_timestamps = true});
  const Scratch scratch;
  plain.encode(noise(1).front(), scratch / "encoded", {.vad = false});
  expect_no_slow_path();
}

TEST_F(NullCudaDevice, StockModelsGiveTheSamplesWordsInSixteenBits) {
  for (const char* model : {kWhisper, kWav2Vec2}) {
    Transcriber transcriber({.model = model, .device = last_});
    EXPECT_GT(transcriber.options().batch_size, 8);
    EXPECT_LE(word_errors(sample_text(), transcriber.transcribe(kSample).text), 1) << model;
  }
  expect_no_slow_path();
}

TEST_F(NullCudaDevice, ALiveStreamGivesTheSamplesWords) {
  Transcriber transcriber({.model = kWhisper, .device = last_});
  LiveStream stream = transcriber.live_from(kSample, {.language = "en"}, {.step = 3});
  std::string text;
  while (const auto event = stream.next_event()) {
    if (event->type == LiveEvent::Type::segment) text += event->segment.text + ' ';
  }
  EXPECT_LE(word_errors(sample_text(), text), 1) << text;
  EXPECT_THAT(contexts(), ElementsAre(count_ - 1));
}

TEST_F(NullCudaDevice, TheSpeakerModelsFindTheCpusTurns) {
  for (const std::string& folder : {std::string(), random_checkpoint("speakers").string()}) {
    const auto turns_on = [&](const std::string& device) {
      return Transcriber({.model = kNoSpeechModel,
                          .device = device,
                          .precision = Precision::f32,
                          .speaker_model = folder,
                          .segmentation_model = folder})
          .submit_speakers(conversation("AB"))
          .get()
          .turns;
    };
    EXPECT_THAT(turns_on(last_),
                testing::AllOf(turns_on("cpu"), testing::Optional(testing::Not(IsEmpty()))));
  }
  expect_no_slow_path();
  EXPECT_THAT(contexts(), ElementsAre(count_ - 1));
}

TEST_F(NullCudaDevice, APendingDownloadMayOutliveItsScope) {
  std::optional<PendingDownload> pending;
  {
    const DeviceScope scope(Device::parse(last_), Stream::own);
    pending = scope.start_download(scope.upload(at::ones({8})));
  }
  pending.reset();
  EXPECT_THAT(contexts(), ElementsAre(count_ - 1));
}

// The two halves of a large batch have a cache and graphs each, and more windows make one grow.
TEST_F(NullCudaDevice, WhispersGraphsSurviveTheGrowthOfACache) {
  Transcriber transcriber({.model = random_checkpoint("whisper_short"),
                           .device = last_,
                           .batch_size = 32,
                           .keep_warm = 60});
  for (const std::size_t clips : {10, 17, 30}) hear(transcriber, clips);
  EXPECT_GT(counts().graph_captures, 2);
  EXPECT_EQ(transcriber.statistics().replicas.at(0).failed_batches, 0);
}

TEST_F(NullCudaDevice, ASpoiltCaptureChangesNeitherTheTextNorTheHostsGenerator) {
  const ModelOptions options{.model = random_checkpoint("whisper_short"), .device = last_};
  Transcriber sound(options);
  const std::vector<std::string> right = hear(sound, 2);
  const LogLines warnings(LogLevel::warning);
  null_cuda::spoil_next_capture();
  Transcriber spoilt(options);
  EXPECT_EQ(hear(spoilt, 2), right);
  EXPECT_THAT(warnings.with("without graphs"), testing::SizeIs(1));
  EXPECT_NO_THROW(at::randn({8}, at::Device(last_)));
}

TEST_F(NullCudaDevice, ACaptureOnAFullDeviceFailsCleanly) {
  const DeviceScope scope(Device::parse(last_), Stream::own);
  const at::Tensor state = scope.upload(at::ones({1 << 20}));
  const auto work = [&] { state.copy_(state.add(1)); };
  null_cuda::set_capacity(0);
  EXPECT_THROW(device::capture(scope, nullptr, work), c10::OutOfMemoryError);
  forget_faults();
  device::capture(scope, nullptr, work)->replay();
  EXPECT_EQ(scope.download(state)[0].item<float>(), 2);
}

TEST_F(NullCudaDevice, WhatFitsWithoutGraphsFitsByDefault) {
  const auto fits = [&](std::size_t mebibytes, bool no_graphs) {
    null_cuda::set_capacity(mebibytes << 20U);
    try {
      Transcriber transcriber({.model = kWhisper, .device = last_, .no_graphs = no_graphs});
      Samples clip = sample_audio();
      clip.values.resize(64000);
      return !transcriber.transcribe(clip, {.language = "en", .word_timestamps = true})
                  .text.empty();
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::out_of_memory);
      return false;
    }
  };
  std::size_t least = 100;
  while (least < 300 && !fits(least, true)) least += 10;
  EXPECT_TRUE(fits(least, false)) << least;
}

auto costs_at_most(double launches, double gigabytes) {
  using testing::Gt;
  using testing::Le;
  return testing::Field(&Traffic::total, testing::FieldsAre(testing::AllOf(Gt(0), Le(launches)),
                                                            Le(gigabytes * 1e9), Gt(0)));
}

TEST_F(NullCudaDevice, TheReleasedModelsMoveFewBytesInFewLaunches) {
  if (device::cuda_gpu(0).capability != 90) GTEST_SKIP() << "the counts are for an H100";
  EXPECT_THAT(encoder_traffic(kParakeetTdt, 128, 30), costs_at_most(2500, 237));
  EXPECT_THAT(tdt_step_traffic(128, false), costs_at_most(45, 0.11));
  EXPECT_THAT(encoder_traffic(kTurbo, 32, 30, true), costs_at_most(300, 32 * 3.8));
  EXPECT_THAT(turbo_step_traffic({}), costs_at_most(85, 2.6));
  EXPECT_THAT(turbo_step_traffic({.beam_size = 3, .seconds = 5, .position = 25}),
              costs_at_most(95, 2));
  EXPECT_THAT(turbo_alignment_traffic(100), costs_at_most(130, 0.5));
  EXPECT_EQ(counts().misaligned_products, 0);
}

int exit_status_of(const std::function<int()>& trial) noexcept {
  const int status = trial();
  std::fflush(nullptr);
  return status;
}

// Each trial is a process, because LibTorch makes its handles and workspaces only once.
TEST_P(NullCuda, AnyAllocationMayFail) {
  enum Outcome { kRight, kNothingFailed, kWrong };
  const bool has_lm = std::string_view(GetParam()) == "wav2vec2_base";
  const auto trial = [&](std::size_t failing) {
    const auto transcribe_on = [&](const std::string& device) {
      ModelOptions options = on(device);
      if (has_lm) options.lm = random_checkpoint("gpt2");
      std::optional<Transcriber> transcriber;
      try {
        transcriber.emplace(options);
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::out_of_memory) << error.what();
        transcriber.emplace(options);
      }
      return transcribe_together(*transcriber, noise(2), {.word_timestamps = true});
    };
    null_cuda::fail_allocation(failing);
    EXPECT_EQ(transcribe_on(last_), transcribe_on("cpu"));
    EXPECT_THAT(null_cuda::report(),
                testing::FieldsAre(IsEmpty(), ElementsAre(count_ - 1), testing::_));
    if (HasFailure()) return kWrong;
    return counts().allocations < failing ? kNothingFailed : kRight;
  };
  for (std::size_t failing = 1;; ++failing) {
    const pid_t child = ::fork();
    if (child == 0) std::_Exit(exit_status_of([&] { return trial(failing); }));
    int status = 0;
    ::waitpid(child, &status, 0);
    ASSERT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) <= kNothingFailed) << failing;
    if (WEXITSTATUS(status) == kRight) continue;
    EXPECT_GT(failing, 10);
    break;
  }
}

INSTANTIATE_TEST_SUITE_P(With, NullCuda, families(),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace pinna::test
