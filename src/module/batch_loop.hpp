#pragma once

#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "base/recovery.hpp"
#include "module/collation.hpp"

namespace pinna::module {

/// The queue of a module's items, and the loop that runs them. The callers take turns to run a
/// batch of anyone's items. An accelerator works on one batch while the host collects the one
/// before it and reads the next.
class BatchLoop {
 public:
  BatchLoop(Device device, Collation collation, std::size_t batch_size,
            const BatchedModule::MultiLoader& load);
  ~BatchLoop();
  BatchLoop(const BatchLoop&) = delete;
  BatchLoop& operator=(const BatchLoop&) = delete;

  /// As `BatchedModule::run_each`.
  void run(const std::function<std::optional<Item>()>& next,
           const std::function<void(ItemResult)>& take);

  [[nodiscard]] Statistics statistics() const;

 private:
  struct Call {
    std::deque<ItemResult> finished;
    bool has_ended = false;  // It wants no more results.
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
    std::vector<Batch> outputs = {};  // Only their lengths.
    std::vector<PendingDownload> downloads = {};
  };

  void submit(const std::shared_ptr<Call>& call, std::size_t index, Item item);
  void withdraw(Call& call);
  std::optional<ItemResult> poll(Call& call);
  void advance(const Call& call);
  Entries take_batch();

  // Only the caller whose turn it is calls these, without the lock.
  void run_batch(Entries entries);
  void launch(Launched& batch);
  void collect(Launched& batch);
  void recover(Entries entries, const Error& error);

  Device device_;
  Collation collation_;
  std::size_t look_ahead_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::thread::id turn_;
  std::size_t turns_ended_ = 0;
  Entries waiting_;
  ReplicaStatistics statistics_;

  // These belong to the turn.
  BatchedModule::MultiForward forward_;
  Recovery recovery_;
  std::optional<Launched> launched_;
  std::optional<c10::Stream> last_stream_;
  // An output's first dimension has proved not to be the batch. In a smaller batch it could pass
  // for it, and the items would get each other's values.
  std::optional<Error> unusable_;
  std::size_t largest_done_ = 0;  // In bytes.
};

/// Of all its tensors. It stands for an item's length.
std::size_t bytes_of(const Item& item);

}  // namespace pinna::module
