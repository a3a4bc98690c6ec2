// JSON from clients, and for them.

#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace server {

using Json = nlohmann::ordered_json;

/// Replaces any bytes that are not UTF-8.
std::string dump(const Json& json);

/// Parses a client's event. Throws an `HttpError` unless it is an object of modest depth and size.
Json parse_event(std::string_view text);

inline constexpr auto kString = Json::value_t::string;
inline constexpr auto kNumber = Json::value_t::number_float;
inline constexpr auto kArray = Json::value_t::array;
inline constexpr auto kObject = Json::value_t::object;

/// Returns a member of a client's object, or null if it is absent or null. Throws an `HttpError`
/// that names it if it has another type than `type`.
const Json& optional_member(const Json& object, std::string_view name, Json::value_t type);
/// Also throws if the member is absent.
const Json& required_member(const Json& object, std::string_view name, Json::value_t type);

/// Rounds seconds to three decimals.
double to_milliseconds(double seconds);

}  // namespace server
