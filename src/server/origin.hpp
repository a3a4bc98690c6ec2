// Which web pages may use the server. A browser lets any page post a form to it or open a socket.
#pragma once

#include "server/server.hpp"

namespace server {

/// The headers that tell where a request is from. An absent header is empty.
struct OriginHeaders {
  std::string host;
  std::string origin = {};
  std::string fetch_site = {};      ///< Sec-Fetch-Site.
  std::string forwarded_host = {};  ///< X-Forwarded-Host.
};

bool is_loopback(const std::string& host);

/// Whether `cors_origins` allows this origin.
bool lists_origin(const Options& options, const std::string& origin);

/// Throws a `HttpError` unless the request is from the server's own page, a listed page or no page.
/// The server listens on `port`.
void check_origin(const OriginHeaders& request, const Options& options, int port);

}  // namespace server
