#include "device/errors.hpp"

#include <c10/util/Exception.h>

#include <array>

#include "base/error.hpp"

namespace pinna::device {
namespace {

std::string_view line_at(std::string_view text, std::size_t place) {
  text = text.substr(0, text.find('\n', place));
  return text.substr(text.rfind('\n') + 1);
}

Error out_of_memory_on(const Device& device, std::string_view cause) {
  return {ErrorCode::out_of_memory, concat("out of memory on ", device.name(), ": ", cause)};
}

// Only the caching allocator has an exception type for running out of memory. The libraries report
// it in the message's text, and TorchScript puts that text after a traceback.
Error on_device(const Device& device, std::string_view message) {
  constexpr std::array kSigns{
      "out of memory",          // CUDA, also for pinned memory and graph instantiation.
      "OUT_OF_MEMORY",          // The CUDA driver.
      "MemoryAllocation",       // The CUDA runtime's name for the error.
      "ALLOC_FAILED",           // cuBLAS, cuFFT and cuDNN 8.
      "ALLOCATION_FAILED",      // cuDNN 9.
      "can't allocate memory",  // The CPU.
      "not enough memory"};
  for (const char* sign : kSigns) {
    const std::size_t place = message.rfind(sign);
    if (place != std::string_view::npos) return out_of_memory_on(device, line_at(message, place));
  }
  return {ErrorCode::internal, concat("a fault on ", device.name(), ": ", line_at(message, 0))};
}

}  // namespace

Error current_error_on(const Device& device) {
  try {
    throw;
  } catch (const c10::OutOfMemoryError& error) {
    return out_of_memory_on(device, line_at(error.what_without_backtrace(), 0));
  } catch (const c10::Error& error) {
    return on_device(device, error.what_without_backtrace());
  } catch (const Error& error) {
    return error;
  } catch (const std::runtime_error& error) {
    return on_device(device, error.what());
  } catch (...) {
    return current_error();
  }
}

}  // namespace pinna::device
