#include "server/json.hpp"

#include <cmath>

#include "server/http_error.hpp"

namespace server {

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Copying a value recurses into it, and each new key is compared with all the earlier ones.
Json parse_event(std::string_view text) {
  constexpr int kMaxDepth = 16;
  constexpr int kMaxKeys = 1000;
  constexpr int kMaxValues = 100'000;
  int keys = 0;
  int values = 0;
  const auto limit = [&](int depth, Json::parse_event_t event, Json& /*value*/) {
    keys += event == Json::parse_event_t::key ? 1 : 0;
    if (depth <= kMaxDepth && keys <= kMaxKeys && ++values <= kMaxValues) return true;
    throw HttpError(
        400, "invalid_json",
        "an event must be a JSON object with at most 16 levels, 1000 keys and 100000 values");
  };
  Json json = Json::parse(text, limit, false);
  if (!json.is_object()) throw HttpError(400, "invalid_json", "an event must be a JSON object");
  return json;
}

const Json& optional_member(const Json& object, std::string_view name, Json::value_t type) {
  static const Json absent;
  const std::string key(name);
  const auto member = object.find(key);
  if (member == object.end() || member->is_null()) return absent;
  if (type == kNumber ? member->is_number() : member->type() == type) return *member;
  throw HttpError(400, "invalid_event", key + " must be a JSON " + Json(type).type_name(), key);
}

const Json& required_member(const Json& object, std::string_view name, Json::value_t type) {
  const Json& member = optional_member(object, name, type);
  if (!member.is_null()) return member;
  throw HttpError(400, "invalid_event", std::string(name) + " is missing", std::string(name));
}

double to_milliseconds(double seconds) {
  return std::round(seconds * 1000) / 1000;
}

}  // namespace server
