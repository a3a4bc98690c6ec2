#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "pinna/error.hpp"

/// Each program defines it. Any input may be refused with an `Error`, and with nothing else.
void fuzz(std::string_view input);

inline void require(bool condition) {
  if (!condition) std::abort();
}

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): libFuzzer's entry.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const pinna::Error& error) {
    require(error.code() != pinna::ErrorCode::internal);
  }
  return 0;
}
