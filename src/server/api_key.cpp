#include "server/api_key.hpp"

#include <strings.h>

#include <algorithm>
#include <pinna/error.hpp>
#include <sstream>

namespace server {
namespace {

// Takes the same time however much of the secret is right.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < given.size(); ++i) {
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

std::string in_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : bytes) hex += {kDigits[byte / 16], kDigits[byte % 16]};
  return hex;
}

}  // namespace

void check_key(std::string_view key) {
  constexpr std::size_t kLongest = 2048;  // In hexadecimal, it must still fit in a header.
  const auto refuse = [](const std::string& problem) {
    throw pinna::Error(pinna::ErrorCode::invalid_argument, "the API key " + problem);
  };
  if (key.empty()) refuse("is empty");
  if (key.size() > kLongest) refuse("is over the limit of " + std::to_string(kLongest) + " bytes");
  if (key.front() <= ' ' || key.back() <= ' ' ||
      std::ranges::any_of(key, [](char each) { return each < ' ' || each > '~'; })) {
    refuse("must be printable ASCII, with no space or line end around it");
  }
}

// A browser can set no header on a WebSocket, so it offers its key as a protocol. A protocol's name
// cannot have characters such as / and =, hence the form in hexadecimal.
bool has_key(const std::string& authorization, const std::string& protocols,
             const std::string& key) {
  std::string scheme;
  std::string token;
  std::istringstream credentials(authorization);
  std::getline(credentials >> scheme >> std::ws, token);
  bool found = ::strcasecmp(scheme.c_str(), "Bearer") == 0 && is_same_secret(token, key);
  std::istringstream offered(protocols);
  for (std::string protocol; std::getline(offered >> std::ws, protocol, ',');) {
    found |= is_same_secret(protocol, "openai-insecure-api-key." + key);
    found |= is_same_secret(protocol, "pinna-hex-api-key." + in_hex(key));
  }
  return found;
}

}  // namespace server
