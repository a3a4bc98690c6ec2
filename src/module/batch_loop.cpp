#include "module/batch_loop.hpp"

#include <c10/util/ScopeExit.h>

#include <algorithm>

#include "base/error.hpp"
#include "device/event.hpp"
#include "device/memory.hpp"
#include "device/scoped.hpp"
#include "module/errors.hpp"

namespace pinna::module {
namespace {

// A call reads this many batches ahead, so that items of similar length can be batched together.
constexpr std::size_t kBatchesAhead = 4;

}  // namespace

std::size_t bytes_of(const Item& item) {
  std::size_t bytes = 0;
  for (const at::Tensor& tensor : item) {
    if (tensor.defined()) bytes += tensor.numel() * tensor.itemsize();
  }
  return bytes;
}

BatchLoop::BatchLoop(Device device, Collation collation, std::size_t batch_size,
                     const BatchedModule::MultiLoader& load)
    : device_(std::move(device)),
      collation_(std::move(collation)),
      look_ahead_(kBatchesAhead * batch_size),
      statistics_{.encoder = device_},
      recovery_(batch_size, Recovery::kFirstPause) {
  try {
    const DeviceScope scope(device_);
    BatchedModule::MultiForward loaded = load(scope);
    if (!device_.is_cpu()) device::Event(scope).wait();  // Callers may have other streams.
    forward_ = std::move(loaded);
  } catch (...) {
    const Error error =
        current_user_error(device_, ErrorCode::bad_model, "the module cannot be loaded: ");
    if (error.code() == ErrorCode::out_of_memory) device::release_memory(device_);
    throw Error(error);
  }
}

BatchLoop::~BatchLoop() {
  device::release_memory(device_, [&] {
    launched_.reset();
    forward_ = nullptr;
  });
}

void BatchLoop::run(const std::function<std::optional<Item>()>& next,
                    const std::function<void(ItemResult)>& take) {
  const auto call = std::make_shared<Call>();
  std::size_t submitted = 0;
  std::size_t delivered = 0;
  const auto on_early_exit = c10::make_scope_exit([&] {
    if (delivered < submitted) withdraw(*call);
  });
  bool is_exhausted = false;
  std::exception_ptr read_failure;
  while (!is_exhausted || delivered < submitted) {
    if (std::optional<ItemResult> result = poll(*call)) {
      ++delivered;
      take(std::move(*result));
    } else if (is_exhausted || submitted - delivered >= look_ahead_) {
      advance(*call);
    } else {
      std::optional<Item> item;
      try {
        item = next();
      } catch (...) {
        read_failure = std::current_exception();
      }
      is_exhausted = !item;
      if (!item) continue;
      submit(call, submitted, std::move(*item));
      ++submitted;
    }
  }
  if (read_failure) std::rethrow_exception(read_failure);
}

void BatchLoop::submit(const std::shared_ptr<Call>& call, std::size_t index, Item item) {
  const std::scoped_lock lock(mutex_);
  if (running_thread_ == std::this_thread::get_id()) {
    fail(ErrorCode::invalid_argument, "a module cannot run itself");
  }
  try {
    collation_.check(item);
  } catch (const Error& error) {
    call->finished.push_back({index, {}, error});
    return;
  }
  const std::size_t bytes = bytes_of(item);
  waiting_.push_back({call, index, std::move(item), bytes});
}

// Drops a call's waiting items, and waits for any running batch, since the caller may then free
// memory that the batch is reading.
void BatchLoop::withdraw(Call& call) {
  std::unique_lock lock(mutex_);
  call.has_ended = true;
  waiting_.remove_if([&](const Entry& entry) { return entry.call.get() == &call; });
  if (running_thread_ == std::thread::id()) return;
  changed_.wait(lock, [&, before = runs_ended_] { return runs_ended_ != before; });
}

std::optional<ItemResult> BatchLoop::poll(Call& call) {
  const std::scoped_lock lock(mutex_);
  if (call.finished.empty()) return std::nullopt;
  ItemResult result = std::move(call.finished.front());
  call.finished.pop_front();
  return result;
}

// Blocks until the call has a result or no batch is running. Without a result, runs the next batch.
void BatchLoop::advance(const Call& call) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock,
                [&] { return !call.finished.empty() || running_thread_ == std::thread::id(); });
  if (!call.finished.empty()) return;
  Entries entries = take_batch();
  running_thread_ = std::this_thread::get_id();
  lock.unlock();
  const auto end_turn = c10::make_scope_exit([&] {
    lock.lock();
    running_thread_ = {};
    ++runs_ended_;
    changed_.notify_all();
  });
  run_batch(std::move(entries));
}

// The oldest item, together with those nearest to it in size.
BatchLoop::Entries BatchLoop::take_batch() {
  std::vector<Entries::iterator> fitting;
  for (auto entry = waiting_.begin(); entry != waiting_.end(); ++entry) {
    if (collation_.can_share_batch(waiting_.front().item, entry->item)) fitting.push_back(entry);
  }
  std::ranges::stable_sort(fitting, {}, [&](Entries::iterator entry) {
    return std::abs(static_cast<std::int64_t>(entry->bytes - waiting_.front().bytes));
  });
  fitting.resize(std::min(fitting.size(), recovery_.batch_size()));
  Entries batch;
  for (const auto entry : fitting) batch.splice(batch.end(), waiting_, entry);
  return batch;
}

void BatchLoop::run_batch(Entries entries) {
  std::optional<Launched> earlier = std::exchange(launched_, std::nullopt);
  Launched batch{std::move(entries)};
  std::optional<Error> failure;
  try {
    if (!batch.entries.empty()) launch(batch);
  } catch (const NotBatched& error) {
    failure = error;
    if (batch.entries.size() > 1) unusable_ = error;
  } catch (...) {
    failure = current_user_error(device_, ErrorCode::invalid_argument, "the module failed: ");
  }
  if (earlier) collect(*earlier);
  if (failure) {
    recover(std::move(batch.entries), *failure);
  } else if (!batch.entries.empty()) {
    device_.is_cpu() ? collect(batch) : void(launched_ = std::move(batch));
  }
}

void BatchLoop::launch(Launched& batch) {
  if (unusable_) throw Error(*unusable_);
  const DeviceScope scope(device_);
  // The module may have buffers that two streams must not use at once.
  const auto before = std::exchange(last_stream_, scope.torch_stream());
  if (before && before != last_stream_) before->synchronize();
  std::vector<const Item*> items;
  items.reserve(batch.entries.size());
  for (const Entry& entry : batch.entries) items.push_back(&entry.item);
  std::vector<Batch> outputs = forward_(scope, collation_.upload(scope, items));
  collation_.describe(outputs, items);
  for (Batch& output : outputs) {
    batch.downloads.push_back(scope.start_download(std::exchange(output.values, {})));
  }
  batch.outputs = std::move(outputs);
}

void BatchLoop::collect(Launched& batch) {
  std::vector<Item> results;
  try {
    for (std::size_t i = 0; i < batch.outputs.size(); ++i) {
      batch.outputs[i].values = batch.downloads[i].get();
    }
    while (results.size() < batch.entries.size()) {
      results.push_back(row_of(batch.outputs, std::ssize(results)));
    }
  } catch (...) {
    recover(std::move(batch.entries), device::current_error_on(device_));
    return;
  }
  recovery_.succeeded(results.size());
  const std::scoped_lock lock(mutex_);
  statistics_.windows += results.size();
  ++statistics_.batch_sizes[results.size()];
  for (auto result = results.begin(); const Entry& entry : batch.entries) {
    largest_done_ = std::max(largest_done_, entry.bytes);
    entry.call->finished.push_back({entry.index, std::move(*result++)});
  }
  changed_.notify_all();
}

void BatchLoop::recover(Entries entries, const Error& error) {
  const bool lacks_memory = error.code() == ErrorCode::out_of_memory;
  // cuBLAS and cuDNN cannot allocate memory that LibTorch's allocator has cached.
  if (lacks_memory) device::release_memory(device_);
  const auto fault = error.code() == ErrorCode::internal ? device::probe(device_) : std::nullopt;
  bool gives_up = false;
  if (unusable_) {
    gives_up = true;
  } else if (entries.size() > 1) {
    recovery_.shrink(error, entries.size());
  } else {
    gives_up = recovery_.failed_alone(error, entries.front().lone_failures);
    // Waiting for memory helps only if an item this large has fitted before.
    if (lacks_memory && entries.front().bytes <= largest_done_) {
      if (const auto pause = recovery_.pause_after(error)) std::this_thread::sleep_for(*pause);
    }
  }
  const std::scoped_lock lock(mutex_);
  ++statistics_.failed_batches;
  if (fault) statistics_.fault = fault->what();
  if (gives_up) {
    for (const Entry& entry : entries) entry.call->finished.push_back({entry.index, {}, error});
  } else {
    entries.remove_if([](const Entry& entry) { return entry.call->has_ended; });
    waiting_.splice(waiting_.begin(), entries);
  }
}

Statistics BatchLoop::statistics() const {
  const DeviceMemory memory =
      device::with_errors_on(device_, [&] { return device::usage(device_); });
  const std::scoped_lock lock(mutex_);
  return {{memory}, {statistics_}};
}

}  // namespace pinna::module
