// Which web pages may use the server. A browser lets any page post a form to it or open a socket.
#pragma once

#include "server/server.hpp"

namespace server {

/// The headers that tell where a request is from. One that is absent is empty.
struct Provenance {
  std::string host;
  std::string origin = {};
  std::string fetch_site = {};      ///< Sec-Fetch-Site.
  std::string forwarded_host = {};  ///< X-Forwarded-Host.
};

bool is_loopback(const std::string& host);

/// Whether `cors_origins` has it.
bool lists_origin(const Options& options, const std::string& origin);

/// Throws a `Refusal` unless the request is from the server's own page, a listed page or no page.
/// The server listens on `port`.
void screen_origin(const Provenance& request, const Options& options, int port);

}  // namespace server
