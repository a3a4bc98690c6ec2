#include "server/admission.hpp"

#include "server/http_error.hpp"

namespace server {

Admission::Permit Admission::enter() {
  {
    const std::scoped_lock lock(mutex_);
    if (is_closed_) throw HttpError(503, "shutting_down", "the server is shutting down");
    if (active_ == limit_) {
      throw HttpError(
          429, "queue_full",
          "the server is at its limit of " + std::to_string(limit_) + " active requests");
    }
    ++active_;
  }
  return {this, [](Admission* self) {
            const std::scoped_lock lock(self->mutex_);
            --self->active_;
          }};
}

void Admission::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
}

int Admission::active() const {
  const std::scoped_lock lock(mutex_);
  return active_;
}

}  // namespace server
