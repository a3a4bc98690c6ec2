#include "server/server.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <deque>
#include <thread>

#include "server/api_key.hpp"
#include "server/net/http.hpp"
#include "server/net/listener.hpp"
#include "server/net/live.hpp"
#include "server/rendering.hpp"

namespace server {
namespace {

using namespace std::chrono_literals;

// Runs all connections. They never wait for a client, but some steps take a moment, such as
// rendering hours of subtitles or joining a cancelled job, and so there are a few threads.
class NetworkThreads {
 public:
  explicit NetworkThreads(net::asio::io_context& context)
      : context_(context), guard_(context.get_executor()) {
    constexpr std::size_t kThreads = 4;
    threads_.reserve(kThreads);
    try {
      while (threads_.size() < kThreads) threads_.emplace_back([this] { run(); });
    } catch (const std::system_error&) {
      if (!threads_.empty()) return;
      throw pinna::Error(pinna::ErrorCode::out_of_memory,
                         "cannot start a thread: there is too little memory, or too many threads");
    }
  }
  ~NetworkThreads() { context_.stop(); }
  NetworkThreads(const NetworkThreads&) = delete;
  NetworkThreads& operator=(const NetworkThreads&) = delete;

 private:
  void run() {
    while (!context_.stopped()) {
      try {
        context_.run();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // Only one connection is lost.
      }
    }
  }

  net::asio::io_context& context_;
  net::asio::executor_work_guard<net::asio::io_context::executor_type> guard_;
  std::vector<std::jthread> threads_;
};

// Polls, because `draining` is set by a signal handler, which can notify nobody.
void repeat_while(const std::function<bool()>& step, Clock::duration period) {
  for (;; std::this_thread::sleep_for(period)) {
    try {
      if (!step()) return;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next step tries again.
    }
  }
}

}  // namespace

void serve(const Options& options, const std::function<OpenModels()>& open,
           const pinna::TranscribeOptions& defaults, const std::atomic<bool>& draining,
           const Log& log) {
  if (options.api_key) check_key(*options.api_key);
  check_limits(options.subtitles);
  // The ports are taken before a model loads, but the connections must be destroyed first.
  std::unique_ptr<Service> service;
  net::Connections connections;
  net::asio::io_context context;
  std::deque<net::Listener> listeners;
  listeners.emplace_back(context, options.host, options.port, net::serve_http);
  if (options.wyoming_port)
    listeners.emplace_back(context, options.wyoming_host, *options.wyoming_port,
                           net::serve_wyoming);
  service = std::make_unique<Service>(options, open(), defaults, draining, log);

  const NetworkThreads threads(context);
  const auto keep_accepting = [&] {
    for (net::Listener& listener : listeners) listener.keep_accepting(*service, connections);
  };
  if (options.wyoming_port) log("serving Wyoming at tcp://" + listeners.back().address());
  log("listening on http://" + listeners.front().address());
  repeat_while(
      [&] {
        keep_accepting();
        service->pool.tick(Clock::now());
        return !draining;
      },
      100ms);

  service->admission.close();
  log("finishing " + std::to_string(service->admission.active()) + " requests");
  for (const auto& connection : connections.all()) connection->wake();
  repeat_while(
      [&] {
        keep_accepting();
        service->pool.tick(Clock::now());
        return service->admission.active() > 0;
      },
      20ms);

  for (net::Listener& listener : listeners) listener.close();
  repeat_while(
      [&] {
        const auto left = connections.all();
        for (const auto& connection : left) {
          if (connection->state() == net::Connection::State::idle) connection->abort();
        }
        return !left.empty();
      },
      20ms);
}

}  // namespace server
