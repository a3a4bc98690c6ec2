#include "server/net/listener.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace server::net {

using asio::ip::tcp;

namespace {

// The guard also closes a connection whose coroutine Asio abandons for lack of memory.
awaitable<void> serve_and_close(std::shared_ptr<Connection> connection,
                                Listener::Protocol protocol) {
  const auto close = [](Connection* open) { open->close(); };
  const std::unique_ptr<Connection, decltype(close)> guard(connection.get());
  co_await protocol(*connection);
}

}  // namespace

Listener::Listener(asio::io_context& context, const std::string& host, int port, Protocol protocol)
    : context_(context), acceptor_(asio::make_strand(context)), protocol_(protocol) {
  boost::system::error_code error;
  for (const auto& entry :
       tcp::resolver(context).resolve(host, std::to_string(port), tcp::resolver::passive, error)) {
    try {
      acceptor_ = tcp::acceptor(acceptor_.get_executor(), entry.endpoint());
      break;
    } catch (const boost::system::system_error& failure) {
      error = failure.code();
    }
  }
  if (!acceptor_.is_open()) {
    throw pinna::Error(pinna::ErrorCode::io, "cannot listen on " + host + " at port " +
                                                 std::to_string(port) + ": " + error.message());
  }
  const bool is_ipv6 = host.find(':') != std::string::npos;
  address_ =
      (is_ipv6 ? '[' + host + ']' : host) + ':' + std::to_string(acceptor_.local_endpoint().port());
}

void Listener::keep_accepting(Service& service, Connections& connections) {
  if (!accepting_.expired()) return;
  const auto token = std::make_shared<int>();
  accepting_ = token;
  asio::co_spawn(acceptor_.get_executor(), accept(service, connections),
                 [token](const std::exception_ptr&) {});
}

void Listener::close() {
  asio::post(acceptor_.get_executor(), [this] { acceptor_.close(); });
}

awaitable<void> Listener::accept(Service& service, Connections& connections) {
  while (true) {
    Socket socket(asio::make_strand(context_));
    co_await acceptor_.async_accept(socket, asio::use_awaitable);
    boost::system::error_code gone;
    std::ignore = socket.set_option(tcp::no_delay(true), gone);
    // A silent live session is kept open, so only the system can find that its peer has vanished.
    std::ignore = socket.set_option(Socket::keep_alive(true), gone);
    const auto connection = std::make_shared<Connection>(std::move(socket), service);
    const auto strand = connection->socket().get_executor();
    connections.add(connection);
    asio::co_spawn(strand, serve_and_close(connection, protocol_), asio::detached);
  }
}

}  // namespace server::net
