#include "server/origin.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "server/http_error.hpp"

namespace server {
namespace {

// A proxy may rewrite Host. A cross-origin page cannot set Sec-Fetch-Site or X-Forwarded-Host.
bool is_same_origin(const OriginHeaders& request) {
  if (!request.fetch_site.empty())
    return request.fetch_site == "same-origin" || request.fetch_site == "none";
  if (request.origin.empty()) return true;
  std::istringstream hosts(request.host + ',' + request.forwarded_host);
  for (std::string host; std::getline(hosts >> std::ws, host, ',');) {
    if (request.origin.ends_with("://" + host)) return true;
  }
  return false;
}

std::string machine_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

// Whether `name` is an IP address, or a host name that nobody can register.
bool is_private(const std::string& name) {
  constexpr std::array kDomains{".localhost", ".local", ".internal", ".lan", ".home.arpa"};
  return name.find('.') == std::string::npos || name.starts_with('[') ||
         name.find_first_not_of("0123456789.") == std::string::npos ||
         std::ranges::any_of(kDomains, [&](const char* domain) { return name.ends_with(domain); });
}

// In DNS rebinding, an attacker points their own domain at this server, so the browser treats their
// page as same-origin. That page has no API key, and no TLS certificate for a proxy.
bool may_be_rebound(const OriginHeaders& request, const Options& options, int port) {
  const std::string& host = request.host;
  const std::string name = host.substr(0, host.rfind(':'));
  const auto is_listed = [&](const std::string& origin) {
    return origin == "*" || origin.ends_with("://" + host);
  };
  if (options.api_key || is_private(name) || name == options.host || name == machine_name() ||
      std::ranges::any_of(options.cors_origins, is_listed)) {
    return false;
  }
  const bool is_direct = host == name + ':' + std::to_string(port) || (host == name && port == 80);
  // A same-origin GET has no Origin, but no legitimate client uses a public name for loopback.
  if (request.origin.empty()) return is_direct && is_loopback(options.host);
  // A Host with an explicit port may come through a tunnel rather than a proxy.
  const bool is_proxied =
      request.origin.starts_with("https://") || (host == name && !request.forwarded_host.empty());
  return is_direct || !is_proxied;
}

}  // namespace

bool is_loopback(const std::string& host) {
  return host.starts_with("127.") || host == "localhost" || host == "::1";
}

bool lists_origin(const Options& options, const std::string& origin) {
  return !origin.empty() && std::ranges::any_of(options.cors_origins, [&](const auto& listed) {
    return listed == "*" || listed == origin;
  });
}

void check_origin(const OriginHeaders& request, const Options& options, int port) {
  if (lists_origin(options, request.origin)) return;
  if (!is_same_origin(request))
    throw HttpError(403, "origin_not_allowed", "pages of other origins need --cors-origin");
  if (may_be_rebound(request, options, port)) {
    throw HttpError(403, "host_not_allowed",
                    "to answer to this name, the server needs --api-key, or --cors-origin http://" +
                        request.host);
  }
}

}  // namespace server
