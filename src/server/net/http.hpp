#pragma once

#include "server/net/connection.hpp"

namespace server::net {

/// Answers a connection's HTTP requests, one after another, until either side ends it.
awaitable<void> serve_http(Connection& connection);

}  // namespace server::net
