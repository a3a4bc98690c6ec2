#pragma once

#include <string>
#include <string_view>

namespace server {

/// Throws `invalid_argument` for a key that some client could not send.
void check_key(std::string_view key);

/// Whether a request's Authorization or Sec-WebSocket-Protocol header has the key.
bool has_key(const std::string& authorization, const std::string& protocols,
             const std::string& key);

}  // namespace server
