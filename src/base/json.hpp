// Always include nlohmann/json through this header, so that all files convert numbers alike.

#pragma once

#include <concepts>
#include <limits>
#include <nlohmann/json.hpp>

/// Adds a range check. nlohmann/json casts floating-point numbers to integer types unchecked, which
/// is undefined behaviour if the value does not fit.
template <std::integral Integer>
struct nlohmann::adl_serializer<Integer> {
  template <class Json>
  static void from_json(const Json& json, Integer& value) {
    using Limits = std::numeric_limits<Integer>;
    if (const auto* real = json.template get_ptr<const typename Json::number_float_t*>();
        real && !(*real >= static_cast<double>(Limits::min()) &&
                  *real < static_cast<double>(Limits::max()))) {
      throw Json::out_of_range::create(406, "the number " + json.dump() + " does not fit", &json);
    }
    nlohmann::from_json(json, value);
  }

  template <class Json>
  static void to_json(Json& json, Integer value) {
    nlohmann::to_json(json, value);
  }
};
