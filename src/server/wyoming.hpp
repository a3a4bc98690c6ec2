#pragma once

#include "server/listener.hpp"
#include "server/live_session.hpp"

namespace server {

/// Speech to text in the Wyoming protocol, for Home Assistant.
class Wyoming final : public Listener {
 public:
  using Listener::Listener;

  /// It must be given one before it runs.
  void use(const LiveService& service) { service_ = &service; }

 private:
  void serve(socket_t socket) override;

  const LiveService* service_ = nullptr;
};

}  // namespace server
