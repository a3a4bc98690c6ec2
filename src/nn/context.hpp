#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernels/buffer.hpp"
#include "kernels/cpu.hpp"
#include "packing/packer.hpp"
#include "pinna/device_scope.hpp"

namespace pinna::nn {

/// Where and how layers run. It is made from a scope, so no layer can run or transfer outside one.
class Context {
 public:
  /// With `cpu`, layers run on Pinna's kernels; otherwise on ATen's operators, in `dtype`.
  /// `helpers` share the host's part of the work.
  Context(const DeviceScope& scope, at::ScalarType dtype, kernels::Cpu* cpu,
          kernels::Cpu* helpers = nullptr);

  [[nodiscard]] const DeviceScope& scope() const { return scope_; }
  [[nodiscard]] kernels::Cpu* cpu() const { return cpu_; }
  /// On an accelerator, a launch, a wait or a new shape costs more than some wasted arithmetic.
  [[nodiscard]] bool is_accelerated() const { return !options_.device().is_cpu(); }
  [[nodiscard]] at::ScalarType dtype() const { return options_.dtype().toScalarType(); }
  [[nodiscard]] const at::TensorOptions& options() const { return options_; }

  static constexpr std::int64_t kAlignment = 8;
  /// The size that a matrix's rows or columns are padded to. An accelerator's fastest kernels need
  /// rows that are aligned to 16 bytes.
  [[nodiscard]] std::int64_t aligned(std::int64_t size) const {
    return is_accelerated() ? static_cast<std::int64_t>(kernels::round_up(size, kAlignment)) : size;
  }

  /// How many of `sequences` a layer takes at once. The kernels take one, which needs no padding.
  [[nodiscard]] std::size_t batch_limit(std::size_t sequences) const {
    return cpu_ != nullptr ? 1 : sequences;
  }

  /// A copy of this context in f32, for steps that need it whatever the model's precision.
  [[nodiscard]] Context in_f32() const;
  /// A copy of this context for loading a part, whose matrices `packer` prepares for the kernels.
  [[nodiscard]] Context packing_with(packing::Packer packer) const;
  /// With kernels only. The default packer packs into 8 bits and caches nothing.
  [[nodiscard]] const packing::Packer& packer() const { return packer_; }

  /// With kernels, large tensors should come from here. Those that ATen allocates fragment the
  /// heap, so that memory grows with the audio.
  [[nodiscard]] at::Tensor empty(at::IntArrayRef shape) const;

  /// Copies values to the device: floats in this context's type, and integers as 64-bit.
  [[nodiscard]] at::Tensor upload(std::span<const float> values) const;
  [[nodiscard]] at::Tensor upload(std::span<const std::int64_t> values) const;

  /// Uploads [count, length] in f32. `fill` runs on several threads, and returns the part of its
  /// row that it has written. That must lie within the row, even if empty. The rest is zeroed.
  [[nodiscard]] at::Tensor upload_rows(
      std::int64_t count, std::int64_t length,
      const std::function<std::span<float>(std::size_t row, std::span<float> values)>& fill) const;

  /// Overwrites each row of a matrix of 32-bit integers.
  void upload_integers(
      const at::Tensor& target,
      const std::function<void(std::size_t row, std::span<std::int32_t> values)>& fill) const;

  /// Copies a tensor to the host. It waits for that tensor, but not for work queued after it.
  [[nodiscard]] at::Tensor to_host(const at::Tensor& tensor) const;
  /// Like `to_host`, but flattened and converted to f32.
  [[nodiscard]] std::vector<float> download(const at::Tensor& tensor) const;

  /// For small networks. On the CPU each task gets its own thread and context, which keeps the
  /// threads busier than parallelising every layer does. On an accelerator the tasks run in order.
  void run_independently(
      std::size_t tasks,
      const std::function<void(std::size_t task, const Context& own)>& work) const;

  /// Runs host code on several threads. It must not use the context.
  void in_parallel(std::size_t tasks, const std::function<void(std::size_t task)>& work) const;

 private:
  const DeviceScope& scope_;
  at::TensorOptions options_;
  kernels::Cpu* cpu_;
  kernels::Cpu* helpers_;
  packing::Packer packer_{cpu_};
};

/// The kernels take a batch of one sequence, [1, ...].
void require_one_sequence(const at::Tensor& batch);

/// Copies the values that fit to the start of a row, and returns that part of it.
std::span<float> copy_to_start(std::span<const float> values, std::span<float> row);

}  // namespace pinna::nn
