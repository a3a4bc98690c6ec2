#include "server/net/connection.hpp"

#include <array>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/cancel_at.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

namespace server::net {
namespace {

constexpr std::size_t kPieceBytes = 64 << 10;

}  // namespace

// The buffer grows only once there is something to read, so an idle connection holds no memory.
awaitable<bool> Connection::read(std::string& buffer, Time deadline) {
  if (Clock::now() >= deadline) co_return false;
  std::array<char, 1> first{};
  const auto [error, count] = co_await socket_.async_read_some(
      asio::buffer(first), asio::cancel_at(deadline, asio::as_tuple(asio::use_awaitable)));
  if (error == asio::error::operation_aborted && socket_.is_open()) co_return false;
  if (error) throw client_left();
  buffer += first.front();
  boost::system::error_code later;  // The next read meets it again.
  if (const std::size_t more = std::min(socket_.available(later), kPieceBytes); more > 0) {
    const std::size_t size = buffer.size();
    buffer.resize(size + more);
    buffer.resize(size + socket_.read_some(asio::buffer(&buffer[size], more), later));
  }
  co_return true;
}

awaitable<void> Connection::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const Patience patience(*this);
    const auto [error, count] = co_await asio::async_write(
        socket_, asio::buffer(bytes.substr(0, kPieceBytes)),
        asio::cancel_at(patience.deadline(), asio::as_tuple(asio::use_awaitable)));
    if (error) throw client_left();
    bytes.remove_prefix(count);
  }
}

awaitable<void> Connection::linger() {
  constexpr std::chrono::seconds kPause{2};
  set_state(State::open);
  boost::system::error_code ignored;
  std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
  const Time start = Clock::now();
  for (bool is_sending = true; is_sending;) {
    const Time end = start + (service_.draining ? kPause : service_.idle_timeout());
    std::string discarded;
    is_sending = co_await read(discarded, std::min(Clock::now() + kPause, end));
  }
}

awaitable<void> Connection::sleep_until(Time deadline) {
  // A wake-up is lost if there is no memory to post it, so no sleep is endless.
  constexpr std::chrono::seconds kLongestSleep{5};
  timer_.expires_at(is_woken_ ? Clock::now() : std::min(deadline, Clock::now() + kLongestSleep));
  co_await timer_.async_wait(asio::as_tuple(asio::use_awaitable));
  is_woken_ = false;
  if (has_left_) throw client_left();
}

Wake Connection::waker() {
  return std::bind_front(&Connection::wake, this);
}

void Connection::wake() {
  try {
    asio::post(strand_, [self = shared_from_this()] { self->wake_here(); });
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): see sleep_until.
  }
}

void Connection::wake_here() {
  is_woken_ = true;
  timer_.cancel();
}

void Connection::note_departure() {
  has_left_ = true;
  wake_here();
}

void Connection::watch_for_close() {
  const auto byte = std::make_shared<char>();
  socket_.async_receive(
      asio::buffer(byte.get(), 1), Socket::message_peek,
      [self = shared_from_this(), byte](boost::system::error_code error, std::size_t) {
        if (error) self->note_departure();
      });
}

void Connection::watch_for_reset() {
  socket_.async_wait(Socket::wait_error, [self = shared_from_this()](boost::system::error_code) {
    self->note_departure();
  });
}

void Connection::set_state(State state) {
  if (state_.exchange(state) != state) state_since_ = Clock::now();
}

void Connection::close() {
  boost::system::error_code ignored;
  std::ignore = socket_.close(ignored);
  note_departure();
}

void Connection::abort() {
  asio::post(strand_, [self = shared_from_this()] { self->close(); });
}

}  // namespace server::net
