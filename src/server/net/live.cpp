#include "server/net/live.hpp"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/cancel_at.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "server/realtime.hpp"
#include "server/wyoming.hpp"

// The helpers are in no unnamed namespace, which GCC refuses for the locals of a public coroutine.
namespace server::net {

namespace websocket = boost::beast::websocket;

// Carries a protocol's messages. One read runs beside the conversation, and may outlast it.
class Transport : public std::enable_shared_from_this<Transport> {
 public:
  explicit Transport(Connection& connection) : connection_(connection.shared_from_this()) {}
  virtual ~Transport() = default;

  [[nodiscard]] Connection& connection() const { return *connection_; }
  virtual awaitable<void> write(std::string_view message) = 0;

  // Wakes the connection once `take_input` has something to return or to throw.
  void start_reading() {
    if (std::exchange(is_reading_, true)) return;
    asio::co_spawn(connection_->socket().get_executor(), read(),
                   [self = shared_from_this()](const std::exception_ptr& error, std::string input) {
                     self->error_ = error;
                     self->input_ = std::move(input);
                     self->connection_->wake();
                   });
  }

  std::optional<std::string> take_input() {
    if (error_) std::rethrow_exception(error_);
    if (input_) is_reading_ = false;
    return std::exchange(input_, std::nullopt);
  }

 private:
  virtual awaitable<std::string> read() = 0;

  std::shared_ptr<Connection> connection_;
  bool is_reading_ = false;
  std::optional<std::string> input_;
  std::exception_ptr error_;
};

class TcpTransport final : public Transport {
 public:
  using Transport::Transport;

  awaitable<void> write(std::string_view message) override { return connection().write(message); }

 private:
  awaitable<std::string> read() override {
    std::string bytes;
    co_await connection().read(bytes, Time::max());
    co_return bytes;
  }
};

class WebSocketTransport final : public Transport {
 public:
  explicit WebSocketTransport(Connection& connection)
      : Transport(connection), stream_(connection.socket()) {
    stream_.read_message_max(0);  // Beast would close without saying why.
    stream_.auto_fragment(false);
  }

  awaitable<void> accept(
      const boost::beast::http::request<boost::beast::http::buffer_body>& upgrade) {
    // A browser fails unless one of the protocols that it offers is chosen.
    constexpr auto kProtocol = boost::beast::http::field::sec_websocket_protocol;
    bool offers_realtime = false;
    for (auto [field, end] = upgrade.equal_range(kProtocol); field != end; ++field)
      offers_realtime |= boost::beast::http::token_list(field->value()).exists("realtime");
    stream_.set_option(websocket::stream_base::decorator([=](websocket::response_type& response) {
      response.set(boost::beast::http::field::server, "Pinna");
      if (offers_realtime) response.set(kProtocol, "realtime");
    }));
    const Connection::Patience patience(connection());
    const auto [error] = co_await stream_.async_accept(
        upgrade, asio::cancel_at(patience.deadline(), asio::as_tuple(asio::use_awaitable)));
    if (error) throw client_left();
  }

  awaitable<void> write(std::string_view message) override {
    const Connection::Patience patience(connection());
    const Watchdog watchdog(connection(), patience.deadline());
    const auto [error, count] =
        co_await stream_.async_write(asio::buffer(message), asio::as_tuple(asio::use_awaitable));
    if (error) throw client_left();
  }

  awaitable<void> close(const HttpError& cause) {
    const Watchdog watchdog(connection(), Clock::now() + std::chrono::seconds(2));
    const websocket::close_reason reason(
        cause.code() == kTooLarge ? websocket::too_big : websocket::going_away, cause.code());
    co_await stream_.async_close(reason, asio::as_tuple(asio::use_awaitable));
  }

 private:
  static constexpr const char* kTooLarge = "message_too_large";

  // Closes the connection at a deadline. Cancelling a write would not do: it may be queued behind
  // a pong, for which a client that does not read has no room.
  class Watchdog {
   public:
    Watchdog(Connection& connection, Time deadline)
        : timer_(connection.socket().get_executor(), deadline) {
      timer_.async_wait(
          [self = connection.shared_from_this()](boost::system::error_code cancelled) {
            if (!cancelled) self->close();
          });
    }

   private:
    asio::steady_timer timer_;
  };

  awaitable<std::string> read() override {
    constexpr std::size_t kMaxMessageBytes = 16 << 20;
    constexpr std::size_t kMinPiece = 4096;
    std::string message;
    do {
      const std::size_t size = message.size();
      const std::size_t piece = std::clamp<std::size_t>(size, kMinPiece, 256 << 10);
      message.resize(size + piece);
      // A session may be silent between messages, but not within one.
      std::optional<Watchdog> watchdog;
      if (size > 0)
        watchdog.emplace(connection(), Clock::now() + connection().service().idle_timeout());
      const auto [error, count] = co_await stream_.async_read_some(
          asio::buffer(&message[size], piece), asio::as_tuple(asio::use_awaitable));
      if (error) throw client_left();
      message.resize(size + count);
      if (message.size() > kMaxMessageBytes)
        throw HttpError(413, kTooLarge, "a message is over the limit of 16 MiB");
    } while (!stream_.is_message_done());
    co_return message;
  }

  websocket::stream<Socket&, false> stream_;
};

awaitable<void> send_output(Transport& transport, LiveProtocol& protocol) {
  const std::vector<std::string> messages = protocol.take_output();
  for (const std::string& message : messages) co_await transport.write(message);
}

// Returns the error that ended the conversation, if one did.
awaitable<std::optional<HttpError>> converse(Transport& transport,
                                             std::unique_ptr<LiveProtocol> protocol) {
  Connection& connection = transport.connection();
  std::optional<HttpError> failure;
  try {
    connection.watch_for_reset();
    while (true) {
      if (auto input = transport.take_input()) protocol->receive(std::move(*input));
      const std::optional<Time> due = protocol->advance(Clock::now());
      connection.set_state(protocol->is_active() ? Connection::State::active
                                                 : Connection::State::open);
      co_await send_output(transport, *protocol);
      if (!due) co_return std::nullopt;
      if (protocol->wants_input()) transport.start_reading();
      co_await connection.sleep_until(*due);
    }
  } catch (...) {
    failure = current_http_error();
  }
  protocol->fail(*failure);
  if (failure->status() == HttpError::kClientLeft) throw client_left();
  if (failure->status() == 500)
    connection.service().log(std::string("warning: a live session failed: ") + failure->what());
  // The work and the permit go before the last writes, which a client can make slow.
  const std::vector<std::string> last = protocol->take_output();
  protocol.reset();
  connection.set_state(Connection::State::open);
  for (const std::string& message : last) co_await transport.write(message);
  co_return failure;
}

awaitable<void> serve_realtime(
    Connection& connection,
    const boost::beast::http::request<boost::beast::http::buffer_body>& upgrade) {
  const auto transport = std::make_shared<WebSocketTransport>(connection);
  co_await transport->accept(upgrade);
  const std::optional<HttpError> failure = co_await converse(
      *transport, std::make_unique<Realtime>(connection.service(), connection.waker(),
                                             query_of(upgrade.target())));
  if (failure) co_await transport->close(*failure);
}

awaitable<void> serve_wyoming(Connection& connection) {
  const auto transport = std::make_shared<TcpTransport>(connection);
  co_await converse(*transport,
                    std::make_unique<Wyoming>(connection.service(), connection.waker()));
  co_await connection.linger();
}

}  // namespace server::net
