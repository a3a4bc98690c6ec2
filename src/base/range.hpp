#pragma once

#include <type_traits>

#include "base/error.hpp"

namespace pinna {

/// Throws `invalid_argument` if an option is outside its inclusive range, or is NaN.
template <class Number>
void check_range(const char* name, Number value, std::type_identity_t<Number> least,
                 std::type_identity_t<Number> most) {
  if (value >= least && value <= most) return;
  fail(ErrorCode::invalid_argument, name, " is ", value, ", but must be from ", least, " to ",
       most);
}

}  // namespace pinna
