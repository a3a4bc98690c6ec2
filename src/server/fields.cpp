#include "server/fields.hpp"

#include <algorithm>

#include "server/http_error.hpp"

namespace server {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i];
    const std::string_view digits = text.substr(i + 1, 2);
    unsigned char escaped = 0;
    if (byte == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), escaped, 16).ptr == digits.end()) {
      byte = escaped;
      i += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

// Removes the text up to the first `separator` from `rest`, with that separator, and returns it.
std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return taken;
}

}  // namespace

void refuse_parameter(const std::string& name, const std::string& cause, const char* code) {
  throw HttpError(400, code, name.substr(0, 100) + ": " + cause, name.substr(0, 100));
}

void refuse_unknown_parameter(const std::string& name) {
  refuse_parameter(name, "Pinna does not take this parameter", "unsupported_parameter");
}

std::string path_of(std::string_view target) {
  std::string_view path = take_until(target, '?');
  if (const std::size_t scheme = path.find("://");
      !path.starts_with('/') && scheme != std::string_view::npos)
    path.remove_prefix(std::min(path.find('/', scheme + 3), path.size()));
  return percent_decoded(path);
}

Fields query_of(std::string_view target) {
  take_until(target, '?');
  Fields query;
  while (!target.empty()) {
    std::string pair(take_until(target, '&'));
    std::ranges::replace(pair, '+', ' ');
    std::string_view value = pair;
    const std::string_view name = take_until(value, '=');
    if (!pair.empty()) query.emplace_back(percent_decoded(name), percent_decoded(value));
  }
  return query;
}

std::string as_header_value(std::string_view text) {
  constexpr std::size_t kLongest = 250;
  std::string value(text.substr(0, kLongest));
  std::ranges::replace_if(value, [](char each) { return each < ' ' || each > '~'; }, '?');
  return value;
}

}  // namespace server
