#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "device/torch_device.hpp"
#include "module/batch_loop.hpp"
#include "pinna/torch.hpp"

namespace pinna {
namespace {

BatchedModule::MultiLoader with_one_input(const BatchedModule::Loader& load) {
  return [&load](const DeviceScope& loading) {
    return [forward = load(loading)](const DeviceScope& scope, const std::vector<Batch>& inputs) {
      if (inputs.size() != 1) {
        fail(ErrorCode::invalid_argument, "the module takes 1 input, not ", inputs.size());
      }
      return std::vector{forward(scope, inputs.front())};
    };
  };
}

Error first_of(const std::map<std::size_t, Error>& errors, std::size_t inputs) {
  if (errors.empty()) fail(ErrorCode::invalid_argument, "no input has failed");
  const auto& [index, error] = *errors.begin();
  return {error.code(),
          concat(errors.size(), " of ", inputs, " failed; input ", index, ": ", error.what())};
}

}  // namespace

ItemsFailed::ItemsFailed(std::vector<at::Tensor> outputs, std::map<std::size_t, Error> errors)
    : Error(first_of(errors, outputs.size())),
      outputs_(std::make_shared<std::vector<at::Tensor>>(std::move(outputs))),
      errors_(std::make_shared<std::map<std::size_t, Error>>(std::move(errors))) {}

struct BatchedModule::State : module::BatchLoop {
  using BatchLoop::BatchLoop;

  // Runs the largest items first, so that a batch that is too large fails early.
  void run_all(std::span<const Item> items, const std::function<void(ItemResult)>& take) {
    std::vector<std::size_t> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t i) { return module::bytes_of(items[i]); });
    auto next = order.begin();
    run([&] { return next == order.end() ? std::nullopt : std::optional(items[*next++]); },
        [&](ItemResult result) {
          result.index = order[result.index];
          take(std::move(result));
        });
  }
};

BatchedModule::BatchedModule(const Loader& load, const ModuleOptions& options)
    : BatchedModule(with_one_input(load), options, Unlisted::padded) {}

BatchedModule::BatchedModule(const MultiLoader& load, const ModuleOptions& options,
                             Unlisted unlisted) {
  module::Collation collation(options, unlisted == Unlisted::padded);
  Device device = device::resolve(options.device);
  device::require_support(device, Precision::automatic);
  state_ =
      std::make_unique<State>(std::move(device), std::move(collation), options.batch_size, load);
}

BatchedModule::~BatchedModule() = default;
BatchedModule::BatchedModule(BatchedModule&& other) noexcept = default;
BatchedModule& BatchedModule::operator=(BatchedModule&& other) noexcept = default;

std::vector<at::Tensor> BatchedModule::run(std::span<const at::Tensor> inputs) {
  std::vector<Item> items;
  items.reserve(inputs.size());
  for (const at::Tensor& input : inputs) items.push_back({input});
  std::vector<at::Tensor> outputs(inputs.size());
  std::map<std::size_t, Error> errors;
  state_of(state_, "BatchedModule").run_all(items, [&](ItemResult result) {
    if (result.error) {
      errors.emplace(result.index, *result.error);
    } else if (result.outputs.size() == 1) {
      outputs[result.index] = std::move(result.outputs.front());
    } else {
      fail(ErrorCode::invalid_argument, "the module has ", result.outputs.size(),
           " outputs, so call run_each");
    }
  });
  if (!errors.empty()) throw ItemsFailed(std::move(outputs), std::move(errors));
  return outputs;
}

std::vector<ItemResult> BatchedModule::run_each(std::span<const Item> items) {
  std::vector<ItemResult> results(items.size());
  state_of(state_, "BatchedModule").run_all(items, [&](ItemResult result) {
    results[result.index] = std::move(result);
  });
  return results;
}

void BatchedModule::run_each(const std::function<std::optional<Item>()>& next,
                             const std::function<void(ItemResult)>& take) {
  if (!next || !take) fail(ErrorCode::invalid_argument, "run_each needs both of its functions");
  state_of(state_, "BatchedModule").run(next, take);
}

Statistics BatchedModule::statistics() const {
  return state_of(state_, "BatchedModule").statistics();
}

}  // namespace pinna
