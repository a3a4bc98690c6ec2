#pragma once

namespace pinna::null_cuda {

/// The device that an address lies on, or -1 for the host.
int device_of(const void* address);

/// Where the host keeps the bytes of a device address, which it cannot read itself. A host address
/// stays as it is.
void* backing(const void* address);

}  // namespace pinna::null_cuda
