#pragma once

#include <gmock/gmock.h>

#include <cstdlib>

#include "pinna/pinna.hpp"
#include "sim/sim.hpp"
#include "support/files.hpp"
#include "support/speech.hpp"
#include "support/together.hpp"

namespace pinna::test {

/// Four simulated devices, which must hold nothing at the end.
class Simulated : public testing::Test {
 protected:
  void SetUp() override { sim::reset(); }
  void TearDown() override {
    for (int device = 0; device < 4; ++device) {
      EXPECT_EQ(sim::report(device).live_bytes, 0) << device;
    }
  }

  static std::vector<int> touched() {
    std::vector<int> devices;
    for (int device = 0; device < 4; ++device) {
      if (sim::report(device).touched) devices.push_back(device);
    }
    return devices;
  }
};

/// For the small random models.
class SimulatedCheckpoints : public Simulated {
 protected:
  void SetUp() override {
    Simulated::SetUp();
    if (!exists(random_checkpoint("done"))) {
      GTEST_SKIP() << "this build has no PINNA_REFERENCE_PYTHON";
    }
  }

  /// Of different lengths, up to `longest` samples of the sample.
  static std::vector<Samples> clips(std::size_t count, std::size_t longest) {
    std::vector<Samples> all(count, sample_audio(1 + static_cast<int>(longest / 100000)));
    for (std::size_t i = 0; i < count; ++i)
      all[i].values.resize(longest - (i * longest / 2 / count));
    return all;
  }
};

class SimulatedGraphs : public SimulatedCheckpoints {
 protected:
  void SetUp() override {
    SimulatedCheckpoints::SetUp();
#if !__has_include(<ATen/core/GraphImplInterface.h>)
    GTEST_SKIP() << "this LibTorch captures on CUDA only";
#endif
  }
};

/// The parameter is a family. Tests that run a model hundreds of times take a small random one,
/// or the stock one too where the variable PINNA_TEST_STOCK_MODELS is set.
class SimulatedModel : public Simulated, public testing::WithParamInterface<std::string> {
 protected:
  static ModelOptions stock(const std::string& device) {
    return {.model = GetParam() == "whisper" ? kWhisper : kWav2Vec2,
            .device = device,
            .precision = Precision::f32};
  }

  static ModelOptions quick(const std::string& device, int batch_size = 8) {
    ModelOptions options = stock(device);
    options.batch_size = batch_size;
    const auto small =
        random_checkpoint(GetParam() == "whisper" ? "whisper_short" : "wav2vec2_base");
    if (std::getenv("PINNA_TEST_STOCK_MODELS") == nullptr && exists(small)) options.model = small;
    return options;
  }

  /// The text of each of `count` copies of the first two seconds of the sample.
  std::vector<std::string> hear(Transcriber& transcriber, std::size_t count = 1) const {
    return transcribe_together(transcriber, std::vector(count, clip_));
  }

  [[nodiscard]] auto all_right() const {
    Transcriber cpu(quick("cpu"));
    const std::string text = hear(cpu).front();
    EXPECT_NE(text, "");
    return testing::Each(text);
  }

  static std::size_t largest_batch(const Transcriber& transcriber) {
    return transcriber.statistics().replicas.at(0).batch_sizes.rbegin()->first;
  }

  Samples clip_ = [] {
    Samples audio = sample_audio();
    audio.values.resize(32000);
    return audio;
  }();
};

}  // namespace pinna::test
