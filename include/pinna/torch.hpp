#pragma once

// Batched inference for your own LibTorch modules. This is the only public header that includes
// LibTorch's. Link pinna::torch to use it.

#include <ATen/core/Tensor.h>
#include <c10/core/Stream.h>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pinna/device_scope.hpp"
#include "pinna/error.hpp"
#include "pinna/export.hpp"
#include "pinna/statistics.hpp"

namespace pinna {

/// One input or output of a module, for all the items of a batch.
struct Batch {
  at::Tensor values;  ///< [item, step, ...], padded to a common length. Scalars are [item].
  /// Each item's unpadded length, in steps. In an output, empty means that no item is trimmed.
  std::vector<std::int64_t> lengths = {};
};

/// One item's host tensors: one for each input of a module, or for each output.
using Item = std::vector<at::Tensor>;

/// How one input is padded along its first dimension.
struct InputOptions {
  double padding = 0;
  /// The fixed length that the module needs, in steps. A longer item fails; it is never truncated.
  /// 0 pads each batch to its longest item.
  std::int64_t length = 0;
};

struct OutputOptions {
  /// Maps the unpadded length of an item's first input to this output's. Later steps are dropped.
  std::function<std::int64_t(std::int64_t input_length)> length = {};
};

struct ModuleOptions {
  std::string device = "auto";  ///< "auto", or a name for `Device::parse`.
  int batch_size = 8;           ///< The maximum number of items in a batch, 1 to 1024.
  /// Whether the module needs exactly `batch_size` rows. Spare rows repeat an item.
  bool fixed_batch = false;
  /// Padding for the module's first inputs, in order. A `Forward` gets any further inputs padded
  /// with zeros. A module from a file is not told the lengths, so its further inputs are never
  /// padded: only items whose shapes match share a batch.
  std::vector<InputOptions> inputs = {};
  std::vector<OutputOptions> outputs = {};  ///< For the module's first outputs, in order.
};

struct ItemResult {
  std::size_t index = 0;  ///< The item's position in its call.
  Item outputs = {};      ///< Empty if the item failed.
  std::optional<Error> error = {};
};

/// Thrown by `BatchedModule::run`, after it has run every input, if any of them failed. The code
/// and message are those of the first failure.
class PINNA_API ItemsFailed : public Error {
 public:
  ItemsFailed(std::vector<at::Tensor> outputs, std::map<std::size_t, Error> errors);

  /// One tensor for each input. A failed input's tensor is undefined.
  [[nodiscard]] const std::vector<at::Tensor>& outputs() const noexcept { return *outputs_; }
  /// The errors, keyed by input index.
  [[nodiscard]] const std::map<std::size_t, Error>& errors() const noexcept { return *errors_; }

 private:
  std::shared_ptr<const std::vector<at::Tensor>> outputs_;
  std::shared_ptr<const std::map<std::size_t, Error>> errors_;
};

/// Runs your own LibTorch module in a device scope, batches its inputs, and copies its outputs to
/// the host.
///
/// Any number of threads may call it, and their items share batches. It has no thread of its own:
/// each batch runs on the thread and the stream of one of the callers, one batch at a time.
///
/// A batch that fails is halved and retried, so an item fails only if it fails on its own. Its
/// error is `out_of_memory` if it does not fit, `internal` if the device has failed, and
/// `invalid_argument` for anything else that the module throws. An `Error` keeps its own code.
class PINNA_API BatchedModule {
 public:
  /// Takes a batch on the scope's device, and returns one output for each of its items.
  using Forward = std::function<Batch(const DeviceScope&, const Batch&)>;
  /// Like `Forward`, with a `Batch` for each input and for each output.
  using MultiForward =
      std::function<std::vector<Batch>(const DeviceScope&, const std::vector<Batch>&)>;

  /// Loads the weights onto the scope's device and returns the forward function. That function
  /// should own the weights, since it is also destroyed within a scope.
  using Loader = std::function<Forward(const DeviceScope&)>;
  using MultiLoader = std::function<MultiForward(const DeviceScope&)>;

  explicit BatchedModule(const Loader& load, const ModuleOptions& options = {});
  template <class Load>
    requires(!std::convertible_to<Load, Loader>) && std::convertible_to<Load, MultiLoader>
  explicit BatchedModule(Load load, const ModuleOptions& options = {})
      : BatchedModule(std::move(load), options, Unlisted::padded) {}

  ~BatchedModule();
  BatchedModule(BatchedModule&& other) noexcept;
  BatchedModule& operator=(BatchedModule&& other) noexcept;
  BatchedModule(const BatchedModule&) = delete;
  BatchedModule& operator=(const BatchedModule&) = delete;

  /// Runs a module with one input and one output. Takes host tensors, and returns a host tensor for
  /// each, in order. Throws `ItemsFailed` if any input fails.
  [[nodiscard]] std::vector<at::Tensor> run(std::span<const at::Tensor> inputs);

  /// Runs the items, and returns the outputs or the error of each, in order.
  [[nodiscard]] std::vector<ItemResult> run_each(std::span<const Item> items);

  /// Calls `next` for items until it returns nullopt, and `take` with each result as it finishes,
  /// in any order. Both run on the calling thread, with at most four batches of items in flight. An
  /// item's tensors must not change while it is in flight. An exception from `take` ends the call
  /// at once; one from `next` ends it after the earlier items have reached `take`. Both propagate
  /// unchanged.
  void run_each(const std::function<std::optional<Item>()>& next,
                const std::function<void(ItemResult)>& take);

  /// Reports the module as the encoder of one replica, and each item as a window.
  [[nodiscard]] Statistics statistics() const;

 private:
  friend struct ModuleFile;
  enum class Unlisted { padded, unpadded };  // Inputs that have no `InputOptions`.
  BatchedModule(const MultiLoader& load, const ModuleOptions& options, Unlisted unlisted);

  struct State;
  std::unique_ptr<State> state_;
};

// Both kinds of file hold code that runs in your process, so load only files that you trust. Both
// functions throw `io` for an unreadable file, `bad_model` for a file of another kind, and
// `invalid_argument` if the linked LibTorch cannot load that kind. The module's inputs are its
// arguments. Its outputs are the tensors that it returns, in order, including those within tuples,
// lists and dictionaries.

/// Loads a file written by `torch.jit.save`. Any device named in its code is replaced by the
/// module's device.
PINNA_API BatchedModule load_torchscript(const std::filesystem::path& file,
                                         const ModuleOptions& options = {});

/// Loads a `.pt2` package from `torch._inductor.aoti_compile_and_package`. It runs only on the type
/// of device that it was compiled for, which "auto" selects.
PINNA_API BatchedModule load_exported(const std::filesystem::path& file,
                                      const ModuleOptions& options = {});

}  // namespace pinna
