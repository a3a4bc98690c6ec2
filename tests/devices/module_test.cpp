#include <ATen/ops/arange.h>
#include <ATen/ops/full.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/scalar_tensor.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <torch/nn/modules/batchnorm.h>

#include <latch>
#include <random>
#include <set>
#include <thread>

#include "devices/fixture.hpp"
#include "pinna/torch.hpp"
#include "support/errors.hpp"
#include "support/log_lines.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;
using testing::Property;

BatchedModule::Forward load_projection(const DeviceScope& scope) {
  const at::Tensor weights = scope.upload(at::arange(256, at::kFloat).view({64, 4}));
  return [weights](const DeviceScope& /*scope*/, const Batch& batch) {
    return Batch{at::linear(batch.values, weights), batch.lengths};
  };
}

std::vector<at::Tensor> sequences(std::size_t count) {
  std::vector<at::Tensor> inputs(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto steps = static_cast<std::int64_t>(100 - (i % 5));
    inputs[i] = at::arange(4 * steps, at::kFloat).view({steps, 4}).add(static_cast<double>(i));
  }
  return inputs;
}

void expect_right_results(BatchedModule& module, std::size_t count) {
  const auto inputs = sequences(count);
  const auto results = module.run(inputs);
  const at::Tensor weights = at::arange(256, at::kFloat).view({64, 4});
  for (std::size_t i = 0; i < count; ++i) {
    ASSERT_TRUE(results.at(i).is_cpu());
    ASSERT_TRUE(results[i].equal(at::linear(inputs[i], weights))) << i;
  }
}

TEST_F(Simulated, AUsersModuleTouchesOnlyItsOwnDevice) {
  for (const char* device : {"cpu", "sim:2"}) {
    EXPECT_THAT(touched(), testing::IsEmpty());
    BatchedModule module(load_projection, {.device = device});
    expect_right_results(module, 11);
  }
  EXPECT_THAT(touched(), testing::ElementsAre(2));
  EXPECT_EQ(sim::report(2).reserved_bytes, 0);
}

TEST_F(Simulated, AUsersModuleHoldsAsMuchForTwoHundredInputsAsForTwenty) {
  BatchedModule module(load_projection, {.device = "sim:2", .batch_size = 4});
  expect_right_results(module, 20);
  const std::size_t peak = sim::report(2).peak_bytes;
  expect_right_results(module, 200);
  EXPECT_EQ(sim::report(2).peak_bytes, peak);
}

TEST_F(Simulated, AUsersModuleFillsItsBatchOrShrinksItToWhatFits) {
  const auto largest_batch = [](int batch_size) {
    BatchedModule module(load_projection, {.device = "sim:2", .batch_size = batch_size});
    expect_right_results(module, 40);
    return module.statistics().replicas.at(0).batch_sizes.rbegin()->first;
  };
  EXPECT_EQ(largest_batch(2), 2);
  const std::size_t two_items = sim::report(2).peak_bytes;
  EXPECT_EQ(largest_batch(16), 16);
  sim::set_capacity(2, two_items);
  EXPECT_EQ(largest_batch(16), 2);
  sim::set_capacity(2, two_items / 4);
  EXPECT_THAT([&] { largest_batch(16); }, fails_with(ErrorCode::out_of_memory, "sim:2"));
}

TEST_F(Simulated, AUsersModuleHearsOfItsMistakes) {
  BatchedModule module(
      [](const DeviceScope&) {
        return [](const DeviceScope&, const Batch& batch) {
          return Batch{batch.values.sum(0).slice(0, 0, 2)};
        };
      },
      {.device = "sim:2"});
  EXPECT_THAT([&] { return module.run(sequences(4)); },
              fails_with(ErrorCode::invalid_argument, "4 of 4 failed", "one output for each"));
  EXPECT_THAT([&] { return module.run(sequences(2)); },  // Its two rows are not these items'.
              fails_with(ErrorCode::invalid_argument, "one output for each"));

  module = BatchedModule(load_projection, {.device = "sim:2"});
  EXPECT_THAT([&] { return module.run(std::vector{at::ones({1, 4}), at::Tensor()}); },
              fails_with(ErrorCode::invalid_argument, "input 1", "host tensor"));
  EXPECT_THAT(module.run_each(std::vector<Item>{{at::ones({1}), at::ones({1})}}).at(0).error,
              Optional(Property(&Error::what, HasSubstr("takes 1 input, not 2"))));

  BatchedModule overlong(
      [](const DeviceScope&) {
        return [](const DeviceScope&, const auto& batch) { return Batch{batch.values, {3}}; };
      },
      {.device = "sim:2"});
  EXPECT_THAT([&] { return overlong.run(std::vector{at::ones({2})}); },
              fails_with(ErrorCode::invalid_argument, "has 2 steps"));
}

// Doubles its input, and throws for a batch that holds a negative number.
BatchedModule::Forward load_fussy(const DeviceScope& /*scope*/) {
  return [](const DeviceScope& scope, const Batch& batch) {
    TORCH_CHECK(scope.download(batch.values).min().item<float>() >= 0, "a negative\nnumber");
    return Batch{batch.values.mul(2), batch.lengths};
  };
}

TEST_F(Simulated, AUsersBadItemFailsAloneAndTheOtherResultsAreKept) {
  BatchedModule module(load_fussy, {.device = "sim:2"});
  std::vector inputs(40, at::ones({3}));
  inputs[1] = inputs[1].neg();
  try {
    std::ignore = module.run(inputs);
    FAIL() << "nothing was thrown";
  } catch (const ItemsFailed& failed) {
    EXPECT_EQ(failed.code(), ErrorCode::invalid_argument);
    EXPECT_THAT(failed.what(), HasSubstr("input 1: the module failed: a negative\nnumber"));
    EXPECT_THAT(failed.errors(), ElementsAre(testing::Key(1)));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      EXPECT_TRUE(i == 1 ? !failed.outputs()[i].defined()
                         : failed.outputs()[i].equal(inputs[i].mul(2)));
    }
  }
  EXPECT_EQ(module.statistics().replicas.at(0).batch_sizes.at(8), 4);  // It has not stayed small.
}

TEST_F(Simulated, AUsersCallLeavesTheProcesssCacheAlone) {
  BatchedModule module(load_fussy, {.device = "sim:2"});
  std::ignore = DeviceScope(Device::parse("sim:3")).upload(at::ones({1000}));
  const std::size_t cached = sim::report(3).reserved_bytes;
  ASSERT_GT(cached, 0);
  const auto results = module.run_each(std::vector<Item>{{at::ones({3})}, {at::ones({3}).neg()}});
  EXPECT_TRUE(!results[0].error && results[1].error);
  EXPECT_EQ(sim::report(3).reserved_bytes, cached);
}

TEST_F(Simulated, AUsersModuleSaysWhenItsDeviceHasFailed) {
  BatchedModule module(load_projection, {.device = "sim:2"});
  sim::break_at_allocation(2, 2);
  EXPECT_THAT([&] { return module.run(sequences(4)); },
              fails_with(ErrorCode::internal, "a fault on sim:2"));
  EXPECT_THAT(module.statistics().replicas.at(0).fault, HasSubstr("fallen off the bus"));
  sim::reset();
}

TEST_F(Simulated, AUsersModuleWaitsForANeighbourOnlyWithItemsThatHaveFittedBefore) {
  BatchedModule module(load_projection, {.device = "sim:2"});
  expect_right_results(module, 2);
  const LogLines log(LogLevel::warning);
  sim::set_capacity(2, sim::report(2).peak_bytes);
  for (const ItemResult& result : module.run_each(std::vector(3, Item{at::ones({9000, 4})}))) {
    EXPECT_THAT(result.error, Optional(Property(&Error::code, ErrorCode::out_of_memory)));
  }
  EXPECT_THAT(log.with("trying again"), testing::IsEmpty());

  expect_right_results(module, 1);
  sim::set_capacity(2, 0);
  const std::jthread neighbour([&] {
    EXPECT_TRUE(eventually([&] { return !log.with("trying again").empty(); }));
    sim::reset();
  });
  const auto results = module.run_each(std::vector(5, Item{at::ones({50, 4})}));
  EXPECT_TRUE(results.front().error);
  EXPECT_FALSE(results.back().error);
}

TEST_F(Simulated, AUsersModuleTakesAndReturnsSeveralTensorsInTheShapeThatItAsksFor) {
  std::vector<std::vector<std::int64_t>> shapes;
  const auto load = [&](const DeviceScope&) {
    return [&](const DeviceScope&, const std::vector<Batch>& inputs) {
      shapes.push_back(inputs[0].values.sizes().vec());
      return std::vector<Batch>{{inputs[0].values.mul(inputs[1].values.unsqueeze(1))},
                                {inputs[0].values.sum(1)}};
    };
  };
  BatchedModule module(load, {.device = "sim:2",
                              .batch_size = 4,
                              .fixed_batch = true,
                              .inputs = {{.padding = -10, .length = 5}},
                              .outputs = {{.length = std::identity()}}});
  const std::vector<Item> items{{at::ones({2}), at::scalar_tensor(3)},
                                {at::ones({6}), at::scalar_tensor(1)},
                                {at::ones({4}), at::scalar_tensor(7)}};
  const std::vector<ItemResult> results = module.run_each(items);
  EXPECT_THAT(shapes, ElementsAre(ElementsAre(4, 5)));
  EXPECT_TRUE(results[0].outputs.at(0).equal(at::full({2}, 3.0)));
  EXPECT_EQ(results[0].outputs.at(1).item<float>(), 2 - 30);
  EXPECT_THAT(results[1].error, Optional(Property(&Error::what, HasSubstr("takes 5 at most"))));
  EXPECT_TRUE(results[2].outputs.at(0).equal(at::full({4}, 7.0)));
  EXPECT_FALSE(results[2].outputs[0].is_inference());
}

TEST_F(Simulated, AUsersItemsComeLazilyAndTheirResultsLeaveAsTheyFinish) {
  BatchedModule module(load_projection, {.device = "sim:2", .batch_size = 4});
  std::size_t read = 0;
  std::set<std::size_t> taken;
  const auto next = [&]() -> std::optional<Item> {
    EXPECT_LT(read - taken.size(), 16);
    if (read == 100) throw std::range_error("the reader's own");
    ++read;
    return Item{at::ones({3, 4})};
  };
  const auto take = [&](const ItemResult& result) { taken.insert(result.index); };
  EXPECT_THROW(module.run_each(next, take), std::range_error);
  EXPECT_EQ(taken.size(), 100);
  EXPECT_THAT(module.statistics().replicas.at(0).batch_sizes, ElementsAre(testing::Pair(4, 25)));

  read = 0;
  taken.clear();
  EXPECT_THROW(module.run_each(next, [](const ItemResult&) { throw std::range_error("enough"); }),
               std::range_error);
  expect_right_results(module, 1);
  EXPECT_LE(module.statistics().replicas.at(0).windows, 100 + 8 + 1);  // The rest were withdrawn.
}

TEST_F(Simulated, AUsersThreadsShareBatches) {
  constexpr int kThreads = 6;
  std::latch submitted(kThreads);
  BatchedModule module(load_fussy, {.device = "sim:2"});
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&, i] {
      std::optional<Item> item({at::full({2}, i, at::kFloat)});
      module.run_each(
          [&] {
            if (!item) submitted.arrive_and_wait();
            return std::exchange(item, std::nullopt);
          },
          [&](const ItemResult& result) { EXPECT_EQ(result.outputs.at(0)[0].item<int>(), 2 * i); });
    });
  }
  threads.clear();
  EXPECT_THAT(module.statistics().replicas.at(0).batch_sizes,
              ElementsAre(testing::Pair(kThreads, 1)));
}

TEST_F(Simulated, AUsersCallOutlastsAnotherThreadsUseOfItsItems) {
  std::latch queued(1);
  std::latch running(1);
  std::atomic<bool> has_run = false;
  BatchedModule module(
      [&](const DeviceScope&) {
        return [&](const DeviceScope&, const Batch& batch) {
          running.count_down();
          std::this_thread::sleep_for(std::chrono::milliseconds(100));
          has_run = true;
          return batch;
        };
      },
      {.device = "cpu"});
  const std::jthread other([&] {
    queued.wait();
    std::ignore = module.run(std::vector{at::ones({1})});
  });
  int count = 0;
  const auto next = [&]() -> std::optional<Item> {
    if (++count == 1) return Item{at::ones({1})};
    queued.count_down();
    running.wait();
    return Item();  // It is refused at once.
  };
  EXPECT_THROW(module.run_each(next, [](const ItemResult&) { throw std::range_error("enough"); }),
               std::range_error);
  EXPECT_TRUE(has_run);
}

// Whatever the shapes, the bad items, the memory and the threads, each item gets its own result.
TEST_F(Simulated, AUsersItemsEachGetTheirOwnResult) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    sim::set_capacity(2, std::size_t{4096} << (seed % 3));
    BatchedModule module(load_fussy, {.device = seed % 4 == 0 ? "cpu" : "sim:2",
                                      .batch_size = static_cast<int>(1 + (seed * 3))});
    const auto call = [&](unsigned thread) {
      std::mt19937 random((seed * 8) + thread);
      std::vector<Item> items(random() % 50);
      for (Item& item : items) {
        const auto below = [&](int limit) { return static_cast<std::int64_t>(random() % limit); };
        item = {at::full({1 + below(40), 1 + below(2)}, below(100) - 5, at::kFloat)};
      }
      for (const auto& [index, outputs, error] : module.run_each(items)) {
        const at::Tensor& input = items.at(index).front();
        ASSERT_EQ(error.has_value(), input.min().item<float>() < 0) << seed;
        ASSERT_TRUE(error || outputs.at(0).equal(input.mul(2))) << seed;
      }
    };
    std::vector<std::jthread> threads;
    for (unsigned thread = 0; thread <= seed % 3; ++thread) threads.emplace_back(call, thread);
  }
}

TEST_F(Simulated, AScopePlacesAModuleAndGivesItsDeviceAndStream) {
  torch::nn::BatchNorm1d outside(2);
  const DeviceScope scope(Device::parse("sim:2"), Stream::own);
  torch::nn::BatchNorm1d inside(2);
  for (torch::nn::BatchNorm1d module : {outside, inside}) {
    scope.place(*module);
    EXPECT_EQ(module->weight.device(), scope.torch_device());
    EXPECT_EQ(module->running_var.device().str(), "sim:2");
    EXPECT_FALSE(module->is_training());
    EXPECT_TRUE(scope.download(module->weight.add(module->running_var)).equal(at::full({2}, 2.0)));
  }
  torch::nn::BatchNorm1d only_buffers(torch::nn::BatchNorm1dOptions(2).affine(false));
  scope.place(*only_buffers);
  EXPECT_TRUE(scope.download(only_buffers->running_var.view({2, 1})).equal(at::ones({2, 1})));
  const c10::Device device = scope.torch_device();
  EXPECT_EQ(scope.torch_stream(), c10::impl::VirtualGuardImpl(device.type()).getStream(device));
  EXPECT_NE(scope.torch_stream().id(), 0);
  EXPECT_THAT(touched(), ElementsAre(2));
}

}  // namespace
}  // namespace pinna::test
