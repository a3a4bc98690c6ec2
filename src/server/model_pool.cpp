#include "server/model_pool.hpp"

#include <algorithm>

#include "server/http_error.hpp"

namespace server {
namespace {

bool is_lack_of_memory(const std::exception_ptr& error) try {
  std::rethrow_exception(error);
} catch (...) {
  return current_http_error().code() == "out_of_memory";
}

void unload_all_parts(pinna::Transcriber& transcriber) {
  for (const pinna::Part part : pinna::kAllParts) transcriber.unload(part);
}

// Unloading any part also frees the caches. The speaker models come back when they are needed.
void trim(pinna::Transcriber& transcriber) {
  transcriber.unload(pinna::Part::speaker_model);
  transcriber.unload(pinna::Part::segmentation_model);
}

}  // namespace

ModelPool::Lease::Lease(ModelPool& pool, const ServedModel& model, Holder holder, Wake wake)
    : pool_(pool), slot_(pool.slots_[model.index]), holder_(holder), wake_(std::move(wake)) {
  const std::scoped_lock lock(pool_.mutex_);
  pool_.leases_.push_back(this);
  pool_.serve_waiting(since_);
}

ModelPool::Lease::~Lease() {
  const std::scoped_lock lock(pool_.mutex_);
  std::erase(pool_.leases_, this);
  if (state_ == State::granted) slot_.last_used = Clock::now();
  pool_.serve_waiting(Clock::now());
}

bool ModelPool::Lease::is_ready() const {
  const std::scoped_lock lock(pool_.mutex_);
  if (error_) std::rethrow_exception(error_);
  return state_ == State::granted && slot_.phase == Phase::loaded;
}

void ModelPool::Lease::fail(std::exception_ptr error) {
  state_ = State::failed;
  error_ = std::move(error);
  wake_();
}

ModelPool::ModelPool(std::span<ServedModel> models, ModelLoading loading, const Options& options,
                     const Log& log)
    : loading_(std::move(loading)), options_(options), log_(log) {
  for (ServedModel& model : models) slots_.emplace_back(model);
  slots_.front().phase = Phase::loaded;
  slots_.front().loads = 1;
}

// A thread that ends meanwhile must not look at the slots.
ModelPool::~ModelPool() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
}

void ModelPool::tick(Time now) {
  const std::scoped_lock lock(mutex_);
  serve_waiting(now);
  const std::chrono::duration<double> idle_limit(options_.unload_after);
  for (Slot& slot : slots_) {
    if (options_.unload_after > 0 && slot.phase == Phase::loaded && !is_in_use(slot) &&
        count(slot, Lease::State::waiting) == 0 && now - slot.last_used >= idle_limit)
      begin(slot, Phase::leaving, ", which was idle");
  }
}

ModelPool::Status ModelPool::status(const ServedModel& model) const {
  const std::scoped_lock lock(mutex_);
  const Slot& slot = slots_[model.index];
  return {.is_loaded = slot.phase != Phase::absent && slot.phase != Phase::loading,
          .users = count(slot, Lease::State::granted),
          .waiting = count(slot, Lease::State::waiting),
          .loads = slot.loads,
          .evictions = slot.evictions};
}

// Leases are served in order, or else a busy model would keep the others out for ever.
void ModelPool::serve_waiting(Time now) {
  for (Lease* lease : leases_) {
    try {
      if (lease->state_ != Lease::State::waiting || try_to_grant(*lease)) continue;
      if (!is_freeing() && now - lease->since_ >= std::chrono::seconds(options_.max_wait)) {
        lease->fail(no_room_for(lease->slot_));
      } else if (will_room_come()) {
        return;
      }
    } catch (...) {
      lease->fail(std::current_exception());
    }
  }
}

bool ModelPool::try_to_grant(Lease& lease) {
  Slot& slot = lease.slot_;
  if (slot.phase == Phase::trimming || slot.phase == Phase::leaving) return false;
  if (!is_in_use(slot) && !has_room_for(slot)) {
    if (!is_freeing()) make_room_for(slot);
    return false;
  }
  if (slot.phase == Phase::absent) begin(slot, Phase::loading);
  slot.has_caches = true;
  // Those that already wait for the model share its turn, which saves loading it for each.
  const bool starts_turn = count(slot, Lease::State::granted) == 0;
  for (Lease* each : leases_) {
    const bool waits_too = &each->slot_ == &slot && each->state_ == Lease::State::waiting;
    if (each != &lease && !(starts_turn && waits_too)) continue;
    each->state_ = Lease::State::granted;
    each->wake_();
  }
  return true;
}

// The estimate errs on the high side, so a model that is alone may always try.
bool ModelPool::has_room_for(const Slot& wanted) const {
  if (!has_company(wanted)) return true;
  if (wanted.lacked_room) return false;
  std::vector<std::size_t> loaded;
  std::vector<std::size_t> unloaded;
  for (const Slot& slot : slots_) {
    const bool has_weights = slot.phase == Phase::loaded && !loading_.parts.empty();
    if (&slot == &wanted || is_in_use(slot))
      (has_weights ? loaded : unloaded).push_back(slot.model.index);
  }
  return loading_.has_room(loaded, unloaded);
}

// Takes one step, after which the memory is measured again.
void ModelPool::make_room_for(const Slot& wanted) {
  std::vector<Slot*> idle;
  for (Slot& slot : slots_) {
    if (slot.phase == Phase::loaded && !is_in_use(slot)) idle.push_back(&slot);
  }
  std::ranges::sort(idle, {}, &Slot::last_used);
  if (const auto warm = std::ranges::find_if(idle, &Slot::has_caches); warm != idle.end())
    return begin(**warm, Phase::trimming);
  std::erase(idle, &wanted);
  if (idle.empty()) return;
  begin(*idle.front(), Phase::leaving, " to make room for " + wanted.model.name);
  ++idle.front()->evictions;
}

// A live session may never end, so holding back other requests would gain nothing.
bool ModelPool::will_room_come() const {
  return is_freeing() || std::ranges::none_of(leases_, [](const Lease* lease) {
           return lease->state_ == Lease::State::granted && lease->holder_ == Holder::live_session;
         });
}

bool ModelPool::is_in_use(const Slot& slot) const {
  return slot.phase == Phase::loading || count(slot, Lease::State::granted) > 0;
}

bool ModelPool::is_freeing() const {
  return std::ranges::any_of(slots_, [](const Slot& slot) {
    return slot.phase == Phase::trimming || slot.phase == Phase::leaving;
  });
}

bool ModelPool::has_company(const Slot& slot) const {
  return std::ranges::any_of(
      slots_, [&](const Slot& other) { return &other != &slot && other.phase != Phase::absent; });
}

std::size_t ModelPool::count(const Slot& slot, Lease::State state) const {
  return std::ranges::count_if(leases_, [&](const Lease* lease) {
    return &lease->slot_ == &slot && lease->state_ == state;
  });
}

std::exception_ptr ModelPool::no_room_for(const Slot& wanted) const {
  std::string others;
  for (const Slot& slot : slots_) {
    if (is_in_use(slot)) (others += others.empty() ? "" : ", ") += slot.model.name;
  }
  return std::make_exception_ptr(HttpError(
      503, "no_room_for_model",
      "for " + std::to_string(options_.max_wait) + " s there was no memory for the model " +
          wanted.model.name + " beside those in use: " + others,
      "model"));
}

void ModelPool::begin(Slot& slot, Phase phase, std::string reason) {
  slot.thread.post(
      std::bind_front(&ModelPool::carry_out, this, std::ref(slot), phase, std::move(reason)));
  slot.phase = phase;
  slot.has_caches = false;
}

void ModelPool::carry_out(Slot& slot, Phase phase, const std::string& reason) {
  std::exception_ptr error;
  try {
    if (phase == Phase::loading) load(slot.model.transcriber);
    if (phase == Phase::trimming) trim(slot.model.transcriber);
    if (phase == Phase::leaving) unload_all_parts(slot.model.transcriber);
    if (phase != Phase::trimming && options_.logs_requests)
      log_((phase == Phase::loading ? "loaded " : "unloaded ") + slot.model.name + reason);
  } catch (...) {
    error = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  if (is_closed_) return;
  finish(slot, error);
  serve_waiting(Clock::now());
}

void ModelPool::load(pinna::Transcriber& transcriber) const try {
  for (const pinna::Part part : loading_.parts) transcriber.load(part);
} catch (...) {
  unload_all_parts(transcriber);
  throw;
}

void ModelPool::finish(Slot& slot, const std::exception_ptr& error) {
  const Phase ended = slot.phase;
  const bool is_gone = ended == Phase::leaving || (ended == Phase::loading && error);
  slot.phase = is_gone ? Phase::absent : Phase::loaded;
  if (ended == Phase::leaving) {
    for (Slot& each : slots_) each.lacked_room = false;
  }
  if (ended != Phase::loading) return;
  slot.last_used = Clock::now();
  slot.loads += error ? 0 : 1;
  slot.lacked_room = error && is_lack_of_memory(error) && has_company(slot);
  for (Lease* lease : leases_) {
    if (&lease->slot_ != &slot || lease->state_ != Lease::State::granted) continue;
    if (slot.lacked_room) {
      lease->state_ = Lease::State::waiting;
    } else if (error) {
      lease->fail(error);
    } else {
      lease->wake_();
    }
  }
}

}  // namespace server
