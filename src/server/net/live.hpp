// Runs the live protocols on sockets.

#pragma once

#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/message.hpp>

#include "server/net/connection.hpp"

namespace server::net {

/// Answers the request to upgrade, and runs a Realtime session on the WebSocket.
awaitable<void> serve_realtime(
    Connection& connection,
    const boost::beast::http::request<boost::beast::http::buffer_body>& upgrade);

awaitable<void> serve_wyoming(Connection& connection);

}  // namespace server::net
