#pragma once

#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "base/recovery.hpp"
#include "module/collation.hpp"

namespace pinna::module {

/// The queue of a module's items, and the loop that runs them. The calling threads take turns to
/// run a batch, which may hold any caller's items. An accelerator works on one batch while the host
/// collects the previous one and reads the next.
class BatchLoop {
 public:
  BatchLoop(Device device, Collation collation, std::size_t batch_size,
            const BatchedModule::MultiLoader& load);
  ~BatchLoop();
  BatchLoop(const BatchLoop&) = delete;
  BatchLoop& operator=(const BatchLoop&) = delete;

  /// Implements `BatchedModule::run_each`.
  void run(const std::function<std::optional<Item>()>& next,
           const std::function<void(ItemResult)>& take);

  [[nodiscard]] Statistics statistics() const;

 private:
  struct Call {
    std::deque<ItemResult> finished;
    bool has_ended = false;  // The caller has left, and takes no more results.
  };

  struct Entry {
    std::shared_ptr<Call> call;
    std::size_t index;
    Item item;
    std::size_t bytes;
    int lone_failures = 0;
  };
  using Entries = std::list<Entry>;

  // A batch whose outputs are on their way to the host.
  struct Launched {
    Entries entries;
    std::vector<Batch> outputs = {};  // Only the lengths. The values are in `downloads`.
    std::vector<PendingDownload> downloads = {};
  };

  void submit(const std::shared_ptr<Call>& call, std::size_t index, Item item);
  void withdraw(Call& call);
  std::optional<ItemResult> poll(Call& call);
  void advance(const Call& call);
  Entries take_batch();

  // Only the thread that is running a batch calls these, and it does not hold the lock.
  void run_batch(Entries entries);
  void launch(Launched& batch);
  void collect(Launched& batch);
  void recover(Entries entries, const Error& error);

  Device device_;
  Collation collation_;
  std::size_t look_ahead_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::thread::id running_thread_;
  std::size_t runs_ended_ = 0;
  Entries waiting_;
  ReplicaStatistics statistics_;

  // Only the thread that is running a batch uses these.
  BatchedModule::MultiForward forward_;
  Recovery recovery_;
  std::optional<Launched> launched_;
  std::optional<c10::Stream> last_stream_;
  // Set once an output's first dimension has proved not to be the batch dimension. A smaller batch
  // might match that size by chance, and the items would get each other's values.
  std::optional<Error> unusable_;
  std::size_t largest_done_ = 0;  // The size in bytes of the largest item that has succeeded.
};

/// The total size of an item's tensors, used as a proxy for its length.
std::size_t bytes_of(const Item& item);

}  // namespace pinna::module
