// Kernels do nothing, so each outermost LibTorch operator that launched any is repeated on the CPU,
// over the same memory.

#pragma once

namespace pinna::null_cuda {

/// Marks this thread's running operator as one to repeat.
void note_launch();

/// Whether that operator is attention.
bool is_attending();

/// During a capture, makes each replay check that the block of this address is still allocated.
void watch_in_graph(const void* address, const char* what);

}  // namespace pinna::null_cuda
