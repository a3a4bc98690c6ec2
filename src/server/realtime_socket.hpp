#pragma once

#include <httplib.h>

#include "server/live_session.hpp"

namespace server {

/// Runs a Realtime session on a WebSocket, whose `stream` it is, until either side ends it.
void serve_realtime(const LiveService& service, httplib::ws::WebSocket& socket,
                    httplib::Stream& stream);

}  // namespace server
