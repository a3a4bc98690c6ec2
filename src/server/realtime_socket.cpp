#include "server/realtime_socket.hpp"

#include <future>

#include "server/listener.hpp"
#include "server/realtime.hpp"

namespace server {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using httplib::ws::CloseStatus;

// httplib's reads cannot time out and go on, so they have a thread of their own.
class Inbox {
 public:
  explicit Inbox(httplib::ws::WebSocket& socket)
      : reading_(std::async(std::launch::async, [this, &socket] { read(socket); })) {}

  std::optional<std::string> take(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, timeout, [this] { return message_.has_value(); })) return {};
    changed_.notify_all();
    return std::exchange(message_, std::nullopt);
  }

  [[nodiscard]] bool has_ended() const {
    return reading_.wait_for(0s) == std::future_status::ready;
  }

 private:
  void read(httplib::ws::WebSocket& socket) {
    for (std::string message; socket.read(message) != httplib::ws::Fail;) {
      std::unique_lock lock(mutex_);
      message_ = std::move(message);
      changed_.notify_all();
      changed_.wait(lock, [this] { return !message_; });
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<std::string> message_;
  std::future<void> reading_;
};

void converse(const LiveService& service, Realtime& realtime, Inbox& inbox) {
  const std::chrono::seconds patience(service.options.idle_timeout);
  for (auto last_message = Clock::now(); !inbox.has_ended();) {
    if (const auto message = inbox.take(10ms)) {
      realtime.receive(*message);
      last_message = Clock::now();
    }
    realtime.session().pass_on_events();
    if (service.draining) {
      realtime.cut_off();
      throw Refusal(503, "draining", "the server is shutting down");
    }
    if (Clock::now() < last_message + patience) continue;
    realtime.finish();
    throw Refusal(408, "idle_timeout",
                  "no event came for " + std::to_string(patience.count()) + " s");
  }
}

// httplib's own close would read while the inbox does.
void send_close(httplib::Stream& stream, CloseStatus status, std::string_view reason) {
  const auto code = static_cast<unsigned>(status);
  std::string payload{static_cast<char>(code >> 8U), static_cast<char>(code)};
  payload += reason;
  httplib::detail::write_websocket_frame(stream, httplib::ws::Opcode::Close, payload.data(),
                                         payload.size(), true, false);
}

void hang_up(int socket, Inbox& inbox) {
  const auto deadline = Clock::now() + 2s;
  while (!inbox.has_ended()) {
    inbox.take(10ms);
    if (Clock::now() > deadline) ::shutdown(socket, SHUT_RD);
  }
  linger(socket);
}

}  // namespace

void serve_realtime(const LiveService& service, httplib::ws::WebSocket& socket,
                    httplib::Stream& stream) {
  Inbox inbox(socket);
  bool is_ending = false;  // Then nothing may throw, since the inbox must still be emptied.
  std::optional<Realtime> realtime;
  try {
    realtime.emplace(service, [&](const std::string& event) {
      if (!socket.send(event) && socket.is_open() && !is_ending)
        throw Refusal(499, "client_left", "the client does not read");
    });
    converse(service, *realtime, inbox);
    // httplib stops reading at a frame that it refuses, and does not say why.
    if (stream.is_readable())
      send_close(stream, CloseStatus::MessageTooBig, "a frame is over 16 MiB, or is not valid");
  } catch (...) {
    const Refusal refusal = current_refusal();
    if (realtime) realtime->session().status = refusal.status();
    if (refusal.status() != 499) {
      is_ending = true;
      if (realtime) realtime->fail(refusal);
      if (socket.send(Realtime::error_event(refusal)))
        send_close(stream, CloseStatus::GoingAway, refusal.code());
    }
  }
  realtime.reset();
  hang_up(stream.socket(), inbox);
}

}  // namespace server
