#pragma once

#include <boost/asio/io_context.hpp>

#include "server/net/connections.hpp"

namespace server::net {

/// A port, and the protocol that its connections speak.
class Listener {
 public:
  using Protocol = awaitable<void> (*)(Connection&);

  /// Throws `io` if it cannot have the port. With 0, it takes any that is free.
  Listener(asio::io_context& context, const std::string& host, int port, Protocol protocol);

  /// The host and the port, as in a URL.
  [[nodiscard]] const std::string& address() const { return address_; }

  /// Starts accepting, unless it already is. Call it now and then, since a lack of memory or of
  /// descriptors ends the accepting. Both arguments must outlive the `io_context`.
  void keep_accepting(Service& service, Connections& connections);
  void close();

 private:
  awaitable<void> accept(Service& service, Connections& connections);

  asio::io_context& context_;
  asio::ip::tcp::acceptor acceptor_;
  Protocol protocol_;
  std::string address_;
  std::weak_ptr<void> accepting_;
};

}  // namespace server::net
