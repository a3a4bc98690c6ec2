#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace server {

/// Returns nullopt for text that is not base64. The padding is optional.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace server
