#pragma once

#include <unistd.h>

#include "base/error.hpp"

namespace pinna {

/// Remembers which process created an object that owns threads. A forked child has none of those
/// threads, so it can neither use the object nor destroy it.
class OwningProcess {
 public:
  [[nodiscard]] bool is_forked_child() const { return ::getpid() != id_; }

 private:
  pid_t id_ = ::getpid();
};

/// Returns `object`, or throws if its `process` member shows that this is a forked child.
template <class Object>
Object& own(Object& object) {
  if (!object.process.is_forked_child()) return object;
  fail(ErrorCode::invalid_argument, "a model cannot be used after a fork; load it in the child");
}

}  // namespace pinna
