#include "null_cuda/operators.hpp"

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/record_function.h>
#include <c10/core/InferenceMode.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/util/ScopeExit.h>

#include <map>
#include <set>

#include "null_cuda/costs.hpp"
#include "null_cuda/machine.hpp"
#include "null_cuda/memory.hpp"
#include "null_cuda/streams.hpp"
#include "support/arguments.hpp"

namespace pinna::null_cuda {
namespace {

using test::with_tensors;

// An operator that has begun and not ended.
struct Running {
  std::string name;
  Values arguments;
  std::size_t launches = 0;  // Its own, and not those of operators that it calls.
  bool is_due = false;       // To be repeated. Only the outermost is.
};

thread_local std::vector<Running> running;
thread_local bool is_repeating = false;
thread_local std::vector<Operator>* traced = nullptr;

auto repeating() {
  return c10::make_scope_exit(
      [before = std::exchange(is_repeating, true)] { is_repeating = before; });
}

// The blocks that LibTorch's allocator has handed out. Addresses come back, so each has a number.
struct Blocks {
  struct Block {
    std::size_t bytes;
    std::uint64_t number;
    unsigned long long graph;  // During whose capture it was allocated.
  };

  std::mutex mutex;
  std::map<std::uintptr_t, Block> live;
  std::uint64_t last_number = 0;
};

Blocks& blocks() {
  static auto* const all = new Blocks;
  return *all;
}

void track_blocks() {
  namespace allocator = c10::cuda::CUDACachingAllocator;
  static std::once_flag once;
  if (!allocator::get()->initialized()) return;
  std::call_once(once, [] {
    allocator::attachAllocatorTraceTracker([](const auto& entry) {
      const std::scoped_lock lock(blocks().mutex);
      if (entry.action_ == entry.FREE_REQUESTED) blocks().live.erase(entry.addr_);
      if (entry.action_ != entry.ALLOC) return;
      blocks().live[entry.addr_] = {entry.size_, ++blocks().last_number, capturing()};
    });
  });
}

// The same memory, which they do not own.
Values on_host(Values values) {
  for (c10::IValue& value : values) {
    if (value.isDevice()) value = c10::Device(at::kCPU);
  }
  return with_tensors(std::move(values), [](const at::Tensor& tensor) {
    if (!tensor.is_cuda()) return tensor;
    watch_in_graph(tensor.const_data_ptr(), "tensor");
    return at::from_blob(backing(tensor.const_data_ptr()), tensor.sizes(), tensor.strides(),
                         tensor.options().device(at::kCPU));
  });
}

// A GPU sums these in f32, which is also far quicker on a CPU.
bool sums_in_f32(const std::string& name) {
  static const std::set<std::string> names{"aten::_conv_depthwise2d",
                                           "aten::conv1d",
                                           "aten::conv2d",
                                           "aten::_convolution",
                                           "aten::linear",
                                           "aten::lstm_cell",
                                           "aten::matmul"};
  return is_product(name) || names.contains(name) ||
         name.find("scaled_dot_product") != std::string::npos;
}

// The CPU lacks CUDA's depthwise convolution and its kinds of attention, of which only the first
// result is ever read. Its fused GELU is the exact one, and CUDA's is not.
Values compute(const c10::OperatorHandle& op, Values arguments) {
  const std::string& name = op.schema().name();
  if (sums_in_f32(name)) {
    arguments = with_tensors(std::move(arguments), [](const at::Tensor& tensor) {
      return at::isReducedFloatingType(tensor.scalar_type()) ? tensor.to(at::kFloat) : tensor;
    });
  }
  const auto named = [&](const char* argument) {
    const auto index = op.schema().argumentIndexWithName(argument);
    return index ? arguments.at(*index) : c10::IValue();
  };
  if (name == "aten::_conv_depthwise2d") {
    const at::Tensor taps = named("weight").toTensor();
    return {at::conv2d(named("self").toTensor(), taps, named("bias").toOptional<at::Tensor>(),
                       named("stride").toIntVector(), named("padding").toIntVector(),
                       named("dilation").toIntVector(), taps.size(0))};
  }
  if (name == "aten::_addmm_activation" && named("use_gelu").toBool()) {
    return {
        at::gelu(named("self").toTensor().addmm(named("mat1").toTensor(), named("mat2").toTensor()),
                 "tanh")};
  }
  if (!name.starts_with("aten::_scaled_dot_product_")) {
    op.callBoxed(arguments);
    return arguments;
  }
  return {at::scaled_dot_product_attention(
      named("query").toTensor(), named("key").toTensor(), named("value").toTensor(),
      named("attn_bias").toOptional<at::Tensor>(), 0, named("is_causal").toBool(),
      named("scale").toOptional<double>())};
}

void repeat(const c10::OperatorHandle& op, const Values& arguments, const Values& results) try {
  const auto guard = repeating();
  const c10::InferenceMode inference;
  const std::vector<at::Tensor> targets = tensors_in(results);
  const std::vector<at::Tensor> made = tensors_in(compute(op, arguments));
  for (std::size_t i = 0; i < std::min(made.size(), targets.size()); ++i) {
    if (targets[i].data_ptr() != made[i].data_ptr()) targets[i].copy_(made[i]);
  }
} catch (const c10::Error& error) {
  violation(c10::str(op.schema().name(), " failed on the CPU: ", error.what_without_backtrace()));
}

std::unique_ptr<at::ObserverContext> on_start(const at::RecordFunction& call) {
  if (is_repeating) return nullptr;
  track_blocks();
  running.push_back({call.name(), Values(call.inputs().begin(), call.inputs().end())});
  return nullptr;
}

// A graph keeps the operator's work as well as its count of bytes.
void on_end(const at::RecordFunction& call, at::ObserverContext* /*context*/) {
  if (is_repeating) return;
  const Running ended = std::move(running.back());
  running.pop_back();
  if (std::uncaught_exceptions() > 0) return;
  const auto guard = repeating();
  if (ended.launches > 0) {
    Operator cost = cost_of(ended.name, ended.arguments, call.outputs());
    cost.launches = ended.launches;
    run_or_record([bytes = cost.bytes] { count(&Counts::bytes_moved, bytes); });
    if (traced != nullptr) traced->push_back(std::move(cost));
  }
  const auto name = call.operator_name();
  if (!ended.is_due || !name) return;
  const auto op = c10::Dispatcher::singleton().findSchemaOrThrow(name->name.c_str(),
                                                                 name->overload_name.c_str());
  run_or_record([op, arguments = on_host(ended.arguments), results = on_host(call.outputs())] {
    repeat(op, arguments, results);
  });
}

[[gnu::constructor]] void observe_operators() {
  at::addGlobalCallback(at::RecordFunctionCallback(on_start, on_end)
                            .needsInputs(true)
                            .needsOutputs(true)
                            .scopes({at::RecordScope::FUNCTION}));
}

}  // namespace

void note_launch() {
  if (running.empty()) return violation("a launch outside any operator, which computes nothing");
  // Its CUDA code reads its own kernel's count, to size the result.
  if (running.back().name == "aten::nonzero") violation("the null runtime lacks nonzero");
  ++running.back().launches;
  running.front().is_due = traced == nullptr;
}

std::vector<Operator> trace(const std::function<void()>& work) {
  std::vector<Operator> operators;
  const auto restore =
      c10::make_scope_exit([outer = std::exchange(traced, &operators)] { traced = outer; });
  work();
  return operators;
}

bool is_attending() {
  return !running.empty() && running.back().name.find("attention") != std::string::npos;
}

void watch_in_graph(const void* address, const char* what) {
  if (capturing() == 0) return;
  const auto byte = reinterpret_cast<std::uintptr_t>(address);
  const std::scoped_lock lock(blocks().mutex);
  auto found = blocks().live.upper_bound(byte);
  if (found == blocks().live.begin()) return;
  const auto [start, block] = *--found;
  if (byte >= start + block.bytes || block.graph == capturing()) return;
  run_or_record([start, number = block.number, what] {
    std::unique_lock replaying(blocks().mutex);
    const auto now = blocks().live.find(start);
    if (now != blocks().live.end() && now->second.number == number) return;
    replaying.unlock();
    violation(std::string("a graph replays on a freed ") + what);
  });
}

}  // namespace pinna::null_cuda
