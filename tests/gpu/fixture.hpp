#pragma once

#include <ATen/Context.h>
#include <gmock/gmock.h>

#include <cmath>

#include "pinna/pinna.hpp"
#include "support/files.hpp"
#include "support/together.hpp"

namespace pinna::test {

inline auto families() {
  return testing::Values("whisper_short", "wav2vec2_base", "parakeet_tdt", "parakeet_ctc",
                         "sensevoice", "canary", "qwen3_asr");
}

/// The parameter is a family's random checkpoint.
class Cuda : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (count_ == 0) GTEST_SKIP() << "there is no CUDA device";
    if (!exists(random_checkpoint("gpt2"))) {
      GTEST_SKIP() << "this build has no PINNA_REFERENCE_PYTHON";
    }
  }

  [[nodiscard]] std::vector<int> contexts() const {
    std::vector<int> devices;
    for (c10::DeviceIndex i = 0; i < count_; ++i) {
      if (at::detail::getCUDAHooks().hasPrimaryContext(i)) devices.push_back(i);
    }
    return devices;
  }

  static ModelOptions on(const std::string& device, Precision precision = Precision::f32,
                         int batch_size = 8) {
    return {.model = random_checkpoint(GetParam()),
            .device = device,
            .precision = precision,
            .batch_size = batch_size};
  }

  // Of two lengths, so that batches are padded.
  static std::vector<Samples> noise(std::size_t count) {
    std::vector<Samples> clips(count);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t t = 0; t < 16000 * (1 + (i % 2)); ++t) {
        clips[i].values.push_back(std::sin(static_cast<float>(t * t % 977)));
      }
    }
    return clips;
  }

  static std::vector<std::string> hear(Transcriber& transcriber, std::size_t count) {
    return transcribe_together(transcriber, noise(count));
  }

  c10::DeviceIndex count_ = at::detail::getCUDAHooks().deviceCount();
  std::string last_ = "cuda:" + std::to_string(count_ - 1);
};

using CudaDevice = Cuda;  // For the tests that need no family.

}  // namespace pinna::test
