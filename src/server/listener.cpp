#include "server/listener.hpp"

#include <pinna/error.hpp>

namespace server {
namespace {

// A pool of threads would let slow clients take them all.
struct NoPool final : httplib::TaskQueue {
  bool enqueue(std::function<void()> hand_over) override {
    hand_over();
    return true;
  }
  void shutdown() override {}
};

}  // namespace

Listener::Listener(std::string host, int port) : host_(std::move(host)), port_(port) {
  new_task_queue = [] { return new NoPool; };
  // Its default would let a second server share the port in silence.
  set_socket_options(
      [](int socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  set_tcp_nodelay(true);
  if (port == 0) port_ = bind_to_any_port(host_);
  if (port_ > 0 && (port == 0 || bind_to_port(host_, port))) return;
  throw pinna::Error(pinna::ErrorCode::io, "cannot listen on " + host_ + " at port " +
                                               std::to_string(port) +
                                               ": it is taken, or no address of this machine");
}

std::string Listener::address() const {
  const bool is_ipv6 = host_.find(':') != std::string::npos;
  return (is_ipv6 ? '[' + host_ + ']' : host_) + ':' + std::to_string(port_);
}

std::shared_ptr<void> Listener::run(Connections& connections) {
  connections_ = &connections;
  const auto thread = std::make_shared<std::jthread>();
  try {
    *thread = std::jthread([this] { listen_after_bind(); });
  } catch (const std::system_error&) {
    throw pinna::Error(pinna::ErrorCode::out_of_memory,
                       "cannot start a thread: there is too little memory, or too many threads");
  }
  wait_until_ready();
  return {nullptr, [this, thread](void* /*nothing*/) {
            stop();
            thread->join();
          }};
}

bool Listener::process_and_close_socket(socket_t socket) {
  connections_->start(socket, [this, socket] { serve(socket); });
  return true;
}

void linger(socket_t socket) {
  const auto deadline = Connections::Clock::now() + std::chrono::seconds(2);
  ::shutdown(socket, SHUT_WR);
  for (std::array<char, 1U << 16U> rest{}; Connections::Clock::now() < deadline &&
                                           httplib::detail::select_read(socket, 1, 0) > 0 &&
                                           ::recv(socket, rest.data(), rest.size(), 0) > 0;) {
  }
}

}  // namespace server
