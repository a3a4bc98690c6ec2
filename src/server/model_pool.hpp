#pragma once

#include <chrono>
#include <deque>

#include "server/served_models.hpp"
#include "server/task_thread.hpp"

namespace server {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;

/// Tells a connection that its work has news. It is called on any thread.
using Wake = std::function<void()>;

/// Decides which models are in memory. A model is loaded for its first lease, and never leaves
/// while one is granted. Where memory is short, idle models give up their caches, and then leave in
/// the order of their last use. Thread-safe. No member blocks, as each model has a thread to load.
class ModelPool {
  struct Slot;

 public:
  enum class Holder { file, live_session };

  /// The right to run a model. It must outlive the work, and the pool must outlive it.
  class Lease {
   public:
    Lease(ModelPool& pool, const ServedModel& model, Holder holder, Wake wake);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    /// Whether the model is loaded. Ask after each `wake`. Throws if it failed to load, or if no
    /// room came within `Options::max_wait`.
    [[nodiscard]] bool is_ready() const;

   private:
    friend ModelPool;
    enum class State { waiting, granted, failed };

    void fail(std::exception_ptr error);

    ModelPool& pool_;
    Slot& slot_;
    Holder holder_;
    Wake wake_;
    Time since_ = Clock::now();
    State state_ = State::waiting;
    std::exception_ptr error_;
  };

  struct Status {
    bool is_loaded = false;
    std::size_t users = 0;
    std::size_t waiting = 0;  ///< For room.
    std::size_t loads = 0;
    std::size_t evictions = 0;  ///< Times that it left to make room.
  };

  /// The first model is loaded already. The models, `options` and `log` must outlive it.
  ModelPool(std::span<ServedModel> models, ModelLoading loading, const Options& options,
            const Log& log);
  ModelPool(const ModelPool&) = delete;
  ModelPool& operator=(const ModelPool&) = delete;
  ~ModelPool();

  /// Call it often. It applies the time limits, and notices memory that other programs have freed.
  void tick(Time now);
  [[nodiscard]] Status status(const ServedModel& model) const;

 private:
  enum class Phase { absent, loading, loaded, trimming, leaving };

  struct Slot {
    explicit Slot(ServedModel& served) : model(served) {}

    ServedModel& model;
    Phase phase = Phase::absent;
    Time last_used = Clock::now();
    bool has_caches = false;
    bool lacked_room = false;  // Loading ran out of memory, and no model has left since.
    std::size_t loads = 0;
    std::size_t evictions = 0;
    TaskThread thread;
  };

  // These need the lock.
  void serve_waiting(Time now);
  bool try_to_grant(Lease& lease);
  [[nodiscard]] bool has_room_for(const Slot& wanted) const;
  void make_room_for(const Slot& wanted);
  [[nodiscard]] bool will_room_come() const;
  [[nodiscard]] bool is_in_use(const Slot& slot) const;
  [[nodiscard]] bool is_freeing() const;
  [[nodiscard]] bool has_company(const Slot& slot) const;
  [[nodiscard]] std::size_t count(const Slot& slot, Lease::State state) const;
  [[nodiscard]] std::exception_ptr no_room_for(const Slot& wanted) const;
  void begin(Slot& slot, Phase phase, std::string reason = {});
  void finish(Slot& slot, const std::exception_ptr& error);

  // These run on the slot's thread.
  void carry_out(Slot& slot, Phase phase, const std::string& reason);
  void load(pinna::Transcriber& transcriber) const;

  const ModelLoading loading_;
  const Options& options_;
  const Log& log_;
  mutable std::mutex mutex_;
  std::vector<Lease*> leases_;  // The oldest first.
  bool is_closed_ = false;
  std::deque<Slot> slots_;
};

}  // namespace server
