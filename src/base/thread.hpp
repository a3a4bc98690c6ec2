#pragma once

#include <system_error>
#include <thread>

#include "base/error.hpp"

namespace pinna {

/// Starts a thread. Throws `out_of_memory` in place of "Resource temporarily unavailable".
template <class Work>
std::jthread start_thread(Work work) {
  try {
    return std::jthread(std::move(work));
  } catch (const std::system_error&) {
    fail(ErrorCode::out_of_memory,
         "cannot start a thread: there is too little memory, or too many threads");
  }
}

}  // namespace pinna
