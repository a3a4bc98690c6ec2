// JSON is always included through this, so that every file converts numbers alike.

#pragma once

#include <concepts>
#include <limits>
#include <nlohmann/json.hpp>

/// The library casts a number with a fraction or an exponent to an integer type without a check,
/// which is undefined if it does not fit.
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
