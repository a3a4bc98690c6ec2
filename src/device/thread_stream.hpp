#pragma once

#include <c10/core/Stream.h>

#include <optional>

namespace pinna::device {

/// A thread's stream on one device. When the thread ends, another thread reuses the stream, because
/// cuBLAS keeps a workspace for every stream that it has ever seen.
struct ThreadStream {
  std::optional<c10::Stream> stream;  ///< Empty if the backend has no streams.
  bool has_pinned_memory = false;     ///< Whether the backend has pinned memory.
};

/// The calling thread's stream on `device`, which must be the current device.
const ThreadStream& thread_stream(c10::Device device);

}  // namespace pinna::device
