#include <unistd.h>

#include <exception>
#include <new>

#include "cli/command.hpp"

namespace {

std::terminate_handler default_terminate = nullptr;

// Uses write(2), because iostreams may not be initialised yet and nothing can be allocated.
[[noreturn]] void report_out_of_memory() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    constexpr std::string_view kMessage = "pinna: error: out of host memory\n";
    std::ignore = ::write(STDERR_FILENO, kMessage.data(), kMessage.size());
    ::_exit(1);
  } catch (...) {
    default_terminate();
  }
  default_terminate();
  std::abort();
}

// LibTorch allocates tens of megabytes before main, and only this section runs before it does.
[[gnu::used, gnu::section(".preinit_array")]] void (*const before_libraries)() = [] {
  default_terminate = std::set_terminate(report_out_of_memory);
};

}  // namespace

int main(int argc, char** argv) {
  return cli::run_command({argv + 1, argv + argc});
}
