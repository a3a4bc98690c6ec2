#pragma once

#include <atomic>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <memory>

#include "server/service.hpp"

namespace server::net {

namespace asio = boost::asio;
using asio::awaitable;
using Socket = asio::ip::tcp::socket;

/// A client's socket, with the server's time limits. One coroutine serves it, on the socket's
/// strand. Reads and writes throw `client_left()` if the socket fails.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  /// What the server would lose by closing the connection.
  enum class State {
    idle,    ///< Nothing: no request has come yet.
    open,    ///< The end of a response, or a live session that is silent.
    active,  ///< A request that has a permit.
  };

  Connection(Socket socket, Service& service)
      : socket_(std::move(socket)), service_(service), timer_(socket_.get_executor()) {
    socket_.non_blocking(true);  // `read` also reads synchronously, and must never wait there.
  }

  [[nodiscard]] Socket& socket() { return socket_; }
  [[nodiscard]] Service& service() const { return service_; }

  /// Appends some bytes to `buffer`. Returns false if none have come by the deadline.
  awaitable<bool> read(std::string& buffer, Time deadline);
  /// Also throws if the client stops reading.
  awaitable<void> write(std::string_view bytes);
  /// Stops writing, and discards input until the client closes or pauses. Closing with unread input
  /// would reset the connection, and the client would lose the response.
  awaitable<void> linger();

  /// Times one wait for the client, which may last `--idle-timeout`. During a shutdown all of a
  /// connection's waits share that time, so that no trickle can hold the server up.
  class Patience {
   public:
    explicit Patience(Connection& connection) : connection_(connection) {}
    ~Patience() {
      if (connection_.service_.draining) connection_.patience_ -= Clock::now() - start_;
    }
    Patience(const Patience&) = delete;
    Patience& operator=(const Patience&) = delete;

    [[nodiscard]] Time deadline() const { return start_ + connection_.patience_; }

   private:
    Connection& connection_;
    Time start_ = Clock::now();
  };
  /// Gives a response the whole time limit, whatever its upload has used.
  void renew_patience() { patience_ = service_.idle_timeout(); }

  /// Returns at the deadline, or once woken. Throws if the client has been seen to leave.
  awaitable<void> sleep_until(Time deadline);
  [[nodiscard]] Wake waker();
  /// Both notice a departure while nothing is being read. The first also takes the end of the
  /// client's input for one, and the second only a reset.
  void watch_for_close();
  void watch_for_reset();

  void set_state(State state);
  void close();

  // These are for any thread.
  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] Time state_since() const { return state_since_; }
  void wake();
  void abort();

 private:
  void wake_here();
  void note_departure();

  Socket socket_;
  Service& service_;
  const Socket::executor_type strand_ = socket_.get_executor();
  asio::steady_timer timer_;
  Clock::duration patience_ = service_.idle_timeout();
  bool is_woken_ = false;
  bool has_left_ = false;
  std::atomic<State> state_ = State::idle;
  std::atomic<Time> state_since_ = Clock::now();
};

}  // namespace server::net
