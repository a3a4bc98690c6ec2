#pragma once

#include "base/json.hpp"
#include "pinna/option_table.hpp"

namespace pinna::options {

/// Converts a value to the JSON that job settings and encoded files store.
inline nlohmann::ordered_json to_json(const OptionValue& value) {
  return std::visit(
      []<class Held>(const Held& held) {
        if constexpr (std::is_same_v<Held, std::monostate>) {
          return nlohmann::ordered_json();
        } else {
          return nlohmann::ordered_json(held);
        }
      },
      value);
}

}  // namespace pinna::options
