#include "module/errors.hpp"

#include <c10/util/Exception.h>

#include "base/error.hpp"
#include "device/scoped.hpp"

namespace pinna::module {
namespace {

std::string current_message() {
  try {
    throw;
  } catch (const c10::Error& error) {
    return error.what_without_backtrace();
  } catch (...) {
    return current_error().what();
  }
}

bool is_own_error() {
  try {
    throw;
  } catch (const Error&) {
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace

// TorchScript turns every exception into one type, so a device failure is detected by probing the
// device.
Error current_user_error(const Device& device, ErrorCode code, std::string_view prefix) {
  Error on_device = device::current_error_on(device);
  if (is_own_error() || on_device.code() != ErrorCode::internal) return on_device;
  if (auto fault = device.is_cpu() ? std::nullopt : device::probe(device)) return *fault;
  std::string message = current_message();
  message.erase(message.find_last_not_of('\n') + 1);
  return {code, concat(prefix, message)};
}

}  // namespace pinna::module
