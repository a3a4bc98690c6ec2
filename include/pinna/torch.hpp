#pragma once

// The one public header with LibTorch types. Link pinna::torch to use it.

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
  at::Tensor values;  ///< [item, step, ...], padded to one number of steps. Scalars are [item].
  /// Each item's true number of steps. In an output, none means that items are taken whole.
  std::vector<std::int64_t> lengths = {};
};

/// One item's host tensors: one for each input of a module, or for each output.
using Item = std::vector<at::Tensor>;

/// How one input is padded along its first dimension.
struct InputOptions {
  double padding = 0;
  /// The number of steps that the module needs. A longer item fails, and is never cut. With 0, a
  /// batch is as long as its longest item.
  std::int64_t length = 0;
};

struct OutputOptions {
  /// An output's true number of steps, given that of the item's first input. The rest is dropped.
  std::function<std::int64_t(std::int64_t input_length)> length = {};
};

struct ModuleOptions {
  std::string device = "auto";  ///< "auto", or a name for `Device::parse`.
  int batch_size = 8;           ///< The most items in a batch, 1 to 1024.
  /// Whether the module needs exactly `batch_size` rows. Spare rows repeat an item.
  bool fixed_batch = false;
  /// For the module's first inputs, in order. A `Forward` gets any others padded with zeros. A
  /// module from a file is not told the lengths, so its other inputs are never padded: only items
  /// that agree in their shapes share a batch.
  std::vector<InputOptions> inputs = {};
  std::vector<OutputOptions> outputs = {};  ///< For its first outputs, in order.
};

struct ItemResult {
  std::size_t index = 0;  ///< Of the item, among those of its call.
  Item outputs = {};      ///< Empty if it has failed.
  std::optional<Error> error = {};
};

/// What `BatchedModule::run` throws once it has run every input, if any has failed. Its code and
/// message are those of the first of them.
class PINNA_API ItemsFailed : public Error {
 public:
  ItemsFailed(std::vector<at::Tensor> outputs, std::map<std::size_t, Error> errors);

  /// One for each input, and undefined for those that have failed.
  [[nodiscard]] const std::vector<at::Tensor>& outputs() const noexcept { return *outputs_; }
  [[nodiscard]] const std::map<std::size_t, Error>& errors() const noexcept { return *errors_; }

 private:
  std::shared_ptr<const std::vector<at::Tensor>> outputs_;
  std::shared_ptr<const std::map<std::size_t, Error>> errors_;
};

/// Your own LibTorch module behind Pinna's device scope, batching and host collection.
///
/// Any number of threads may call it, and their items share batches. It has no thread of its own:
/// each batch runs on the thread and the stream of one of the callers, one batch at a time.
///
/// A batch that fails is halved and tried again, so an item fails only when it has failed alone.
/// Its error is `out_of_memory` if it does not fit, `internal` if the device has failed, and
/// `invalid_argument` for anything else that the module throws. An `Error` keeps its own code.
class PINNA_API BatchedModule {
 public:
  /// Gets a batch on the scope's device, and returns one output for each of its items.
  using Forward = std::function<Batch(const DeviceScope&, const Batch&)>;
  /// The same, with a `Batch` for each input and for each output.
  using MultiForward =
      std::function<std::vector<Batch>(const DeviceScope&, const std::vector<Batch>&)>;

  /// Puts the weights on the scope's device. The function that it returns should own them: it is
  /// destroyed within a scope too.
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

  /// For a module of one input and one output. Takes host tensors, and returns a host tensor for
  /// each, in order. Throws `ItemsFailed` if any has failed.
  [[nodiscard]] std::vector<at::Tensor> run(std::span<const at::Tensor> inputs);

  /// Returns a result for each item, in order.
  [[nodiscard]] std::vector<ItemResult> run_each(std::span<const Item> items);

  /// Calls `next` for items until it gives none, and `take` with each result as it finishes, in any
  /// order. Both run on this thread, and at most four batches of items lie between them. An item's
  /// tensors must not change meanwhile. An exception from `take` ends the call at once. One from
  /// `next` ends it when the items before it have been given to `take`. Both pass unchanged.
  void run_each(const std::function<std::optional<Item>()>& next,
                const std::function<void(ItemResult)>& take);

  /// The module counts as the encoder of one replica, and an item as a window.
  [[nodiscard]] Statistics statistics() const;

 private:
  friend struct ModuleFile;
  enum class Unlisted { padded, unpadded };  // Inputs that have no `InputOptions`.
  BatchedModule(const MultiLoader& load, const ModuleOptions& options, Unlisted unlisted);

  struct State;
  std::unique_ptr<State> state_;
};

// Both of these files hold code that will run in your process, so load only those that you trust.
// Both functions throw `io` for a file that cannot be read, `bad_model` for one of another kind,
// and `invalid_argument` if the linked LibTorch cannot load that kind. The module's arguments are
// its inputs. Its outputs are the tensors that it returns, in order, also within tuples, lists and
// dictionaries.

/// From the file of `torch.jit.save`. Any device that its code names becomes the module's own.
PINNA_API BatchedModule load_torchscript(const std::filesystem::path& file,
                                         const ModuleOptions& options = {});

/// From the `.pt2` package of `torch._inductor.aoti_compile_and_package`. It runs only on the type
/// of device that it was compiled for, which "auto" chooses.
PINNA_API BatchedModule load_exported(const std::filesystem::path& file,
                                      const ModuleOptions& options = {});

}  // namespace pinna
