#include "server/admission.hpp"

#include "server/refusal.hpp"

namespace server {

Admission::Place Admission::enter() {
  {
    const std::scoped_lock lock(mutex_);
    if (is_closed_) throw Refusal(503, "shutting_down", "the server is shutting down");
    if (in_hand_ == most_) {
      throw Refusal(429, "queue_full",
                    "the server has its limit of " + std::to_string(most_) + " requests in hand");
    }
    ++in_hand_;
  }
  return {this, [](Admission* self) {
            const std::scoped_lock lock(self->mutex_);
            --self->in_hand_;
            self->last_left_ = Clock::now();
          }};
}

void Admission::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
}

int Admission::in_hand() const {
  const std::scoped_lock lock(mutex_);
  return in_hand_;
}

double Admission::idle_seconds() const {
  const std::scoped_lock lock(mutex_);
  return in_hand_ > 0 ? 0 : std::chrono::duration<double>(Clock::now() - last_left_).count();
}

}  // namespace server
