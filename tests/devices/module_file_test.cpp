#include <ATen/ops/arange.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/full.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/scalar_tensor.h>

#include "base/file.hpp"
#include "devices/fixture.hpp"
#include "pinna/torch.hpp"
#include "support/errors.hpp"

namespace readme {
#include "readme_example.inc"
}

namespace pinna::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;
using testing::Property;

using TorchScript = SimulatedCheckpoints;

fs::path script(const std::string& name) {
  return random_checkpoint("modules") / name;
}

TEST_F(TorchScript, TheReadmesExampleRuns) {
  EXPECT_EQ(readme::energy(at::full({4}, 3.0), "sim:2").item<float>(), 9);
  EXPECT_THAT(touched(), ElementsAre(2));
  const auto scores = readme::score(script("centre.pt"), std::vector{at::ones({3})});
  EXPECT_TRUE(scores.at(0).equal(at::arange(3, at::kFloat)));
}

TEST_F(TorchScript, TakesAndReturnsSeveralTensorsAndKeepsAnErrorsCause) {
  for (const char* device : {"cpu", "sim:2"}) {
    BatchedModule module = load_torchscript(script("scaler.pt"), {.device = device});
    std::vector items(5, Item{at::ones({30}), at::scalar_tensor(1)});
    items[2][0] = items[2][0].neg();
    for (const auto& [index, outputs, error] : module.run_each(items)) {
      if (index == 2) {
        EXPECT_THAT(
            error, Optional(AllOf(
                       Property(&Error::code, ErrorCode::invalid_argument),
                       Property(&Error::what, testing::ContainsRegex("^[^\n]*a value is negative")),
                       Property(&Error::what, testing::Not(HasSubstr("a fault"))))));
        continue;
      }
      ASSERT_EQ(outputs.size(), 2);
      EXPECT_TRUE(outputs[0].equal(at::full({30}, 3.0)));  // With no dropout.
      EXPECT_EQ(outputs[1].item<float>(), 30);
    }
    EXPECT_THAT([&] { return module.run(std::vector{at::ones({3})}); },
                fails_with(ErrorCode::invalid_argument, "shift"));
  }
  EXPECT_THAT(touched(), ElementsAre(2));
}

TEST_F(TorchScript, IsPaddedOnlyWhereItAsksAndRunsOnAnotherDeviceThanItsTraces) {
  const std::vector inputs{at::ones({2}), at::ones({4}), at::ones({2})};
  BatchedModule exact = load_torchscript(script("centre.pt"), {.device = "sim:2"});
  EXPECT_TRUE(exact.run(inputs).at(0).equal(at::arange(2, at::kFloat)));
  EXPECT_THAT(exact.statistics().replicas.at(0).batch_sizes,
              ElementsAre(testing::Pair(1, 1), testing::Pair(2, 1)));

  BatchedModule padded = load_torchscript(
      script("centre.pt"),
      {.device = "sim:2", .inputs = {{.padding = 1}}, .outputs = {{.length = std::identity()}}});
  EXPECT_TRUE(padded.run(inputs).at(0).equal(at::arange(2, at::kFloat)));
  EXPECT_THAT(padded.statistics().replicas.at(0).batch_sizes, ElementsAre(testing::Pair(3, 1)));
}

TEST_F(TorchScript, ATracedRecurrentModelGivesPythonsOutput) {
  std::string bytes = read_file(script("packed.f32"));
  const at::Tensor right = at::from_blob(bytes.data(), {3, 4});
  for (const char* device : {"cpu", "sim:2"}) {
    BatchedModule module = load_torchscript(
        script("packed.pt"), {.device = device, .inputs = {{}}, .outputs = {{std::identity()}}});
    std::vector<Item> items;
    for (const int steps : {3, 7, 1})
      items.push_back({at::ones({steps, 4}), at::scalar_tensor(steps, at::kLong)});
    const ItemResult result = module.run_each(items).at(0);
    ASSERT_FALSE(result.error) << result.error.value_or(Error({}, "")).what();
    EXPECT_TRUE(result.outputs.at(0).allclose(right, 0, 1e-5));
    EXPECT_EQ(module.statistics().replicas.at(0).failed_batches, 0);
  }
}

TEST_F(TorchScript, ThatAsksWhereItRunsIsToldTheTruth) {
  for (const auto& [device, sum] : {std::pair("cpu", 2), {"sim:2", 3}}) {
    BatchedModule module = load_torchscript(script("where.pt"), {.device = device});
    EXPECT_EQ(module.run(std::vector{at::ones({1})}).at(0).item<float>(), sum);
  }
}

TEST_F(TorchScript, NamesALackOfMemoryAsSuch) {
  BatchedModule module = load_torchscript(script("centre.pt"), {.device = "sim:2"});
  sim::set_capacity(2, 50000);  // For the input alone.
  EXPECT_THAT([&] { return module.run(std::vector{at::ones({10000})}); },
              fails_with(ErrorCode::out_of_memory, "out of memory on sim:2"));
}

TEST_F(TorchScript, AFileOfAnotherKindIsNamedForWhatItIs) {
  const Scratch scratch;
  const std::string whole = read_file(script("centre.pt"));
  EXPECT_THAT([&] { return load_torchscript(scratch / "absent.pt"); },
              fails_with(ErrorCode::io, "absent.pt"));
  for (const auto& [file, cause] :
       {std::pair(script("weights.pt"), "torch.save"),
        {script("rated.pt"), "argument rate has the type int"},
        {scratch.write("text.pt", "version https://git-lfs"), "not a PyTorch archive"},
        {scratch.write("cut.pt", whole.substr(0, whole.size() / 2)), "cut short"}}) {
    EXPECT_THAT([&] { return load_torchscript(file, {.device = "cpu"}); },
                fails_with(ErrorCode::bad_model, cause));
  }
  EXPECT_THAT([&] { return load_exported(script("centre.pt")); },
              fails_with(ErrorCode::bad_model, "load_torchscript"));
  EXPECT_THAT(touched(), testing::IsEmpty());
}

class Exported : public Simulated {
 protected:
  void SetUp() override {
    Simulated::SetUp();
    if (!exists(file("fixed.pt2"))) GTEST_SKIP() << "scripts/check-all exported makes its files";
  }

  static fs::path file(const std::string& name) {
    return fs::path(PINNA_BINARY_DIR) / "tests/exported" / name;
  }
};

TEST_F(Exported, APackageOfAFixedShapeTakesAnyNumberOfItems) {
  BatchedModule module = load_exported(
      file("fixed.pt2"), {.batch_size = 3, .fixed_batch = true, .inputs = {{.length = 4}}});
  for (const auto& [index, outputs, error] :
       module.run_each(std::vector(7, Item{at::ones({3}), at::scalar_tensor(2)}))) {
    ASSERT_EQ(outputs.size(), 2);
    EXPECT_EQ(outputs[0].sum().item<float>(), 11);
    EXPECT_EQ(outputs[1].item<float>(), 3);
  }
  EXPECT_THAT(touched(), testing::IsEmpty());  // "auto" has taken the package's device.
}

TEST_F(Exported, APackageForOneItemOrForAnyNumberNeedsNoOptions) {
  for (const char* name : {"single.pt2", "dynamic.pt2"}) {
    BatchedModule module = load_exported(file(name));
    for (const std::size_t count : {1, 9, 1}) {
      for (const ItemResult& result :
           module.run_each(std::vector(count, Item{at::ones({4}), at::scalar_tensor(2)}))) {
        ASSERT_EQ(result.outputs.size(), 2) << name;
        EXPECT_TRUE(result.outputs[0].equal(at::full({4}, 3.0)));
      }
    }
  }
}

TEST_F(Exported, APackageKeepsNothingOfTheItemsThatItRefuses) {
  BatchedModule module = load_exported(file("dynamic.pt2"), {.batch_size = 1});
  const std::vector items(10, Item{at::ones({10 << 20}), at::scalar_tensor(2)});
  const auto held = [&] { return module.statistics().memory.at(0).allocated_bytes; };
  const std::size_t before = held();
  EXPECT_TRUE(module.run_each(items).at(0).error);
  EXPECT_LT(held(), before + (5 * items[0][0].nbytes()));
}

TEST_F(Exported, ALoneItemsErrorIsItsOwn) {
  for (const char* name : {"single.pt2", "dynamic.pt2"}) {
    const std::vector<Item> wrong{{at::ones({5}), at::scalar_tensor(2)}};
    EXPECT_THAT(load_exported(file(name)).run_each(wrong).at(0).error,
                Optional(Property(&Error::what, HasSubstr("but got: 5"))));
  }
}

TEST_F(Exported, APackageNamesALackOfMemoryAsSuch) {
  BatchedModule module = load_exported(file("cube.pt2"));
  EXPECT_THAT([&] { return module.run(std::vector{at::ones({100000})}); },
              fails_with(ErrorCode::out_of_memory));
  EXPECT_EQ(module.run(std::vector{at::ones({3})}).at(0).sum().item<float>(), 27);
}

TEST_F(Exported, APackageRefusesWhatItWasNotCompiledFor) {
  BatchedModule module = load_exported(file("fixed.pt2"), {.batch_size = 3, .fixed_batch = true});
  const auto results =
      module.run_each(std::vector<Item>{{at::ones({2}), at::scalar_tensor(2)},
                                        {at::ones({4}, at::kDouble), at::scalar_tensor(2)},
                                        {at::ones({4})}});
  for (std::size_t i = 0; const char* cause : {"dim", "dtype", "takes 2 inputs"}) {
    EXPECT_THAT(results.at(i++).error, Optional(Property(&Error::what, HasSubstr(cause))));
  }
  EXPECT_THAT([&] { return load_exported(file("fixed.pt2"), {.device = "sim:2"}); },
              fails_with(ErrorCode::invalid_argument, "compiled for cpu"));
  EXPECT_THAT([&] { return load_exported(file("uncompiled.pt2")); },
              fails_with(ErrorCode::bad_model, "aoti_compile_and_package"));
  EXPECT_THAT([&] { return load_torchscript(file("fixed.pt2")); },
              fails_with(ErrorCode::bad_model, "load_exported"));
}

class ExportedWav2Vec2 : public Exported {
 protected:
  void SetUp() override {
    Exported::SetUp();
    if (!exists(file("clips.f32")))
      GTEST_SKIP() << "it needs scripts/check-all exported and shared/data";
    clips_ = rows_of("clips.f32");
    logits_ = rows_of("logits.f32");
  }

  static std::vector<at::Tensor> rows_of(const std::string& name) {
    std::string bytes = read_file(file(name));
    return at::from_blob(bytes.data(), {50, std::ssize(bytes) / 50 / 4}).clone().unbind();
  }

  void expect_pythons_logits(BatchedModule& module) const {
    const std::vector<at::Tensor> outputs = module.run(clips_);
    float worst = 0;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const at::Tensor right = logits_[i].view_as(outputs[i]);
      worst = std::max(worst, outputs[i].sub(right).abs().max().item<float>());
      EXPECT_TRUE(outputs[i].argmax(1).equal(right.argmax(1))) << i;
    }
    RecordProperty("largest_difference", std::to_string(worst));
    EXPECT_LT(worst, 0.02);
  }

  std::vector<at::Tensor> clips_;
  std::vector<at::Tensor> logits_;
};

TEST_F(ExportedWav2Vec2, GivesPythonsOutputsFromTorchScript) {
  BatchedModule module = load_torchscript(file("wav2vec2.pt"), {.device = "cpu"});
  expect_pythons_logits(module);
}

TEST_F(ExportedWav2Vec2, GivesPythonsOutputsFromAPackage) {
  BatchedModule module = load_exported(file("wav2vec2.pt2"), {.batch_size = 7});  // And then one.
  expect_pythons_logits(module);
}

TEST_F(ExportedWav2Vec2, FinishesOnADeviceWithRoomForThreeClips) {
  BatchedModule module = load_torchscript(file("wav2vec2.pt"), {.device = "sim:2"});
  std::ignore = module.run(std::span(clips_).first(3));
  sim::set_capacity(2, sim::report(2).peak_bytes);
  expect_pythons_logits(module);
  EXPECT_GT(sim::report(2).out_of_memory, 0);
  EXPECT_EQ(module.statistics().replicas.at(0).batch_sizes.rbegin()->first, 3);
  EXPECT_THAT(touched(), ElementsAre(2));
}

}  // namespace
}  // namespace pinna::test
