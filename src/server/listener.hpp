#pragma once

#include <httplib.h>

#include "server/connections.hpp"

namespace server {

/// A port, whose connections each get a thread. httplib only accepts them.
class Listener : public httplib::Server {
 public:
  /// Throws `io` if it cannot have the port. With 0, it takes any that is free.
  Listener(std::string host, int port);

  [[nodiscard]] int port() const { return port_; }
  /// As in a URL.
  [[nodiscard]] std::string address() const;

  /// Accepts connections on a thread of its own, until the result is destroyed.
  [[nodiscard]] std::shared_ptr<void> run(Connections& connections);

 protected:
  virtual void serve(socket_t socket) = 0;
  [[nodiscard]] Connections& connections() const { return *connections_; }

 private:
  bool process_and_close_socket(socket_t socket) final;

  std::string host_;
  int port_;
  Connections* connections_ = nullptr;
};

/// Says that nothing more will be written, and gives the client a moment to close. Closing on
/// unread bytes would reset the connection, and lose the last that were sent.
void linger(socket_t socket);

}  // namespace server
